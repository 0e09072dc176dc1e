// One tooltip, for the point of a picture or the tile of the map under the pointer or the focus.

const TIP_GAP_PIXELS = 8;
const tip = el("div", { class: "tip", role: "status", hidden: true });
const tipCursor = el("div", { class: "tip-cursor", hidden: true });

/**
 * @param {Element} target
 * @param {string} text
 * @param {number} [share] how far along the target its point is, if it has points
 */
function showTip(target, text, share) {
  const { left, top, width, height } = target.getBoundingClientRect();
  const x = left + width * (share ?? 0.5);
  (target.closest("dialog") ?? document.body).append(tip, tipCursor); // above a modal one
  tip.textContent = text;
  tip.hidden = false;
  const furthest = document.documentElement.clientWidth - tip.offsetWidth - TIP_GAP_PIXELS;
  tip.style.left = `${Math.max(TIP_GAP_PIXELS, Math.min(furthest, x - tip.offsetWidth / 2))}px`;
  tip.style.top = `${Math.max(0, top - tip.offsetHeight - TIP_GAP_PIXELS)}px`;
  tipCursor.hidden = share === undefined;
  Object.assign(tipCursor.style, { left: `${x}px`, top: `${top}px`, height: `${height}px` });
}

function hideTip() {
  tip.hidden = tipCursor.hidden = true;
}

/** @param {EventTarget | null} target if it is no tile, the tip goes */
function showTileTip(target) {
  const tile = target instanceof HTMLElement && target.matches(".tile") && target;
  const node = tile && fleet.get(tile.dataset.node ?? "");
  if (node) showTip(tile, [nodeSummary(node), node.group].filter(Boolean).join("\n"));
  else hideTip();
}

/** @param {string} time "2026-01-30T10:00:00Z", or any other name for a point */
function timeLabel(time) {
  return time.replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d):\d\dZ$/, "$1 $2 UTC");
}

/** @param {Element} picture what each of its points says, after its time if it has one */
function readPoints(picture) {
  const cell = picture.closest("td");
  const head = cell?.closest("table")?.rows[0].cells[cell.cellIndex];
  const axis = picture.matches("[data-times]") ? picture : head?.querySelector("[data-times]");
  const times = axis?.getAttribute("data-times")?.split(",") ?? [];
  const points =
    picture.getAttribute("data-points")?.split("|") ??
    Array.from(picture.getAttribute("data-signs") ?? "", (sign) => {
      return STATUS_WORDS[STRIP_SIGNS.indexOf(sign)] || "not in this run";
    });
  return points.map((point, at) => (times[at] ? `${timeLabel(times[at])}: ${point}` : point));
}

function startTips() {
  let current = 0;

  /**
   * @param {Event} event
   * @param {(count: number, box: DOMRect) => number} choose
   */
  function showPoint({ target }, choose) {
    const picture = target instanceof Element && target.closest("[data-points], [data-signs]");
    if (!picture) return false;
    const points = readPoints(picture);
    const wanted = choose(points.length, picture.getBoundingClientRect());
    current = Math.max(0, Math.min(points.length - 1, wanted));
    showTip(picture, points[current], (current + 0.5) / points.length);
    return true;
  }

  /** @param {PointerEvent} event */
  function onPointer(event) {
    const under = (/** @type {number} */ count, /** @type {DOMRect} */ box) =>
      Math.floor((count * (event.clientX - box.left)) / box.width);
    if (!showPoint(event, under)) showTileTip(event.target);
  }

  addEventListener("pointermove", onPointer);
  addEventListener("pointerdown", onPointer);
  addEventListener("focusin", (event) => {
    const byKey = event.target instanceof Element && event.target.matches(":focus-visible");
    if (byKey && !showPoint(event, (count) => count - 1)) showTileTip(event.target);
  });
  addEventListener("focusout", hideTip);
  addEventListener("wheel", hideTip, { passive: true });
  addEventListener("touchmove", hideTip, { passive: true });
  addEventListener("keydown", (event) => {
    const steps = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity };
    const step = steps[/** @type {keyof steps} */ (event.key)];
    if (event.key === "Escape") hideTip();
    if (step !== undefined && !event.altKey && showPoint(event, () => step)) event.preventDefault();
  });
}
