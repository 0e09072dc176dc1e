// The tree of clusters, nodes and GPUs. Only the rows in view exist as elements.

const TREE_ROW_PIXELS = 32;
const TREE_ROWS_DRAWN = 40;
const TREE_ROWS_ABOVE = 8;

/** @typedef {GpuCluster | GpuNode | Gpu} Place */
/** @typedef {{place: Place, level: number, expanded: boolean | null}} TreeRow null for a GPU */

/** @param {Place} place */
function treeLabel(place) {
  /** @param {string} text */
  const count = (text) => el("span", { class: "count" }, text);
  if (!("gpus" in place)) {
    const model = el("span", { title: place.model }, place.model || "Unknown model");
    return [healthDot(place), model, count(gpuName(place))];
  }
  const name = el("span", { title: place.name }, place.name);
  if ("nodes" in place) return [name, count(counted(place.nodes.length, "node"))];
  return [name, nodeDot(place.name, gpuNodeMark(place)), count(gpuCount(place))];
}

class GpuTree {
  /**
   * @param {ViewState} state
   * @param {(place: Place, byKey?: boolean) => void} onSelect
   */
  constructor(state, onSelect) {
    this.state = state;
    this.onSelect = onSelect;
    /** @type {GpuCluster[]} */
    this.clusters = [];
    /** @type {TreeRow[]} */
    this.rows = [];
    /** @type {Map<string, boolean>} what the reader opened or closed, by id */
    this.toggled = new Map();
    this.selectedId = "";

    this.search = createSearch(state, "find", "Filter the tree", () => {
      this.toggled.clear();
      this.list.scrollTop = 0;
      this.layOut();
    });
    this.canvas = el("div", { role: "none" });
    this.list = el("div", { role: "tree", "aria-label": "GPUs", tabindex: 0 }, this.canvas);
    this.empty = el("p", { class: "empty" }, "Nothing matches.");
    this.element = el("div", { class: "tree" }, this.search.element, this.empty, this.list);
    this.list.addEventListener("scroll", () => this.drawRows());
    this.list.addEventListener("keydown", (event) => this.onKey(event));
  }

  /**
   * Opens the way to the selected row and scrolls to it.
   * @param {GpuCluster[]} clusters
   * @param {string} selectedId
   */
  show(clusters, selectedId) {
    const steps = selectedId.split("/");
    for (let depth = 1; depth < steps.length; depth++) {
      this.toggled.set(steps.slice(0, depth).join("/"), true);
    }
    this.clusters = clusters;
    this.selectedId = selectedId;
    this.search.draw();
    this.layOut();
    const top = Math.max(0, this.selectedIndex()) * TREE_ROW_PIXELS;
    const lowest = top + TREE_ROW_PIXELS - this.list.clientHeight;
    this.list.scrollTop = Math.min(top, Math.max(lowest, this.list.scrollTop));
    this.drawRows();
  }

  selectedIndex() {
    return this.rows.findIndex((row) => row.place.id === this.selectedId);
  }

  /**
   * A node that the filter names keeps its GPUs; any other is opened on those that match.
   * @param {GpuNode} node
   * @param {Term[]} terms
   * @param {TreeRow[]} rows
   */
  addNodeRows(node, terms, rows) {
    const rest = terms.filter((term) => !term(node.name) && !term(node.cluster));
    const named = rest.length === 0;
    const hasRest = (/** @type {Gpu} */ gpu) => rest.every((term) => term(gpu.model));
    const gpus = named ? node.gpus : node.gpus.filter(hasRest);
    if (!named && !gpus.length) return;
    const expanded = this.toggled.get(node.id) ?? !named;
    rows.push({ place: node, level: 2, expanded });
    if (expanded) for (const place of gpus) rows.push({ place, level: 3, expanded: null });
  }

  layOut() {
    const terms = parseQuery(this.state.get("find"));
    this.rows = [];
    for (const cluster of this.clusters) {
      const expanded = this.toggled.get(cluster.id) ?? true;
      const end = this.rows.push({ place: cluster, level: 1, expanded });
      for (const node of cluster.nodes) this.addNodeRows(node, terms, this.rows);
      if (this.rows.length === end) this.rows.pop();
      else if (!expanded) this.rows.length = end;
    }
    this.canvas.style.height = `${this.rows.length * TREE_ROW_PIXELS}px`;
    this.empty.hidden = this.rows.length > 0;
    this.drawRows();
  }

  drawRows() {
    const first = Math.max(0, Math.floor(this.list.scrollTop / TREE_ROW_PIXELS) - TREE_ROWS_ABOVE);
    const rows = this.rows.slice(first, first + TREE_ROWS_DRAWN);
    this.list.removeAttribute("aria-activedescendant");
    this.canvas.replaceChildren(...rows.map((row, offset) => this.drawRow(row, first + offset)));
  }

  /**
   * @param {TreeRow} row
   * @param {number} index
   */
  drawRow(row, index) {
    const selected = row.place.id === this.selectedId;
    const twisty = row.expanded === null ? null : el("span", { class: "twisty" });
    const attributes = {
      role: "treeitem",
      id: `${this.state.name}:row-${index}`,
      "aria-level": row.level,
      "aria-selected": String(selected),
      "aria-expanded": row.expanded === null ? null : String(row.expanded),
    };
    const element = el("div", attributes, twisty, ...treeLabel(row.place));
    element.style.top = `${index * TREE_ROW_PIXELS}px`;
    element.addEventListener("click", (event) => {
      if (event.target === twisty || selected) {
        this.toggle(row, !row.expanded);
      } else {
        this.toggled.set(row.place.id, true);
        this.onSelect(row.place);
      }
    });
    if (selected) this.list.setAttribute("aria-activedescendant", element.id);
    return element;
  }

  /**
   * @param {TreeRow} row
   * @param {boolean} expanded
   */
  toggle(row, expanded) {
    this.toggled.set(row.place.id, expanded);
    this.layOut();
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const index = this.selectedIndex();
    const row = this.rows[index];
    /** @param {number} target */
    const moveTo = (target) => this.rows[target] && this.onSelect(this.rows[target].place, true);
    const parentId = this.selectedId.split("/").slice(0, -1).join("/");
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      Home: () => moveTo(0),
      End: () => moveTo(this.rows.length - 1),
      Enter: () => row && this.toggle(row, !row.expanded),
      ArrowRight: () => {
        if (row?.expanded) moveTo(index + 1);
        else if (row) this.toggle(row, true);
      },
      ArrowLeft: () => {
        if (row?.expanded) this.toggle(row, false);
        else moveTo(this.rows.findIndex(({ place }) => place.id === parentId));
      },
    };
    const action = actions[event.key];
    if (!action || event.altKey) return;
    event.preventDefault();
    action();
  }
}
