// Form controls that keep their value in the fragment, and call `onChange` once it is there.

/**
 * @param {ViewState} state
 * @param {string} key
 * @param {string} label
 * @param {() => void} onChange
 * @returns {View}
 */
function createSearch(state, key, label, onChange) {
  const element = el("input", {
    type: "search",
    name: key,
    placeholder: label,
    "aria-label": label,
    autocomplete: "off",
    spellcheck: "false",
  });
  element.addEventListener("input", () => {
    state.set(key, element.value, true);
    onChange();
  });
  return {
    element,
    draw() {
      if (element.value !== state.get(key)) element.value = state.get(key);
    },
  };
}

/**
 * @param {ViewState} state
 * @param {string} key
 * @param {string} label
 * @param {[string, string][]} options values and their names; "" is the default
 * @param {() => void} onChange
 */
function createSelect(state, key, label, options, onChange) {
  const select = el("select", { name: key });
  for (const [value, name] of options) select.append(el("option", { value }, name));
  select.addEventListener("change", () => {
    state.set(key, select.value);
    onChange();
  });
  /** A link may come from another report, whose values this one lacks. */
  const value = () => (options.some(([known]) => known === state.get(key)) ? state.get(key) : "");
  return {
    element: el("label", { class: "select" }, el("span", {}, label), select),
    value,
    draw() {
      select.value = value();
      select.classList.toggle("set", value() !== "");
    },
  };
}

/**
 * @param {ViewState} state
 * @param {string} key
 * @param {string} value what the key holds while the box is ticked
 * @param {string} label
 * @param {() => void} onChange
 */
function createToggle(state, key, value, label, onChange) {
  const box = el("input", { type: "checkbox", name: value });
  box.addEventListener("change", () => {
    state.set(key, box.checked ? value : "");
    onChange();
  });
  return {
    element: el("label", { class: "toggle" }, box, label),
    /** Draws the box, and returns whether it is ticked. */
    apply: () => (box.checked = state.get(key) === value),
  };
}

/**
 * Tabs and their panel. The arrow keys move between tabs.
 * @param {ViewState} state
 * @param {string} key
 * @param {string} label
 * @param {[string, View][]} tabs titles and views; the first is the default
 * @returns {View}
 */
function createTabs(state, key, label, tabs) {
  const names = tabs.map(([title], index) => (index ? title.toLowerCase() : ""));
  const current = () => Math.max(0, names.indexOf(state.get(key)));
  const panel = el("div", { role: "tabpanel" });
  const buttons = tabs.map(([title], index) => button({ role: "tab" }, () => open(index), title));
  const list = el("div", { role: "tablist", "aria-label": label }, ...buttons);

  function draw() {
    const [title, view] = tabs[current()];
    buttons.forEach((tab, index) => {
      tab.setAttribute("aria-selected", String(index === current()));
      tab.tabIndex = index === current() ? 0 : -1;
    });
    panel.setAttribute("aria-label", title);
    if (panel.firstChild !== view.element) panel.replaceChildren(view.element);
    view.draw();
  }

  /** @param {number} index */
  function open(index) {
    state.set(key, names[index]);
    draw();
    buttons[index].focus();
  }

  list.addEventListener("keydown", (event) => {
    const targets = { ArrowLeft: current() - 1, ArrowRight: current() + 1, Home: 0, End: -1 };
    if (!(event.key in targets)) return;
    event.preventDefault();
    open((targets[/** @type {keyof targets} */ (event.key)] + tabs.length) % tabs.length);
  });
  const reveal = () => tabs[current()][1].reveal?.();
  return { element: el("div", { class: "tabs" }, list, panel), draw, reveal };
}

/**
 * Pages through a list, so that only what is in view is drawn.
 * @param {ViewState} state
 * @param {number} usualSize
 * @param {string} noun
 * @param {() => void} onChange
 */
function createPager(state, usualSize, noun, onChange) {
  let page = 1;
  let last = 1;
  /**
   * @param {string} label
   * @param {string} symbol
   * @param {() => number} target
   */
  function control(label, symbol, target) {
    const turn = () => {
      state.set("page", target() > 1 ? String(target()) : "");
      onChange();
    };
    return { element: button({ "aria-label": label, title: label }, turn, symbol), target };
  }
  const controls = [
    control("First page", "«", () => 1),
    control("Previous page", "‹", () => Math.max(1, page - 1)),
    control("Next page", "›", () => Math.min(last, page + 1)),
    control("Last page", "»", () => last),
  ];
  const range = el("span", { role: "status" });
  const sizes = createSelect(
    state,
    "size",
    "Per page",
    [["", String(usualSize)], ["100", "100"], ["500", "500"]],
    () => {
      state.set("page", "");
      onChange();
    },
  );
  const buttons = controls.map((each) => each.element);
  const element = el("div", { class: "pager" }, sizes.element, range, ...buttons);

  return {
    element,
    /**
     * The items on the present page.
     * @template Item
     * @param {Item[]} items
     */
    take(items) {
      const size = Number(sizes.value()) || usualSize;
      sizes.draw();
      last = Math.max(1, Math.ceil(items.length / size));
      page = Math.min(last, Math.max(1, Number.parseInt(state.get("page"), 10) || 1));
      const start = (page - 1) * size;
      const shown = items.slice(start, start + size);
      const [from, to] = [start + 1, start + shown.length].map(WHOLE_NUMBER.format);
      range.textContent = `${from}–${to} of ${counted(items.length, noun)}`;
      element.hidden = items.length <= usualSize;
      // Not `disabled`, which would drop the keyboard's focus on reaching an end.
      for (const each of controls) {
        each.element.setAttribute("aria-disabled", String(each.target() === page));
      }
      return shown;
    },
  };
}
