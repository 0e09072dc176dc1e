// Any section's long table, with a search, sorting, pages and the filter for failures.

const LONG_CELL_CHARACTERS = 240;
const USUAL_NODE_GPUS = 8;

/**
 * @param {DataTable} table
 * @param {number} row
 */
function isUsable(table, row) {
  return table.usable?.[row] !== "0";
}

/**
 * @param {Cell} cell
 * @param {ColumnStyle} style
 */
function drawCell(cell, style) {
  if (cell === null) return absent();
  if (style === "number" || style === "place") return cellText(cell);
  if (style === "meter" && Array.isArray(cell)) return gauge(Number(cell[0]), cell[1]);
  const linked = linkNodes(cellText(cell));
  const text = typeof linked === "string" ? linked : (linked.textContent ?? "");
  if (text.length <= LONG_CELL_CHARACTERS) return linked;
  const summary = el("summary", {}, `${text.slice(0, LONG_CELL_CHARACTERS / 3)}…`);
  return el("details", {}, summary, linked);
}

/**
 * @param {string} signs one for each run
 * @param {string} times
 */
function drawStrip(signs, times) {
  const runs = Array.from(signs, (sign) => el("i", { class: STATUSES[STRIP_SIGNS.indexOf(sign)] }));
  const strip = el("span", { class: "runs", role: "img", tabindex: 0, "aria-label": signs });
  Object.assign(strip.dataset, { signs, times });
  strip.append(...runs);
  const ends = times.split(",").filter((_, at, all) => times && (!at || at === all.length - 1));
  const dates = ends.map((time) => el("span", {}, time.replace(/T.*/, "")));
  return el("div", { class: "long" }, strip, el("span", { class: "axis long" }, ...dates));
}

/**
 * A marked row's state has the mark's colour, and any other the one that the table's hint gives.
 * @param {DataTable} table
 * @param {number} row
 * @param {Cell} cell
 */
function drawState(table, row, cell) {
  const mark = Number(table.marks[row]);
  const state = String(cellValue(cell));
  const hinted = ["good", "busy", "warn", "bad"].find((tone) =>
    table.tones.split(",").includes(`${state.split(",")[0]}=${tone}`),
  );
  return badge(mark ? STATUSES[mark] : `none ${hinted ?? "muted"}`, cellText(cell) || "—");
}

/**
 * A row is its number in the table.
 * @param {DataTable} table
 * @returns {GridColumn<number>[]}
 */
function tableColumns(table) {
  /** @param {number} row */
  const mark = (row) => Number(table.marks[row]);
  /** @type {GridColumn<number>[]} */
  const columns = table.columns
    .filter((column) => column.style !== "trend")
    .map(({ key, title, style, times = "", values, rows }) => ({
      key,
      title,
      style,
      value: (row) => cellValue(values[rows[row]]),
      sinks: style === "number" && table.usable ? (row) => !isUsable(table, row) : undefined,
      cell(row) {
        if (style === "state") return drawState(table, row, values[rows[row]]);
        if (style === "strip") return drawStrip(cellText(values[rows[row]]), times);
        const shown = drawCell(values[rows[row]], style);
        if (style !== "number" || isUsable(table, row)) return shown;
        return el("span", { class: "absent", title: "This node takes no job now" }, shown);
      },
    }));
  if (/[^0]/.test(table.marks) && !columns.some((column) => column.style === "state")) {
    columns.unshift({
      key: "mark",
      title: "Status",
      style: "state",
      value: mark,
      cell: (row) => markBadge(mark(row)),
    });
  }
  return columns;
}

/**
 * Whether a row has every term, in a cell or in its status. Each distinct value is tried once.
 * @param {DataTable} table
 * @param {Term[]} terms
 * @returns {(row: number) => boolean}
 */
function rowMatcher(table, terms) {
  const tests = terms.map((term) => {
    const marks = STATUS_WORDS.map((word) => term(word));
    /** @param {string} text which may be the engine's name for a node */
    const fits = (text) => term(text) || (text.startsWith("node-") && term(text.slice(5)));
    const found = table.columns.map(({ values }) => values.map((cell) => fits(cellText(cell))));
    return (/** @type {number} */ row) =>
      marks[Number(table.marks[row])] ||
      table.columns.some(({ rows }, column) => found[column][rows[row]]);
  });
  return (row) => tests.every((test) => test(row));
}

/**
 * Keeps the nodes that could start a job of so many GPUs now.
 * @param {DataTable} table
 * @param {ViewState} state
 * @param {() => void} onChange
 */
function createFitFilter(table, state, onChange) {
  const free = columnReader(table, table.fits ?? "");
  const { values = [] } = table.columns.find(({ key }) => key === table.fits) ?? {};
  const most = values.reduce((/** @type {number} */ top, cell) => {
    return Math.max(top, Number(cellValue(cell)));
  }, USUAL_NODE_GPUS);
  /** @type {[string, string][]} */
  const sizes = Array.from({ length: most }, (_, less) => [
    String(less + 1),
    counted(less + 1, "GPU"),
  ]);
  const select = createSelect(state, "fits", "Fits", [["", "Any"], ...sizes], onChange);
  const note = el("span", { class: "count" });
  return {
    elements: table.fits ? [select.element, note] : [],
    /** @param {number[]} rows */
    apply(rows) {
      const needed = table.fits ? Number(select.value()) : 0;
      const usable = needed ? rows.filter((row) => isUsable(table, row)) : [];
      const unsure = usable.filter((row) => free.number(row) === null).length;
      select.draw();
      note.hidden = !unsure;
      note.textContent = `Left out, as their free GPUs are unknown: ${counted(unsure, "node")}`;
      return (/** @type {number} */ row) =>
        !needed || (isUsable(table, row) && (free.number(row) ?? 0) >= needed);
    },
  };
}

/**
 * @param {DataTable} table
 * @param {ViewState} state
 * @param {boolean} offersFailures
 * @returns {View}
 */
function createTable(table, state, offersFailures) {
  const rows = Array.from(table.marks, (_, row) => row);
  /** @param {number} row */
  const failed = (row) => Number(table.marks[row]) >= STATUS_WARN;
  const grid = new Grid(state, tableColumns(table), { noun: "row" });
  const search = createSearch(state, "q", "Search this table", restart);
  const label = `Only failures and warnings (${WHOLE_NUMBER.format(rows.filter(failed).length)})`;
  const toggle = createToggle(state, "only", "failures", label, restart);
  const fit = createFitFilter(table, state, restart);
  const count = el("span", { class: "count" });

  function draw() {
    const matches = rowMatcher(table, parseQuery(state.get("q"), true));
    const onlyFailures = offersFailures && toggle.apply();
    const fits = fit.apply(rows);
    search.draw();
    const kept = grid.show(rows, (row) => {
      return (!onlyFailures || failed(row)) && fits(row) && matches(row);
    });
    count.textContent = countedOf(kept, rows.length, "row");
  }

  function restart() {
    state.set("page", "");
    draw();
  }

  const controls = [search.element, offersFailures && toggle.element, ...fit.elements, count];
  const toolbar = el("div", { class: "toolbar" }, ...controls);
  return { element: el("div", { class: "live" }, toolbar, grid.element), draw };
}

/**
 * Offers all the rows of a picture that was cut, and reads them only when asked.
 * @param {HTMLElement} widget
 * @param {ViewState} state
 * @returns {View}
 */
function createRest(widget, state) {
  const element = el("details", { class: "live" }, el("summary", {}, "All rows as a table"));
  /** @type {View | undefined} */
  let table;

  function draw() {
    element.open = state.get("open") !== "";
    if (!element.open) return;
    table ??= createTable(readTables(widget)[0], state, false);
    if (!table.element.isConnected) element.append(table.element);
    table.draw();
  }

  element.addEventListener("toggle", () => {
    state.set("open", element.open ? "yes" : "");
    draw();
  });
  return { element, draw };
}
