// The GPU explorer: a filter bar over three tabs.

/** In a filter, stands for the GPUs that have no value. */
const FILTER_UNKNOWN = "?";

/** @typedef {"cluster" | "model" | "state" | "mode"} FilterKey */
/** @type {{key: FilterKey, label: string, name: (gpu: Gpu) => string}[]} */
const GPU_FILTERS = [
  { key: "cluster", label: "Cluster", name: (gpu) => clusterName(gpu.cluster) },
  { key: "model", label: "GPU model", name: (gpu) => gpu.model },
  { key: "state", label: "State", name: (gpu) => gpu.stateName },
  { key: "mode", label: "Sharing mode", name: (gpu) => modeName(gpu.mode) },
];

/**
 * @param {Gpu} gpu
 * @param {Term} term
 */
function gpuHasTerm(gpu, term) {
  if (term(gpu.node) || term(gpu.uuid)) return true;
  for (const { name, job, project } of gpu.workloads) {
    if (term(name) || term(job) || term(project)) return true;
  }
  return !gpu.workloads.length && term(gpu.workloadNames);
}

/**
 * @param {ViewState} state
 * @param {Gpu[]} gpus
 * @param {() => void} onChange
 */
function createGpuFilters(state, gpus, onChange) {
  const selects = GPU_FILTERS.map(({ key, label, name }) => {
    /** @type {Map<string, Gpu>} */
    const examples = new Map();
    for (const gpu of gpus) examples.set(gpu[key] || FILTER_UNKNOWN, gpu);
    /** @type {[string, string][]} */
    const options = [...examples].map(([value, gpu]) => [value, name(gpu) || "Unknown"]);
    options.sort(([, a], [, b]) => a.localeCompare(b, "en", { numeric: true }));
    return { key, ...createSelect(state, key, label, [["", "All"], ...options], onChange) };
  });
  const search = createSearch(state, "q", "Host list, UUID, job, project", onChange);
  const total = gpus.filter((gpu) => !gpu.unlisted).length;
  const count = el("span", { class: "count", role: "status" });
  const clear = button({ class: "link" }, clearAll, "Clear filters");
  const controls = [...selects, search].map((control) => control.element);

  function clearAll() {
    for (const key of [...selects.map((select) => select.key), "q"]) state.set(key, "");
    onChange();
    search.element.focus();
  }

  return {
    element: el("div", { class: "toolbar filters" }, ...controls, clear, count),
    /** Draws the bar, and returns the GPUs that pass it. */
    apply() {
      const terms = parseQuery(state.get("q"));
      const wanted = selects
        .map((select) => ({ key: select.key, value: select.value() }))
        .filter(({ value }) => value);
      /** @param {Gpu} gpu */
      function keep(gpu) {
        for (const { key, value } of wanted) {
          if ((gpu[key] || FILTER_UNKNOWN) !== value) return false;
        }
        for (const term of terms) if (!gpuHasTerm(gpu, term)) return false;
        return true;
      }
      clear.hidden = !wanted.length && !terms.length;
      const passed = clear.hidden ? gpus : gpus.filter(keep);
      const kept = passed.length === gpus.length ? gpus : passed;
      for (const control of [...selects, search]) control.draw();
      const listed = kept.reduce((sum, gpu) => sum + Number(!gpu.unlisted), 0);
      count.textContent = countedOf(listed, total, "GPU");
      return { keep, kept };
    },
  };
}

/**
 * @param {HTMLElement} widget
 * @param {ViewState} state
 * @returns {View}
 */
function createExplorer(widget, state) {
  const [table, details, unlisted] = readTables(widget);
  const listed = readGpus(table, false);
  addWorkloads(listed, details);
  // What failed comes first.
  const gpus = readGpus(unlisted, true).concat(listed);
  const summary = createGpuSummary(widget, gpus);

  const pagedParts = ["nodes", "gpus", "cards", "list"].map((name) => state.part(name));
  const filters = createGpuFilters(state, gpus, () => {
    for (const part of pagedParts) part.set("page", "");
    draw();
  });
  /** @type {ReturnType<typeof filters.apply>} */
  let filter;
  const everyCluster = groupGpus(gpus);
  const clusters = () => (filter.kept === gpus ? everyCluster : groupGpus(filter.kept));
  const panel = createGpuPanel(state, gpus);
  const list = new Grid(
    state.part("list"),
    gpuColumns([
      "node", "gpu", "state", "utilization", "workload", "model", "mode", "pool", "uuid",
    ]),
    { noun: "GPU", onOpen: panel.open, opener: "gpu" },
  );
  const tabs = createTabs(state, "tab", "Views of the GPUs", [
    ["Explorer", createGpuBrowser(state, everyCluster, clusters)],
    ["Topology", createGpuTopology(state.part("cards"), gpus, clusters, panel.open)],
    ["Inventory", { element: list.element, draw: () => list.show(gpus, filter.keep) }],
  ]);

  function draw() {
    filter = filters.apply();
    summary.draw(filter.kept);
    tabs.draw();
    panel.draw();
  }

  const element = el("div", { class: "explorer live" }, filters.element, tabs.element);
  element.append(panel.element);
  return { element, draw, reveal: tabs.reveal };
}
