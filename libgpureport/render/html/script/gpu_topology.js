// The Topology tab: a card for each node, with a block for each GPU.

const TOPOLOGY_PAGE_NODES = 24;

/**
 * @param {Gpu} gpu
 * @param {(gpu: Gpu) => void} onOpen
 */
function gpuBlock(gpu, onOpen) {
  const load = measure(gpu.utilization, "%");
  const label = [gpu.node, gpuName(gpu), gpu.stateName, load].filter(Boolean).join(", ");
  return button(
    { class: `block ${gpu.state}`, title: label, "aria-label": label },
    () => onOpen(gpu),
    el("b", {}, measure(gpu.index, "")),
    el("span", {}, load || "—"),
  );
}

/**
 * @param {GpuNode} node
 * @param {(gpu: Gpu) => void} onOpen
 */
function nodeCard(node, onOpen) {
  const models = [...new Set(node.gpus.map((gpu) => gpu.model || "Unknown model"))].join(", ");
  const links = [...new Set(node.gpus.map((gpu) => gpu.interconnect))];
  const about = [gpuCount(node), models, ...links].filter(Boolean).join(" · ");
  const mark = gpuNodeMark(node);
  const name = el("strong", { class: "marked" }, nodeLink(node.name), nodeDot(node.name, mark));
  const reason = mark > STATUS_OK && fleet.get(node.name)?.reason;
  return el(
    "li",
    { class: "node" },
    el("header", {}, name, el("span", { class: "count" }, node.cluster)),
    el("p", { title: about }, about),
    el("div", {}, ...node.gpus.map((gpu) => gpuBlock(gpu, onOpen))),
    reason ? el("p", { class: `reason ${STATUSES[mark]}`, title: reason }, reason) : null,
  );
}

/**
 * @param {ViewState} state
 * @param {Gpu[]} gpus
 * @param {() => GpuCluster[]} filtered
 * @param {(gpu: Gpu) => void} onOpen
 * @returns {View}
 */
function createGpuTopology(state, gpus, filtered, onOpen) {
  const keys = Object.entries(stateNames(gpus))
    .filter(([tone]) => tone !== "unavailable" || countState(gpus, tone))
    .map(([tone, name]) => badge(tone, name));
  const cards = el("ul", { class: "nodes" });
  const empty = el("p", { class: "empty" }, "No GPUs match.");
  const pager = createPager(state, TOPOLOGY_PAGE_NODES, "node", draw);

  function draw() {
    const nodes = filtered().flatMap((cluster) => cluster.nodes);
    cards.replaceChildren(...pager.take(nodes).map((node) => nodeCard(node, onOpen)));
    empty.hidden = nodes.length > 0;
  }

  const legend = el("div", { class: "toolbar" }, ...keys);
  return { element: el("div", { class: "topology" }, legend, cards, empty, pager.element), draw };
}
