// The nodes that the verdict is about, and links to them from any text that names them.

const LONG_HOST_LIST = 120;
/** A name or a host list, without the punctuation of the sentence around it. */
const HOST_WORD = /[\p{L}\p{N}_](?:[\p{L}\p{N}_.,-]*(?:[\p{L}\p{N}_]|\[[\d,-]+\]))*/gu;

/**
 * @typedef {object} FleetNode
 * @property {string} name
 * @property {number} mark
 * @property {string} action what it needs, in words; empty for nothing
 * @property {string} reason
 * @property {string} group its rack, block or cluster
 * @property {number} dossier its index in the pool, or -1
 */

/** @returns {Map<string, FleetNode>} */
function readFleet() {
  /** @type {[string, number, number, string?, string?, string?][]} */
  const rows = JSON.parse(document.getElementById("nodes:list")?.textContent ?? "[]");
  const nodes = new Map();
  for (const [name, mark, dossier, group = "", action = "", reason = ""] of rows) {
    nodes.set(name, { name, mark, dossier, group, action, reason });
  }
  return nodes;
}

const fleet = readFleet();

/** @param {string} name 0 if the verdict does not know it */
function nodeMark(name) {
  return fleet.get(name)?.mark ?? 0;
}

/** @param {number} mark */
function markBadge(mark) {
  return mark > 0 && badge(STATUSES[mark], STATUS_WORDS[mark]);
}

/** @param {FleetNode} node "gpu7: Failed. Xid 79" */
function nodeSummary({ name, mark, reason }) {
  return [name + (mark ? `: ${STATUS_WORDS[mark]}` : ""), reason].filter(Boolean).join(". ");
}

/**
 * node_view.js follows these links without leaving the rest of the view.
 * @param {"node" | "nodes"} key
 * @param {string} value a name, or a host list
 * @param {Child[]} content
 */
function sheetLink(key, value, ...content) {
  return el("a", { href: `#${key}=${encodeURIComponent(value)}`, class: "host" }, ...content);
}

/**
 * @param {string} name
 * @param {string} [text]
 */
function nodeLink(name, text = name) {
  return fleet.has(name) ? sheetLink("node", name, text) : text;
}

/**
 * In gpu[03,07-09], 03 opens its node and 07-09 a list of three.
 * @param {string} item
 * @returns {Child[]}
 */
function linkHostItem(item) {
  const [, before, ranges, after] = /^([^[]*)\[([^\]]*)\]([^[]*)$/.exec(item) ?? [];
  if (!ranges) return [item.includes("[") ? sheetLink("nodes", item, item) : nodeLink(item)];
  const links = ranges.split(",").flatMap((range) => [
    ",",
    el("wbr"),
    range.includes("-")
      ? sheetLink("nodes", `${before}[${range}]${after}`, range)
      : nodeLink(before + range + after, range),
  ]);
  return [sheetLink("nodes", item, before), "[", ...links.slice(2), `]${after}`];
}

/**
 * @param {string} word
 * @returns {Child[] | null} null if it names no node
 */
function linkHosts(word) {
  if (fleet.has(word)) return [nodeLink(word)];
  const acting = /^node-(.+)/.exec(word)?.[1] ?? ""; // a workflow engine's name for a node
  if (fleet.has(acting)) return [nodeLink(acting, word)];
  const names = FOLDED.test(word) ? expandHosts(word) : [];
  if (!names.some((name) => fleet.has(name))) return null;
  if (word.length > LONG_HOST_LIST) {
    const start = /^.{0,24},|^[^,]{0,48}/.exec(word)?.[0];
    const count = el("b", {}, counted(names.length, "node"));
    return [sheetLink("nodes", word, count, ` ${start}…`)];
  }
  return hostItems(word).flatMap((item) => [",", el("wbr"), ...linkHostItem(item)]).slice(2);
}

/**
 * The text, with a link for each node in it. A node called "7" or "a" is not sought in sentences.
 * @param {string} text
 * @returns {Node | string}
 */
function linkNodes(text) {
  if (fleet.has(text)) return nodeLink(text);
  /** @type {Child[]} */
  const pieces = [];
  let end = 0;
  for (const { 0: word, index } of text.matchAll(HOST_WORD)) {
    const links = /^(?:[\d,]+(?:\.\d+)?|\D\D?)$/.test(word) ? null : linkHosts(word);
    if (!links) continue;
    pieces.push(text.slice(end, index), el("span", { class: "hosts" }, ...links));
    end = index + word.length;
  }
  return end ? el("span", {}, ...pieces, text.slice(end)) : text;
}

/** @param {Element} root a long picture in it waits until it comes into view */
function linkTexts(root) {
  const unlinked = `script, svg, pre, code, a, h2, thead, dt, .fallback, .number, .badge, .hosts,
    .rack ul, .many`;
  const walker = document.createTreeWalker(root, undefined, (node) => {
    if (!(node instanceof Element)) return NodeFilter.FILTER_ACCEPT;
    return node.matches(unlinked) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
  });
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    const linked = linkNodes(text.data);
    if (typeof linked !== "string") text.replaceWith(linked);
  }
}

/** @param {Element} rack */
function linkRack(rack) {
  for (const tile of findAll(rack, "li")) {
    if (fleet.has(tile.title)) tile.append(sheetLink("node", tile.title, ...tile.childNodes));
  }
}

/** Links the names in what the page was written with. Widgets link what they draw. */
function linkMarkup() {
  for (const folded of findAll(document, "details.hosts:not(.fallback *)")) {
    const linked = linkNodes(folded.lastChild?.textContent ?? "");
    if (typeof linked !== "string") folded.replaceWith(linked);
  }
  findAll(document, "main").forEach(linkTexts);
  findAll(document, ".racks:not(.many) > .rack").forEach(linkRack);
  const later = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      later.unobserve(target);
      (target.matches(".rack") ? linkRack : linkTexts)(target);
    }
  });
  for (const part of findAll(document, ".many > .rack, .plot.many")) later.observe(part);
}
