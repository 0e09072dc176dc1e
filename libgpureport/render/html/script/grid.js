// A table that sorts and pages.

const GRID_PAGE_ROWS = 15;
const MOST_NARROW_COLUMNS = 3; // as in tables.c

/**
 * @template Row
 * @typedef {object} GridColumn
 * @property {string} key
 * @property {string} title
 * @property {ColumnStyle} [style]
 * @property {(row: Row) => string | number | null} value to sort by; unknown sorts last
 * @property {(row: Row) => Child} [cell] by default, the value
 * @property {(row: Row) => boolean} [sinks] such a row is never among the largest
 * @property {boolean} [bytewise] digits are no numbers here, as in a UUID
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {GridColumn<Row>} column
 * @param {boolean} descending
 */
function sortRows(rows, column, descending) {
  const byValue = groupBy(rows, (row) => {
    const value = column.value(row);
    return value === "" ? null : value;
  });
  const groups = [...byValue].flatMap(([value, equals]) => {
    if (value === null) return [];
    const key = typeof value === "string" && !column.bytewise ? naturalKey(value) : value;
    return [{ key, equals }];
  });
  const direction = descending ? -1 : 1;
  groups.sort((a, b) => direction * (Number(a.key > b.key) - Number(a.key < b.key)));
  const sorted = groups.flatMap((group) => group.equals).concat(byValue.get(null) ?? []);
  const { sinks } = column;
  if (!sinks || !descending) return sorted;
  return sorted.filter((row) => !sinks(row)).concat(sorted.filter(sinks));
}

/** @template Row */
class Grid {
  /**
   * @param {ViewState} state
   * @param {GridColumn<Row>[]} columns
   * @param {object} options
   * @param {string} options.noun what a row is
   * @param {(row: Row) => void} [options.onOpen] makes a cell a button, and the row too
   * @param {string} [options.opener] the key of that cell, if it is not the first
   * @param {number} [options.pageRows]
   */
  constructor(state, columns, { noun, onOpen, opener = columns[0]?.key, pageRows }) {
    this.quote = columns.find((column) => column.style === "quote");
    columns = columns.filter((column) => column !== this.quote);
    this.opener = onOpen && opener;
    this.state = state;
    this.columns = columns;
    this.onOpen = onOpen;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {(row: Row) => boolean} */
    this.keep = () => true;
    /** @type {{rows: Row[], order: string, result: Row[]} | null} */
    this.sorted = null;

    this.heads = columns.map((column) => {
      const sort = button({}, () => this.sortBy(column.key), column.title);
      return el("th", { scope: "col", class: column.style ?? "text" }, sort);
    });
    this.body = el("tbody");
    this.pager = createPager(state, pageRows ?? GRID_PAGE_ROWS, noun, () => this.draw());
    this.empty = el("p", { class: "empty" }, `No ${noun}s match.`);
    const wide =
      columns.length > MOST_NARROW_COLUMNS || columns.some((column) => column.style === "prose");
    const table = el(
      "table",
      { class: wide ? "rows wide" : "rows" },
      el("thead", {}, el("tr", {}, ...this.heads)),
      this.body,
    );
    const scroller = el("div", { class: "scroller" }, table, this.empty);
    this.element = el("div", { class: "grid" }, scroller, this.pager.element);
  }

  /**
   * Filtering after the sort, which is kept, is what makes a filter quick on a long table.
   * @param {Row[]} rows
   * @param {(row: Row) => boolean} [keep]
   * @returns {number} how many rows are kept
   */
  show(rows, keep = () => true) {
    this.rows = rows;
    this.keep = keep;
    return this.draw();
  }

  /** @param {string} key ascending, then descending, then back to the report's order */
  sortBy(key) {
    const order = this.state.get("sort");
    const next = order === key ? `-${key}` : key;
    this.state.set("sort", order === `-${key}` ? "" : next);
    this.state.set("page", "");
    this.draw();
  }

  draw() {
    const order = this.state.get("sort");
    const descending = order.startsWith("-");
    const column = this.columns.find(({ key }) => key === order.slice(descending ? 1 : 0));
    if (this.sorted?.rows !== this.rows || this.sorted.order !== order) {
      const result = column ? sortRows(this.rows, column, descending) : this.rows;
      this.sorted = { rows: this.rows, order, result };
    }
    this.heads.forEach((head, index) => {
      const direction = descending ? "descending" : "ascending";
      if (this.columns[index] === column) head.setAttribute("aria-sort", direction);
      else head.removeAttribute("aria-sort");
    });
    const kept = this.sorted.result.filter(this.keep);
    const shown = this.pager.take(kept);
    this.body.replaceChildren(...shown.flatMap((row) => [this.drawRow(row), this.drawQuote(row)]));
    this.empty.hidden = kept.length > 0;
    return kept.length;
  }

  /** @param {Row} row the log's own words get the table's whole width, below it */
  drawQuote(row) {
    const text = this.quote?.value(row);
    if (!text) return "";
    const cell = el("td", { colspan: this.columns.length }, el("blockquote", {}, String(text)));
    return el("tr", { class: "quoted" }, cell);
  }

  /** @param {Row} row */
  drawRow(row) {
    const onOpen = this.onOpen;
    const cells = this.columns.map((column) => {
      const shown = column.cell ? column.cell(row) : String(column.value(row) ?? "") || absent();
      const content = column.key === this.opener ? el("button", { type: "button" }, shown) : shown;
      return el("td", { class: column.style ?? "text", "data-title": column.title }, content);
    });
    const element = el("tr", { class: onOpen ? "opens" : null }, ...cells);
    // Dragging over a name to copy it is no request to open the row.
    element.addEventListener("click", (event) => {
      if (event.target instanceof Element && event.target.closest("a")) return;
      if (!event.detail || getSelection()?.isCollapsed !== false) onOpen?.(row);
    });
    return element;
  }
}
