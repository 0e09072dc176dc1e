// The map of a large fleet. Thousands of elements would slow the whole page, so it is one drawing,
// and one link that moves to the tile under the pointer or the arrow keys.

const MAP_WIDTH = 600;
const MAP_AREA = MAP_WIDTH * 340;
const PATCH_GAP = 3;
const PATCH_LABEL_HEIGHT = 20;
const ODD_TILE_SIDE = 9;

/** @typedef {{node: FleetNode, x: number, y: number}} MapPoint the middle of a tile */

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function svgElement(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * Racks flow like words, too many for their names; a larger group has lines and a name of its own.
 * @param {Patch[]} patches
 * @param {number} pitch
 */
function layOutPatches(patches, pitch) {
  /** @type {MapPoint[]} */
  const points = [];
  const labels = [];
  let [left, top, bottom] = [0, 0, -PATCH_GAP];
  for (const { name, nodes, isRack } of patches) {
    const across = isRack ? RACK_TILES_ACROSS : Math.floor(MAP_WIDTH / pitch);
    if (!left || left + across * pitch > MAP_WIDTH) [left, top] = [0, bottom + PATCH_GAP];
    if (name && !isRack) {
      top += PATCH_LABEL_HEIGHT;
      labels.push(svgElement("text", { y: top - PATCH_LABEL_HEIGHT / 4 }, name));
    }
    nodes.forEach((node, at) => {
      const [column, row] = [at % across, Math.floor(at / across)];
      points.push({ node, x: left + (column + 0.5) * pitch, y: top + (row + 0.5) * pitch });
    });
    left += across * pitch + PATCH_GAP;
    bottom = Math.max(bottom, top + Math.ceil(nodes.length / across) * pitch);
  }
  return { points, labels, height: bottom };
}

/**
 * @param {MapPoint[]} points all of one status
 * @param {number} side
 */
function tilePath(points, side) {
  const { mark } = points[0].node;
  const half = side / 2;
  const shapes = points.map(({ x, y }) =>
    mark === STATUS_WARN
      ? `M${x - half} ${y}a1 1 0 0 0 ${side} 0a1 1 0 0 0 ${-side} 0`
      : `M${x - half} ${y - half}h${side}v${side}h${-side}z`,
  );
  return svgElement("path", { class: STATUSES[mark], d: shapes.join("") });
}

/**
 * @param {Patch[]} patches
 * @param {number} count of their nodes
 */
function createDenseMap(patches, count) {
  const pitch = Math.min(10, Math.max(4, Math.round(Math.sqrt(MAP_AREA / count))));
  const { points, labels, height } = layOutPatches(patches, pitch);
  const byMark = [...groupBy(points, ({ node }) => node.mark)].sort(([a], [b]) => a - b);
  // The few that need something are drawn larger, unless they are many.
  const sides = new Map(
    byMark.map(([mark, some]) => {
      const stands = mark > STATUS_OK && some.length < count / 50;
      return [mark, stands ? Math.max(ODD_TILE_SIDE, pitch) : pitch - 1];
    }),
  );
  const paths = byMark.map(([mark, some]) => tilePath(some, sides.get(mark) ?? 0));
  const drawing = svgElement("svg", { viewBox: `0 0 ${MAP_WIDTH} ${height}` }, ...labels, ...paths);
  const link = sheetLink("node", "");
  const element = el("div", { class: "dense" }, drawing, link);
  const nodes = points.map(({ node }) => node);
  let current = 0;

  /** @param {number} at */
  function moveTo(at) {
    const { node, x, y } = points[(current = at)];
    dressTile(link, node);
    link.style.left = `${(100 * x) / MAP_WIDTH}%`;
    link.style.top = `${(100 * y) / height}%`;
  }

  /** @param {MouseEvent} event a tile that is drawn over others is also found before them */
  function follow(event) {
    const box = drawing.getBoundingClientRect();
    const scale = MAP_WIDTH / box.width;
    const [atX, atY] = [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
    let found = -1;
    points.forEach(({ node, x, y }, at) => {
      const reach = ((sides.get(node.mark) ?? 0) + 1) / 2;
      const isUnder = Math.abs(x - atX) <= reach && Math.abs(y - atY) <= reach;
      if (isUnder && node.mark > (nodes[found]?.mark ?? 0)) found = at;
    });
    if (found < 0) return;
    event.stopPropagation();
    moveTo(found);
    if (event.type === "click") link.click();
    else showTileTip(link);
  }

  drawing.addEventListener("pointermove", follow);
  drawing.addEventListener("click", follow);
  link.addEventListener("keydown", (event) => {
    const next = tileForKey(nodes, current, event);
    if (next < 0) return;
    moveTo(next);
    showTileTip(link);
  });
  moveTo(points.indexOf(byMark[byMark.length - 1][1][0]));
  return element;
}
