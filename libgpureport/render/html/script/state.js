// What the reader is looking at, kept in the URL's fragment so that a link shows the same view:
// #SECTION&WIDGET.KEY=VALUE&...&node=NAME

const fragment = { anchor: "", values: new URLSearchParams() };

/** The control that made the newest step of the browser's history, if it may go on editing it. */
let lastControl = "";
/** One action can set several keys, and is one step all the same. */
let stepIsOpen = false;

function readFragment() {
  lastControl = "";
  const [first, ...rest] = location.hash.slice(1).split("&");
  const hasAnchor = !first.includes("=");
  fragment.anchor = hasAnchor ? first : "";
  fragment.values = new URLSearchParams((hasAnchor ? rest : [first, ...rest]).join("&"));
}

/** @param {URLSearchParams} values */
function formatFragment(values) {
  const text = values.toString().replaceAll("%2F", "/");
  return `#${[fragment.anchor, text].filter(Boolean).join("&")}`;
}

/**
 * Makes the view a step that Back returns from.
 * @param {string} [control] names one whose changes in a row are one step, as typing is
 */
function writeFragment(control = "") {
  const url = formatFragment(fragment.values);
  if (url === location.hash) return;
  const continues = stepIsOpen || (control !== "" && control === lastControl);
  if (!stepIsOpen) lastControl = control;
  stepIsOpen = true;
  queueMicrotask(() => (stepIsOpen = false));
  recordStep(continues ? "replaceState" : "pushState", url);
}

/**
 * A step has a state, and an address that was typed has none.
 * @param {"pushState" | "replaceState"} method
 * @param {string} url
 */
function recordStep(method, url) {
  try {
    history[method]("step", "", url);
  } catch {
    // A sandboxed frame may not change its URL, and Safari limits how often; the view still works.
  }
}

/** One widget's part of the fragment. */
class ViewState {
  /**
   * @param {string} name
   * @param {string} anchor of the widget's section, where a link to it opens
   */
  constructor(name, anchor) {
    this.name = name;
    this.anchor = anchor;
  }

  /** @param {string} name */
  part(name) {
    return new ViewState(`${this.name}.${name}`, this.anchor);
  }

  /** @param {string} key */
  get(key) {
    return fragment.values.get(`${this.name}.${key}`) ?? "";
  }

  /**
   * @param {string} key
   * @param {string} value the empty string is the default, and is left out of the URL
   * @param {boolean} [gradual] the reader is on the way to a value, as in typing
   */
  set(key, value, gradual = false) {
    if (value === this.get(key)) return;
    if (value) fragment.values.set(`${this.name}.${key}`, value);
    else fragment.values.delete(`${this.name}.${key}`);
    fragment.anchor = this.anchor;
    writeFragment(gradual ? `${this.name}.${key}` : "");
  }
}

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {() => void} draw follows the state
 * @property {() => void} [reveal] scrolls to what a link selects, if that is out of sight
 */
