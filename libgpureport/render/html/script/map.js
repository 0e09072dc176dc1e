// The fleet map: a tile for each node, by rack or cluster, smaller as the fleet grows.

const MOST_TILES = 20000;
/** @type {[number, string][]} up to so many tiles, and the class that sizes them */
const TILE_SIZES = [
  [160, "large"],
  [700, "medium"],
  [3000, "small"],
  [Infinity, "tiny"],
];

/**
 * @param {FleetNode} node
 * @param {string} size
 */
function mapTile(node, size) {
  const tile = sheetLink("node", node.name);
  tile.className = `host tile ${STATUSES[node.mark]}`;
  tile.dataset.node = node.name;
  tile.tabIndex = -1;
  tile.ariaLabel = `${node.name}: ${STATUS_WORDS[node.mark]}`;
  if (size === "large") tile.append(/\d{1,3}(?=\D*$)/.exec(node.name)?.[0] ?? node.name[0] ?? "");
  return tile;
}

/**
 * @param {string} name
 * @param {FleetNode[]} nodes
 * @param {string} size
 */
function mapGroup(name, nodes, size) {
  const tiles = el("div");
  for (const node of nodes) tiles.append(mapTile(node, size));
  // Hundreds of racks leave no room for their names, which the tooltip has.
  const isRack = nodes.length <= 72;
  const named = name && (!isRack || size === "large" || size === "medium");
  const label = named ? el("p", { title: name }, name) : null;
  return el("div", { class: isRack && name ? "patch" : "patch whole" }, label, tiles);
}

/**
 * The map is one stop for Tab, and the arrow keys move within it.
 * @param {HTMLElement} map
 * @param {KeyboardEvent} event
 */
function moveInMap(map, event) {
  const tiles = findAll(map, ".tile");
  const at = tiles.findIndex((tile) => tile === event.target);
  const isOdd = (/** @type {HTMLElement} */ tile) => !tile.classList.contains("ok");
  /** @type {Record<string, HTMLElement | undefined>} */
  const targets = {
    ArrowRight: tiles[at + 1],
    ArrowLeft: tiles[at - 1],
    ArrowDown: tiles.slice(at + 1).find(isOdd),
    ArrowUp: tiles.slice(0, at).reverse().find(isOdd),
    Home: tiles[0],
    End: tiles.at(-1),
  };
  const target = targets[event.key];
  if (!target || event.altKey) return;
  event.preventDefault();
  for (const tile of findAll(map, "[tabindex='0']")) tile.tabIndex = -1;
  target.tabIndex = 0;
  target.focus();
}

/**
 * @param {HTMLElement} widget
 * @param {ViewState} state
 * @returns {View}
 */
function createMap(widget, state) {
  const judged = [...fleet.values()].filter((node) => node.mark > 0);
  const odd = judged.filter((node) => node.mark > STATUS_OK);
  const toggle = createToggle(state, "only", "odd", "Hide healthy nodes", draw);
  const count = el("span", { class: "count" });
  const map = el("div", { role: "group", "aria-label": "Fleet map" });
  const offersToggle = odd.length > 0 && judged.length > TILE_SIZES[0][0];
  /** @type {FleetNode[]} */
  let drawn;

  function draw() {
    const wanted = toggle.apply() || judged.length > MOST_TILES ? odd : judged;
    if (wanted === drawn) return;
    drawn = wanted;
    const worstFirst = () => [...wanted].sort((a, b) => b.mark - a.mark).slice(0, MOST_TILES);
    const nodes = wanted.length > MOST_TILES ? worstFirst() : wanted;
    const groups = groupBy(nodes, (node) => node.group);
    const [, size = ""] = TILE_SIZES.find(([most]) => nodes.length + groups.size <= most) ?? [];
    const rest = groups.size > 1 ? "Other nodes" : "";
    const names = [...groups.keys()].filter(Boolean).sort(compareNatural).concat("");
    const patches = names.map((name) => {
      const members = groups.get(name);
      return members ? mapGroup(name || rest, members, size) : "";
    });
    map.className = `tiles ${size}`;
    map.replaceChildren(...patches);
    findAll(map, ".patch:first-child .tile:first-child").forEach((tile) => (tile.tabIndex = 0));
    count.textContent = countedOf(nodes.length, judged.length, "node");
    if (judged.length > MOST_TILES) count.append(": too many to draw the healthy ones");
  }

  for (const action of findAll(widget.closest("section") ?? widget, "[data-hosts]")) {
    const name = action.querySelector(".badge")?.textContent;
    action.append(copyButton(`Copy the host list for ${name}`, action.dataset.hosts ?? ""));
  }
  map.addEventListener("keydown", (event) => moveInMap(map, event));
  toggle.element.hidden = !offersToggle || judged.length > MOST_TILES;
  const head = el("header", {}, el("h3", {}, "Fleet map"), count, toggle.element);
  return { element: el("div", {}, head, map), draw };
}
