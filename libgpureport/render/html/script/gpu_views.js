// The pieces that every tab of the explorer shows a GPU with.

const MIB_PER_GIB = 1024;

/** @param {Gpu} gpu */
function gpuName(gpu) {
  if (gpu.unlisted) return "None listed";
  return gpu.index === null ? "GPU" : `GPU ${gpu.index}`;
}

/** @param {GpuNode} node "4 of 8 GPUs" if the filters hide some */
function gpuCount({ gpus, first }) {
  return first.unlisted ? "GPUs unknown" : countedOf(gpus.length, first.owner.count, "GPU");
}

/** @param {Gpu} gpu */
function stateBadge(gpu) {
  return badge(gpu.state, gpu.stateName);
}

/**
 * @param {string} tone
 * @param {string} meaning
 */
function statusDot(tone, meaning) {
  return el("span", { class: `dot ${tone}`, role: "img", "aria-label": meaning, title: meaning });
}

/** @param {Gpu} gpu */
function healthDot(gpu) {
  return statusDot(...gpuHealth(gpu));
}

/**
 * The verdict's mark for a node that is not healthy, with its reason.
 * @param {string} name
 * @param {number} [mark]
 */
function nodeDot(name, mark = nodeMark(name)) {
  const meaning = [STATUS_WORDS[mark], fleet.get(name)?.reason].filter(Boolean).join(": ");
  return mark > STATUS_OK && statusDot(STATUSES[mark], meaning);
}

/** @param {string} name the verdict's reason in full, if the node has one */
function nodeNote(name) {
  const { mark = 0, reason = "" } = fleet.get(name) ?? {};
  if (mark <= STATUS_OK) return null;
  const lead = el("b", {}, nodeLink(name), `: ${STATUS_WORDS[mark]}`);
  return el("p", { class: `note ${STATUSES[mark]}` }, lead, reason && `. ${reason}`);
}

/**
 * @param {number | null} number
 * @param {string} unit
 */
function measure(number, unit) {
  return number === null ? "" : `${WHOLE_NUMBER.format(number)}${unit}`;
}

/**
 * A figure, and the whole if the filters leave only a part of it.
 * @param {number} part
 * @param {number} whole
 */
function partOf(part, whole) {
  const rest = part < whole && el("small", {}, ` of ${measure(whole, "")}`);
  return el("span", {}, measure(part, ""), rest);
}

/**
 * A bar with its figure beside it.
 * @param {number | null} percent
 * @param {string} [text]
 */
function gauge(percent, text = measure(percent, "%")) {
  if (percent === null) return text || absent();
  const fill = el("span");
  fill.style.width = `${Math.min(100, Math.max(0, percent))}%`;
  return el("span", { class: "gauge" }, el("span", { class: "track" }, fill), el("span", {}, text));
}

/** @param {Gpu} gpu */
function memoryGauge({ memoryUsedMib: used, memoryTotalMib: total }) {
  if (used === null && total === null) return absent();
  const [usedGib, totalGib] = [used, total].map((mib) =>
    mib === null ? "—" : (mib / MIB_PER_GIB).toFixed(1),
  );
  const percent = used !== null && total ? (100 * used) / total : null;
  return gauge(percent, `${usedGib} of ${totalGib} GiB`);
}

/** What can be said of a GPU, by its label. */
const GPU_FACTS = /** @satisfies {Record<string, (gpu: Gpu) => Child>} */ ({
  Model: (gpu) => gpu.model,
  UUID: (gpu) => gpu.uuid && el("code", {}, gpu.uuid),
  Mode: (gpu) => modeName(gpu.mode),
  State: stateBadge,
  Location: (gpu) =>
    el("span", {}, gpu.cluster && `${gpu.cluster} / `, nodeLink(gpu.node), ` / ${gpuName(gpu)}`),
  Interconnect: (gpu) => gpu.interconnect,
  Utilization: (gpu) => gauge(gpu.utilization),
  Memory: memoryGauge,
  Node: (gpu) => nodeLink(gpu.node),
  Index: (gpu) => measure(gpu.index, ""),
  Temperature: (gpu) => measure(gpu.temperatureC, " °C"),
  Power: (gpu) => measure(gpu.powerW, " W"),
  Pool: (gpu) => gpu.pool,
  Namespace: (gpu) => gpu.namespace,
  Workload: workloadLabel,
});

/**
 * @param {string} className
 * @param {[string, Child][]} pairs
 */
function definitionList(className, pairs) {
  const items = pairs.map(([term, value]) =>
    el("div", {}, el("dt", {}, term), el("dd", {}, value || absent())),
  );
  return el("dl", { class: className }, ...items);
}

/**
 * @param {Gpu} gpu
 * @param {(keyof GPU_FACTS)[]} labels
 */
function factList(gpu, labels) {
  return definitionList(
    "facts",
    labels.map((label) => [label, GPU_FACTS[label](gpu)]),
  );
}

/** @param {Gpu} gpu what is wrong or odd about it and about its node, if anything */
function gpuNotes(gpu) {
  const tone = gpu.mark >= STATUS_WARN ? STATUSES[gpu.mark] : "unknown";
  return [gpu.note ? el("p", { class: `note ${tone}` }, gpu.note) : null, nodeNote(gpu.node)];
}

const GPU_COLUMNS = /** @satisfies {Record<string, Omit<GridColumn<Gpu>, "key">>} */ ({
  node: {
    title: "Node",
    value: (gpu) => gpu.node,
    cell: (gpu) => el("span", { class: "marked" }, nodeLink(gpu.node), nodeDot(gpu.node)),
  },
  gpu: { title: "GPU", value: (gpu) => gpu.index, cell: gpuName },
  model: { title: "Model", style: "prose", value: (gpu) => gpu.model },
  mode: { title: "Mode", value: (gpu) => modeName(gpu.mode) },
  uuid: {
    title: "UUID",
    value: (gpu) => gpu.uuid,
    cell: (gpu) => (gpu.uuid ? el("code", { title: gpu.uuid }, gpu.uuid) : absent()),
    bytewise: true,
  },
  state: { title: "State", value: (gpu) => gpu.stateName, cell: stateBadge },
  utilization: {
    title: "Utilization",
    value: (gpu) => gpu.utilization,
    cell: GPU_FACTS.Utilization,
  },
  temperature: {
    title: "Temperature",
    style: "number",
    value: (gpu) => gpu.temperatureC,
    cell: (gpu) => GPU_FACTS.Temperature(gpu) || absent(),
  },
  pool: { title: "Pool", value: (gpu) => gpu.pool },
  workload: { title: "Workload", style: "prose", value: workloadLabel },
});

/**
 * @param {(keyof GPU_COLUMNS)[]} keys
 * @returns {GridColumn<Gpu>[]}
 */
function gpuColumns(keys) {
  return keys.map((key) => ({ key, ...GPU_COLUMNS[key] }));
}

/**
 * The panel that slides over the page with everything about one GPU.
 * @param {ViewState} state
 * @param {Gpu[]} gpus
 */
function createGpuPanel(state, gpus) {
  const sheet = createSheet("gpu", "GPU details", () => state.set("gpu", ""));

  function draw() {
    const id = state.get("gpu");
    const gpu = id ? gpus.find((candidate) => candidate.id === id) : undefined;
    if (!gpu) {
      sheet.element.close();
      return;
    }
    const title = el("h3", {}, healthDot(gpu), `${gpu.node} · ${gpuName(gpu)}`);
    const facts = factList(gpu, [
      "Model", "UUID", "Mode", "State", "Utilization", "Memory", "Node", "Index", "Temperature",
      "Power", "Pool", "Namespace", "Workload",
    ]);
    sheet.show([title], [...gpuNotes(gpu), facts]);
  }

  return {
    element: sheet.element,
    draw,
    /** @param {Gpu} gpu */
    open(gpu) {
      state.set("gpu", gpu.id);
      draw();
    },
  };
}
