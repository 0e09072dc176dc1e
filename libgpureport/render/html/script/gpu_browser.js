// The Explorer tab: the tree, and beside it the cluster, node or GPU that is selected.

/** @type {[Gpu["state"], string][]} */
const COUNTED_STATES = [
  ["running", "Running"],
  ["idle", "Idle"],
  ["unallocated", "Unallocated"],
  ["fault", "Errors"],
];

/** @type {typeof COUNTED_STATES} counted only where there are some */
const RARE_STATES = [
  ["unavailable", "Unavailable"],
  ["unknown", "Unknown"],
];

/**
 * Null where none is seen only because the input cannot show one, which is not the same as zero.
 * @param {GpuCluster | GpuNode} place
 * @param {Gpu["state"]} state
 */
function knownCount(place, state) {
  const { gpus } = place;
  const count = state === "fault" ? countErrors(place) : countState(gpus, state);
  if (count > 0) return count;
  if (nodesOf(place).every((node) => node.first.unread)) return null;
  if (state === "unallocated") return gpus.some((gpu) => gpu.workloadNames) ? 0 : null;
  const measured = gpus.some((gpu) => gpu.utilization !== null);
  return measured || countState(gpus, "unknown") === 0 ? 0 : null;
}

/**
 * @param {GpuCluster | GpuNode} place as the filters leave it
 * @param {GpuCluster[]} everyCluster
 */
function countCards(place, everyCluster) {
  const cluster = everyCluster.find(({ id }) => id === place.id);
  const total = "nodes" in place ? (cluster?.gpus.length ?? 0) : place.first.owner.count;
  /** @type {[string, Child][]} */
  const cards = [["GPUs", total > 0 && partOf(place.gpus.length, total)]];
  if ("nodes" in place) {
    cards.unshift(["Nodes", partOf(place.nodes.length, cluster?.nodes.length ?? 0)]);
  }
  const rare = RARE_STATES.filter(([state]) => countState(place.gpus, state));
  for (const [state, title] of [...COUNTED_STATES, ...rare]) {
    cards.push([title, measure(knownCount(place, state), "")]);
  }
  const unplaced = countErrors(place) - countState(place.gpus, "fault");
  const overlap = `Errors include ${counted(unplaced, "fault")} on GPUs that are also counted ` +
    "under another state, as the input does not say which.";
  return [definitionList("cards small", cards), unplaced > 0 && el("p", { class: "cut" }, overlap)];
}

/** @returns {GridColumn<GpuNode>[]} */
function nodeColumns() {
  /** @type {GridColumn<GpuNode>[]} */
  const counts = COUNTED_STATES.map(([state, title]) => ({
    key: state,
    title,
    style: "number",
    value: (node) => knownCount(node, state),
    cell(node) {
      const count = measure(knownCount(node, state), "");
      return state === "fault" && Number(count) ? badge("fault", count) : count || absent();
    },
  }));
  return [
    {
      key: "node",
      title: "Node",
      value: (node) => node.name,
      cell: (node) =>
        el("span", { class: "marked" }, nodeLink(node.name), nodeDot(node.name, gpuNodeMark(node))),
    },
    {
      key: "gpus",
      title: "GPUs",
      style: "number",
      value: (node) => (node.first.unlisted ? null : node.gpus.length),
      cell: ({ gpus, first }) =>
        first.unlisted ? absent() : partOf(gpus.length, first.owner.count),
    },
    ...counts,
    {
      key: "utilization",
      title: "Utilization",
      value: (node) => averageUtilization(node.gpus),
      cell: (node) => gauge(averageUtilization(node.gpus)),
    },
  ];
}

/**
 * @param {ViewState} state
 * @param {Gpu} gpu
 */
function workloadTable(state, gpu) {
  if (!gpu.workloads.length) {
    const reason = gpu.state === "unallocated" ? "holds this GPU" : "is named in the input";
    return el("p", { class: "empty" }, gpu.workloadNames || `No workload ${reason}.`);
  }
  /** @type {[keyof Workload, string][]} */
  const titles = [
    ["name", "Workload"],
    ["job", "Job name"],
    ["project", "Project"],
    ["pool", "Pool"],
    ["state", "State"],
  ];
  /** @type {GridColumn<Workload>[]} */
  const columns = titles
    .filter(([key]) => key !== "job" || gpu.workloads.some(({ job }) => job))
    .map(([key, title]) => ({ key, title, value: (row) => row[key] }));
  const grid = new Grid(state.part("workloads"), columns, { noun: "workload" });
  grid.show(gpu.workloads);
  return grid.element;
}

/**
 * @param {ViewState} state
 * @param {Gpu} gpu
 */
function gpuTabs(state, gpu) {
  /** @type {[string, HTMLElement][]} */
  const pages = [
    ["Outline", factList(gpu, ["UUID", "Model", "State", "Mode", "Location", "Interconnect"])],
    ["Characteristics", factList(gpu, ["Utilization", "Memory", "Temperature", "Power"])],
    ["Workloads", workloadTable(state, gpu)],
  ];
  const tabs = createTabs(
    state,
    "detail",
    "About this GPU",
    pages.map(([title, element]) => [title, { element, draw() {} }]),
  );
  tabs.draw();
  return tabs.element;
}

/**
 * The place with this id and those above it. If the filters hide it, the nearest one that is left.
 * @param {GpuCluster[]} clusters not empty
 * @param {string} id
 * @returns {Place[]}
 */
function findPath(clusters, id) {
  /** @param {Place} place */
  const leadsThere = (place) => `${id}/`.startsWith(`${place.id}/`);
  const cluster = clusters.find(leadsThere) ?? clusters[0];
  const node = cluster.nodes.find(leadsThere);
  const gpu = node?.gpus.find(leadsThere);
  return [cluster, node, gpu].filter((place) => place !== undefined);
}

/**
 * @param {Place[]} path
 * @param {(place: Place) => void} select
 */
function pathHeader(path, select) {
  /** @param {Place} place */
  const nameOf = (place) => ("gpus" in place ? place.name : gpuName(place));
  const above = path.slice(0, -1).map((place) => button({}, () => select(place), nameOf(place)));
  const place = path[path.length - 1];
  const name = "first" in place ? nodeLink(place.name) : nameOf(place);
  const title = el("h3", {}, !("gpus" in place) && healthDot(place), name);
  return el("header", {}, ...above, title);
}

/**
 * @param {ViewState} state
 * @param {GpuCluster[]} everyCluster
 * @param {() => GpuCluster[]} filtered
 * @returns {View}
 */
function createGpuBrowser(state, everyCluster, filtered) {
  const tree = new GpuTree(state, select);
  const pane = el("div", { class: "pane", tabindex: -1 });
  const nodes = new Grid(state.part("nodes"), nodeColumns(), {
    noun: "node",
    onOpen: select,
    opener: "gpus",
  });
  const gpus = new Grid(
    state.part("gpus"),
    gpuColumns(["gpu", "model", "mode", "state", "utilization", "temperature"]),
    { noun: "GPU", onOpen: select },
  );

  /**
   * @param {Place} place
   * @param {boolean} [byKey]
   */
  function select(place, byKey = false) {
    const fromPane = pane.contains(document.activeElement);
    state.set("at", place.id, byKey);
    nodes.state.set("page", "");
    gpus.state.set("page", "");
    draw();
    if (fromPane) pane.focus({ preventScroll: true }); // the button that had it is gone
    if (!byKey && (fromPane || !("gpus" in place))) reveal();
  }

  /** On a narrow screen the pane is below the tree. */
  function reveal() {
    const { top } = pane.getBoundingClientRect();
    if (state.get("at") && (top < 0 || top > innerHeight / 2)) pane.scrollIntoView();
  }

  /** @param {Place} place */
  function describe(place) {
    if (!("gpus" in place)) return [...gpuNotes(place), gpuTabs(state, place)];
    const cards = countCards(place, everyCluster);
    if ("nodes" in place) {
      nodes.show(place.nodes);
      return [...cards, nodes.element];
    }
    gpus.show(place.gpus);
    return [nodeNote(place.name), ...cards, !place.first.unlisted && gpus.element];
  }

  function draw() {
    const clusters = filtered();
    const path = clusters.length ? findPath(clusters, state.get("at")) : [];
    const place = path.at(-1);
    const content = place
      ? [pathHeader(path, select), ...describe(place)]
      : [el("p", { class: "empty" }, "No GPUs match.")];
    pane.replaceChildren(el("div", {}, ...content));
    tree.show(clusters, place?.id ?? "");
  }

  return { element: el("div", { class: "browser" }, tree.element, pane), draw, reveal };
}
