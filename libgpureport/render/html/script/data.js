// The tables that data.c puts in the page.

/** @typedef {null | number | string | [number | string | null, string]} Cell value, display */
/**
 * @typedef {"text" | "number" | "prose" | "state" | "trend" | "strip" | "meter" | "place" | "quote"
 * } ColumnStyle
 */
/**
 * @typedef {object} DataColumn
 * @property {string} key
 * @property {string} title
 * @property {ColumnStyle} style
 * @property {string} [times] of a strip's runs
 * @property {Cell[]} values each distinct one once
 * @property {number[]} rows an index into `values` for each row
 */
/**
 * @typedef {object} DataTable
 * @property {string} marks a digit for each row
 * @property {string} tones the hint, such as "Idle=good,Busy=busy"
 * @property {string} [usable] a digit for each row: 0 if what it has free is not on offer
 * @property {string} [fits] the key of the column of free GPUs
 * @property {DataColumn[]} columns
 */

/** By the digit in `marks`. */
const STATUSES = ["none", "ok", "unknown", "warn", "fail"];
const STATUS_WORDS = ["", "OK", "Unknown", "Warning", "Failed"];
const STRIP_SIGNS = "-.?wx";
const STATUS_OK = 1;
const STATUS_UNKNOWN = 2;
const STATUS_WARN = 3;
const STATUS_FAIL = 4;

/** @param {number[]} packed where -N is N more that keep the step between the two before */
function unpackIndexes(packed) {
  /** @type {number[]} */
  const indexes = [];
  for (const item of packed) {
    if (item >= 0) indexes.push(item);
    for (let left = -item, end = indexes.length; left > 0; left--, end++) {
      indexes.push(2 * indexes[end - 1] - indexes[end - 2]);
    }
  }
  return indexes;
}

/** @param {HTMLElement} widget */
function readTables(widget) {
  return findAll(widget, ":scope > script").map((script) => {
    /** @type {DataTable} */
    const table = JSON.parse(script.textContent ?? "");
    for (const column of table.columns) column.rows = unpackIndexes(column.rows);
    return table;
  });
}

/** @param {Cell} cell */
function cellValue(cell) {
  return Array.isArray(cell) ? cell[0] : cell;
}

/** @param {Cell} cell */
function cellText(cell) {
  return String((Array.isArray(cell) ? cell[1] : cell) ?? "");
}

/**
 * Reads a column by row. A column that the table lacks is unknown throughout.
 * @param {DataTable} table
 * @param {string} key
 */
function columnReader(table, key) {
  const column = table.columns.find((candidate) => candidate.key === key);
  const values = column?.values.map(cellValue) ?? [];
  const texts = values.map((value) => String(value ?? ""));
  return {
    /** @param {number} row */
    text: (row) => (column ? texts[column.rows[row]] : ""),
    /** @param {number} row */
    number(row) {
      const number = column && values[column.rows[row]];
      return typeof number === "number" ? number : null;
    },
  };
}

/**
 * A key that sorts gpu2 before gpu10, and far faster than a collator does.
 * @param {string} text
 */
function naturalKey(text) {
  return text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(12, "0"));
}

/**
 * @param {string} a
 * @param {string} b
 */
function compareNatural(a, b) {
  return naturalKey(a) < naturalKey(b) ? -1 : 1;
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
