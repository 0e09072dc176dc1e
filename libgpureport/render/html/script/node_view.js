// The sheet with a node's whole story, or with the nodes of a host list.

/** @type {GridColumn<FleetNode>[]} */
const HOST_COLUMNS = [
  { key: "node", title: "Node", value: (node) => node.name, cell: (node) => nodeLink(node.name) },
  {
    key: "status",
    title: "Status",
    style: "state",
    value: (node) => node.mark,
    cell: (node) => markBadge(node.mark) || absent(),
  },
  { key: "action", title: "Action", value: (node) => node.action },
  { key: "reason", title: "Reason", style: "prose", value: (node) => node.reason },
];

/**
 * @param {string} list
 * @param {ViewState} state
 * @returns {[Child[], Child[]]} a title and the content
 */
function describeHosts(list, state) {
  const unheard = { mark: 0, action: "", reason: "", group: "", dossier: -1 };
  const nodes = expandHosts(list).map((name) => fleet.get(name) ?? { ...unheard, name });
  const grid = new Grid(state, HOST_COLUMNS, { noun: "node" });
  const search = createSearch(state, "q", "Search these nodes", () => {
    state.set("page", "");
    draw();
  });

  function draw() {
    const terms = parseQuery(state.get("q"));
    search.draw();
    grid.show(nodes, ({ name, mark, action, reason }) =>
      terms.every((term) => term(name) || term(STATUS_WORDS[mark]) || term(action) || term(reason)),
    );
  }

  nodes.sort((a, b) => b.mark - a.mark);
  draw();
  const code = el("code", { class: "host-list" }, list);
  return [
    [el("h2", {}, counted(nodes.length, "node"))],
    [
      el("div", { class: "copyable" }, code, copyButton("Copy the host list", list)),
      nodes.length > GRID_PAGE_ROWS && el("div", { class: "toolbar" }, search.element),
      grid.element,
    ],
  ];
}

/**
 * @param {string} name
 * @param {ViewState} state
 * @returns {[Child[], Child[]]} a title and the content
 */
function describeNode(name, state) {
  const node = fleet.get(name);
  const title = el("h2", {}, name);
  if (!node) return [[title], [el("p", { class: "empty" }, "This report has no such node.")]];
  // A comparison judges only what is new, so its OK is not the node's.
  const isNoWorse = STATUSES[node.mark] === "ok" && document.querySelector(".verdict.compares");
  const mark = isNoWorse ? badge("none", "No worse than before") : markBadge(node.mark);
  const heading = [title, mark, el("span", { class: "count" }, node.group)];
  if (node.dossier >= 0) return [heading, drawDossier(node.dossier, state)];
  const command = el("code", {}, `gpureport node ${name}`);
  const cut = "This fleet is too large for the page to hold every node. For this one, run ";
  return [heading, [nodeNote(name), el("p", { class: "cut" }, cut, command)]];
}

/** @returns {View} */
function startNodeView() {
  const sheet = createSheet("node-view", "Node", () => open(null));
  const pageTitle = document.title;

  /** @param {URLSearchParams | null} link what to show in place of the sheet's present content */
  function open(link) {
    if (!link && !fragment.values.has("node") && !fragment.values.has("nodes")) return;
    for (const key of [...fragment.values.keys()]) {
      if (/^(?:nodes?$|sheet\.)/.test(key)) fragment.values.delete(key);
    }
    link?.forEach((value, key) => fragment.values.set(key, value));
    writeFragment();
    draw();
  }

  function draw() {
    const [name, list] = [fragment.values.get("node"), fragment.values.get("nodes")];
    const state = new ViewState("sheet", fragment.anchor);
    if (name) sheet.show(...describeNode(name, state));
    else if (list) sheet.show(...describeHosts(list, state));
    else sheet.element.close();
    document.title = name ? `${name} · ${pageTitle}` : pageTitle;
  }

  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a.host");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open(new URLSearchParams(link.getAttribute("href")?.slice(1)));
  });
  document.body.append(sheet.element);
  return { element: sheet.element, draw };
}
