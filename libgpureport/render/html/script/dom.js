// Building elements. Strings only ever become text nodes, so log text stays text.

/** @typedef {Node | string | null | false} Child */
/** @typedef {Record<string, string | number | boolean | null>} Attributes */

/**
 * Attributes that are null or false, and such children, are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== false) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== null && child !== false));
  return element;
}

/**
 * @param {Attributes} attributes
 * @param {() => void} onClick
 * @param {Child[]} children
 */
function button(attributes, onClick, ...children) {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
function findAll(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/** What stands for a value that the input does not show. */
function absent() {
  return el("span", { class: "absent" }, "—");
}

/**
 * @param {string} tone a CSS class, which also picks the symbol
 * @param {string} text
 */
function badge(tone, text) {
  return el("span", { class: `badge ${tone}` }, text);
}

const WHOLE_NUMBER = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * "1 node", "1,200 nodes".
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${WHOLE_NUMBER.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * "4 of 8 GPUs", or "8 GPUs" for all of them.
 * @param {number} part
 * @param {number} whole
 * @param {string} noun
 */
function countedOf(part, whole, noun) {
  return (part < whole ? `${WHOLE_NUMBER.format(part)} of ` : "") + counted(whole, noun);
}
