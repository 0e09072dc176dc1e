// Brings each widget of the page to life, and redraws them when the URL changes.

/** @type {Record<string, (widget: HTMLElement, state: ViewState) => View>} */
const WIDGETS = {
  explorer: createExplorer,
  failures: (widget, state) => createTable(readTables(widget)[0], state, true),
  map: createMap,
  rest: createRest,
  selector: createSelector,
  table: (widget, state) => createTable(readTables(widget)[0], state, false),
};

/** @param {HTMLElement} widget */
function startWidget(widget) {
  const { widget: kind = "", name = "" } = widget.dataset;
  const view = WIDGETS[kind](widget, new ViewState(name, widget.closest("section")?.id ?? ""));
  // A selector goes above the first block that it redraws.
  const redrawn = [...widget.children].find((block) => block.querySelector(".choices"));
  widget.insertBefore(view.element, redrawn ?? null);
  widget.classList.add("started");
  return view;
}

function startPage() {
  linkMarkup();
  const views = [...findAll(document, "[data-widget]").map(startWidget), startNodeView()];
  document.documentElement.classList.remove("loading");

  /** @param {boolean} isNew the browser itself scrolls back to where an earlier step was left */
  function showFragment(isNew) {
    readFragment();
    for (const view of views) view.draw();
    if (!isNew) return;
    showAnchor();
    for (const view of views) {
      if (view.element.closest("section")?.id === fragment.anchor) view.reveal?.();
    }
    recordStep("replaceState", location.href);
  }

  addEventListener("popstate", (event) => showFragment(event.state === null));
  showFragment(true);
  startNavigation();
  startTips();
}

startPage();
