// A node's blocks, from the pool that nodes.c describes.

const DOSSIER_PAGE_ROWS = 50;
const LONG_FIELD_CHARACTERS = 40;

/** @typedef {["paragraph", string, string]} ParagraphBlock */
/** @typedef {["table", string, string, [string, ColumnStyle, string][], ...Cell[][]]} TableBlock */
/** @typedef {["group", string, string, [string, string | null][], ...unknown[]]} GroupBlock */

/** @type {(string | null | (string | number)[])[] | undefined} read when a node is first opened */
let pool;

/**
 * @param {number} index
 * @returns {unknown}
 */
function readEntry(index) {
  pool ??= JSON.parse(document.getElementById("nodes:pool")?.textContent ?? "[]");
  const entry = pool?.[index];
  if (!Array.isArray(entry)) return entry;
  if (typeof entry[0] === "string") return `${readEntry(Number(entry[1]))}${entry[0]}`;
  return unpackIndexes(entry.map(Number)).map(readEntry);
}

/**
 * @param {TableBlock} block
 * @param {ViewState} state
 */
function drawDossierTable([, title, marks, heads, ...cells], state) {
  const rows = Array.from(marks, (_, row) => row);
  // A column that is empty, or names only this node, says nothing.
  const columns = heads
    .map(([title, style, times], at) => {
      return { key: String(at), title, style, times, values: cells[at], rows };
    })
    .filter(({ values }) => values.some((cell) => cell && cell !== fragment.values.get("node")));
  const grid = new Grid(state, tableColumns({ marks, tones: "", columns }), {
    noun: "row",
    pageRows: DOSSIER_PAGE_ROWS,
  });
  grid.show(rows);
  return el("div", { class: "table" }, title && el("h3", {}, title), grid.element);
}

/**
 * @param {GroupBlock[3]} fields
 * @param {string} status
 */
function drawDossierFields(fields, status) {
  const items = fields.map(([term, text]) =>
    el(
      "div",
      { class: (text ?? "").length > LONG_FIELD_CHARACTERS && "long" },
      el("dt", {}, term),
      el("dd", {}, text ?? absent()),
    ),
  );
  const className = status ? `fields lead ${status}` : "fields";
  return items.length > 0 && el("dl", { class: className }, ...items);
}

/**
 * @param {unknown} entry
 * @param {ViewState} state
 * @returns {Child[]}
 */
function drawBlock(entry, state) {
  const block = /** @type {ParagraphBlock | TableBlock | GroupBlock} */ (entry);
  if (block[0] === "table") return [drawDossierTable(block, state)];
  if (block[0] === "paragraph") {
    return [el("p", { class: block[2] ? `note ${block[2]}` : null }, linkNodes(block[1]))];
  }
  const [, title, status, fields, ...blocks] = block;
  return [
    title ? el("h3", {}, title) : null,
    drawDossierFields(fields, status),
    ...blocks.flatMap((child, at) => drawBlock(child, state.part(String(at)))),
  ];
}

/**
 * @param {number} index
 * @param {ViewState} state
 */
function drawDossier(index, state) {
  return drawBlock(readEntry(index), state);
}
