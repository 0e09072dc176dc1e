// The explorer's model: GPUs, the nodes and clusters that hold them, and their counts.

/** @typedef {Record<"name" | "job" | "project" | "pool" | "state", string>} Workload */
/**
 * Unknown text is empty and an unknown number is null.
 * @typedef {object} Gpu
 * @property {string} id CLUSTER/NODE/POSITION, as in the fragment
 * @property {{id: string, count: number}} owner its node, and how many GPUs that has
 * @property {string} cluster
 * @property {string} node
 * @property {number | null} index
 * @property {string} uuid
 * @property {string} model
 * @property {string} interconnect
 * @property {string} mode
 * @property {keyof GPU_STATES} state
 * @property {string} stateName
 * @property {number} mark
 * @property {number} nodeFaults those of its node that name no GPU
 * @property {boolean} allocated
 * @property {boolean} unread its node did not say how its GPUs are
 * @property {boolean} unlisted no GPU, but the stand-in for a node that failed to list any
 * @property {string} note
 * @property {number | null} utilization
 * @property {number | null} memoryUsedMib
 * @property {number | null} memoryTotalMib
 * @property {number | null} temperatureC
 * @property {number | null} powerW
 * @property {string} pool
 * @property {string} namespace
 * @property {string} workloadNames
 * @property {Workload[]} workloads
 */
/**
 * @typedef {object} GpuNode
 * @property {string} id
 * @property {string} name
 * @property {string} cluster
 * @property {Gpu} first of its rows, for what they all say of the node
 * @property {Gpu[]} gpus those that pass the filters
 */
/** @typedef {{id: string, name: string, nodes: GpuNode[], gpus: Gpu[]}} GpuCluster */

const GPU_STATES = {
  running: "Running",
  idle: "Allocated but idle",
  unallocated: "Unallocated",
  unavailable: "Unavailable", // unallocated, on a node that fails or is offline
  fault: "Fault",
  unknown: "Unknown",
};

/** @type {Map<string, string>} */
const GPU_MODES = new Map([
  ["exclusive", "Exclusive"],
  ["shared", "Shared"],
  ["mig", "MIG"],
  ["fractional", "Fractional"],
  ["partitioned", "Partitioned"],
]);

/** @param {Gpu[]} gpus an input that names no owners cannot show an idle GPU to be allocated */
function stateNames(gpus) {
  const ownerless = gpus.some((gpu) => gpu.state === "idle" && !gpu.workloadNames);
  return ownerless ? { ...GPU_STATES, idle: "Idle" } : GPU_STATES;
}

/** @param {string} mode */
function modeName(mode) {
  return GPU_MODES.get(mode) ?? mode;
}

/** @param {string} cluster */
function clusterName(cluster) {
  return cluster || "Unnamed cluster";
}

/** @param {string} name one step of an id, which must not hold the separator */
function idStep(name) {
  return name.replaceAll("~", "~0").replaceAll("/", "~1") || "~";
}

/**
 * @param {DataTable} table
 * @param {boolean} unlisted its rows are nodes, of whose GPUs nothing is known
 * @returns {Gpu[]}
 */
function readGpus(table, unlisted) {
  const keys = `cluster node index uuid model interconnect mode state note utilization pool
    memory_used_mib memory_total_mib temperature_c power_w namespace workloads
    node_faults allocated unread node_out`.split(/\s+/);
  const read = Object.fromEntries(keys.map((key) => [key, columnReader(table, key)]));
  /** @type {Map<string, {id: string, count: number}>} */
  const nodes = new Map();
  /** @type {{id: string, count: number}} */
  let owner;

  /** @type {Gpu[]} */
  const gpus = Array.from(table.marks, (mark, row) => {
    const cluster = read.cluster.text(row);
    const node = read.node.text(row);
    const isOut = read.node_out.number(row) === 1 && read.state.text(row) === "unallocated";
    const state = isOut ? "unavailable" : read.state.text(row);
    // A node's rows usually follow one another, and making its id is the slow part.
    if (!row || node !== read.node.text(row - 1) || cluster !== read.cluster.text(row - 1)) {
      const id = `${idStep(cluster)}/${idStep(node)}`;
      owner = nodes.get(id) ?? { id, count: 0 };
      nodes.set(id, owner);
    }
    return {
      id: `${owner.id}/${unlisted ? "" : owner.count++}`,
      owner,
      cluster,
      node,
      index: read.index.number(row),
      uuid: read.uuid.text(row),
      model: read.model.text(row),
      interconnect: read.interconnect.text(row),
      mode: read.mode.text(row),
      state: Object.hasOwn(GPU_STATES, state) ? /** @type {Gpu["state"]} */ (state) : "unknown",
      stateName: "",
      mark: Number(mark),
      nodeFaults: read.node_faults.number(row) ?? 0,
      allocated: read.allocated.number(row) === 1,
      unread: unlisted || read.unread.number(row) === 1,
      unlisted,
      note: read.note.text(row),
      utilization: read.utilization.number(row),
      memoryUsedMib: read.memory_used_mib.number(row),
      memoryTotalMib: read.memory_total_mib.number(row),
      temperatureC: read.temperature_c.number(row),
      powerW: read.power_w.number(row),
      pool: read.pool.text(row),
      namespace: read.namespace.text(row),
      workloadNames: read.workloads.text(row),
      workloads: [],
    };
  });
  const names = stateNames(gpus);
  for (const gpu of gpus) gpu.stateName = names[gpu.state];
  return gpus;
}

/**
 * @param {Gpu[]} gpus
 * @param {DataTable} details
 */
function addWorkloads(gpus, details) {
  const keys = ["row", "name", "job", "project", "pool", "state"];
  const [gpu, name, job, project, pool, state] = keys.map((key) => columnReader(details, key));
  for (let row = 0; row < details.marks.length; row++) {
    gpus[gpu.number(row) ?? -1]?.workloads.push({
      name: name.text(row),
      job: job.text(row),
      project: project.text(row),
      pool: pool.text(row),
      state: state.text(row),
    });
  }
}

/**
 * @param {Gpu[]} gpus
 * @returns {GpuCluster[]}
 */
function groupGpus(gpus) {
  /** @type {Map<string, GpuCluster>} */
  const clusters = new Map();
  /** @type {Map<string, GpuNode>} */
  const nodes = new Map();
  /** @type {GpuCluster | undefined} */
  let cluster;
  /** @type {GpuNode | undefined} */
  let node;
  for (const gpu of gpus) {
    // A node's GPUs usually follow one another, which spares most of the lookups.
    if (node?.id !== gpu.owner.id) {
      cluster = clusters.get(gpu.cluster);
      node = nodes.get(gpu.owner.id);
    }
    if (!cluster) {
      cluster = { id: idStep(gpu.cluster), name: clusterName(gpu.cluster), nodes: [], gpus: [] };
      clusters.set(gpu.cluster, cluster);
    }
    if (!node) {
      node = { id: gpu.owner.id, name: gpu.node, cluster: gpu.cluster, first: gpu, gpus: [] };
      nodes.set(gpu.owner.id, node);
      cluster.nodes.push(node);
    }
    if (gpu.unlisted) continue;
    node.gpus.push(gpu);
    cluster.gpus.push(gpu);
  }
  const isUnnamed = (/** @type {GpuCluster} */ place) => Number(!place.nodes[0].cluster);
  return [...clusters.values()].sort((a, b) => isUnnamed(a) - isUnnamed(b));
}

/**
 * @param {Gpu[]} gpus
 * @param {Gpu["state"]} state
 */
function countState(gpus, state) {
  let count = 0;
  for (let i = 0; i < gpus.length; i++) if (gpus[i].state === state) count++;
  return count;
}

/** @param {GpuCluster | GpuNode} place */
function nodesOf(place) {
  return "nodes" in place ? place.nodes : [place];
}

/** @param {GpuCluster | GpuNode} place */
function countErrors(place) {
  const unplaced = nodesOf(place).reduce((sum, node) => sum + node.first.nodeFaults, 0);
  return unplaced + countState(place.gpus, "fault");
}

/** @param {GpuNode} node the verdict's, or failing that its GPUs' */
function gpuNodeMark(node) {
  const own = node.gpus.reduce((worst, gpu) => Math.max(worst, gpu.mark), 0);
  return nodeMark(node.name) || (countErrors(node) > 0 ? STATUS_FAIL : own);
}

/** @param {Gpu} gpu with each job's name beside its id */
function workloadLabel({ workloads, workloadNames }) {
  return workloads.map(({ name, job }) => `${name} ${job}`.trim()).join(", ") || workloadNames;
}

/** @param {Gpu[]} gpus the mean over those that have a reading; null if none has */
function averageUtilization(gpus) {
  const measured = gpus.filter((gpu) => gpu.utilization !== null);
  const sum = measured.reduce((total, gpu) => total + (gpu.utilization ?? 0), 0);
  return measured.length ? sum / measured.length : null;
}

/**
 * The tree's status dot.
 * @param {Gpu} gpu
 * @returns {[string, string]} its tone and its meaning
 */
function gpuHealth(gpu) {
  if (gpu.state === "fault" || gpu.mark === STATUS_FAIL) return ["fail", "Critical"];
  if (gpu.mark === STATUS_WARN) return ["warn", "Warning"];
  if (gpu.unread) return ["unknown", "Unknown"];
  if (gpu.state === "running") return ["ok", "Healthy"];
  return gpu.state === "unknown" ? ["unknown", "Unknown"] : ["resting", "Idle"];
}
