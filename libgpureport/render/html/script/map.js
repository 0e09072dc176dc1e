// The fleet map: a tile for each node, by rack or cluster, smaller as the fleet grows.

const MOST_TILES = 20000;
const MOST_LABELLED_TILES = 160;
const MOST_LINKED_TILES = 700;
const MOST_RACK_NODES = 72;
const RACK_TILES_ACROSS = 6; // as in map.css

/** @typedef {{name: string, nodes: FleetNode[], isRack: boolean}} Patch a group on the map */

/**
 * @param {FleetNode[]} nodes
 * @returns {Patch[]}
 */
function findPatches(nodes) {
  const groups = groupBy(nodes, (node) => node.group);
  const rest = groups.size > 1 ? "Other nodes" : "";
  const names = [...groups.keys()].sort((a, b) => Number(!a) - Number(!b) || compareNatural(a, b));
  return names.map((name) => {
    const members = groups.get(name) ?? [];
    const isRack = name !== "" && members.length <= MOST_RACK_NODES;
    return { name: name || rest, nodes: members, isRack };
  });
}

/**
 * @param {HTMLAnchorElement} link
 * @param {FleetNode} node
 */
function dressTile(link, node) {
  link.href = `#node=${encodeURIComponent(node.name)}`;
  link.className = `host tile ${STATUSES[node.mark]}`;
  link.dataset.node = node.name;
  link.ariaLabel = `${node.name}: ${STATUS_WORDS[node.mark]}`;
  return link;
}

/**
 * The map is one stop for Tab, and the arrow keys move within it.
 * @param {FleetNode[]} nodes
 * @param {number} at
 * @param {KeyboardEvent} event
 * @returns {number} where to, or -1
 */
function tileForKey(nodes, at, event) {
  const odd = nodes.flatMap((node, index) => (node.mark > STATUS_OK ? [index] : []));
  /** @type {Record<string, number | undefined>} */
  const targets = {
    ArrowRight: at + 1,
    ArrowLeft: at - 1,
    ArrowDown: odd.find((index) => index > at),
    ArrowUp: odd.reverse().find((index) => index < at),
    Home: 0,
    End: nodes.length - 1,
  };
  const target = targets[event.key] ?? -1;
  if (!nodes[target] || event.altKey) return -1;
  event.preventDefault();
  return target;
}

/**
 * @param {Patch[]} patches
 * @param {boolean} labelled each tile has the last number of its node's name
 */
function createTileMap(patches, labelled) {
  /** @param {FleetNode} node */
  function drawTile(node) {
    const label = labelled && (/\d{1,3}(?=\D*$)/.exec(node.name)?.[0] ?? node.name.slice(0, 1));
    return dressTile(el("a", { tabindex: -1 }, label), node);
  }

  const element = el("div", { class: labelled ? "tiles large" : "tiles medium" });
  for (const { name, nodes, isRack } of patches) {
    const label = name ? el("p", { title: name }, name) : null;
    const body = el("div", {}, ...nodes.map(drawTile));
    element.append(el("div", { class: isRack ? "patch" : "patch whole" }, label, body));
  }
  const tiles = findAll(element, ".tile");
  tiles[0]?.removeAttribute("tabindex");
  element.addEventListener("keydown", (event) => {
    const at = tiles.findIndex((tile) => tile === event.target);
    const next = tiles[tileForKey(patches.flatMap(({ nodes }) => nodes), at, event)];
    if (!next) return;
    for (const tile of tiles) tile.tabIndex = tile === next ? 0 : -1;
    next.focus();
  });
  return element;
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
  const offersToggle = odd.length > 0 && judged.length > MOST_LABELLED_TILES;
  /** @type {FleetNode[]} */
  let drawn;

  function draw() {
    const wanted = toggle.apply() || judged.length > MOST_TILES ? odd : judged;
    if (wanted === drawn) return;
    drawn = wanted;
    const worstFirst = () => [...wanted].sort((a, b) => b.mark - a.mark).slice(0, MOST_TILES);
    const nodes = wanted.length > MOST_TILES ? worstFirst() : wanted;
    const patches = findPatches(nodes);
    const room = nodes.length + RACK_TILES_ACROSS * patches.length;
    map.replaceChildren(
      room > MOST_LINKED_TILES
        ? createDenseMap(patches, nodes.length)
        : createTileMap(patches, room <= MOST_LABELLED_TILES),
    );
    count.textContent = countedOf(nodes.length, judged.length, "node");
    if (judged.length > MOST_TILES) count.append(": too many to draw the healthy ones");
  }

  for (const action of findAll(widget.closest("section") ?? widget, "[data-hosts]")) {
    const name = action.querySelector(".badge")?.textContent;
    action.append(copyButton(`Copy the host list for ${name}`, action.dataset.hosts ?? ""));
  }
  toggle.element.hidden = !offersToggle || judged.length > MOST_TILES;
  const head = el("header", {}, el("h3", {}, "Fleet map"), count, toggle.element);
  return { element: el("div", {}, head, map), draw };
}
