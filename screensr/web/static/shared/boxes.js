/** @typedef {number[]} Box Left, top, right and bottom, in a picture's pixels. */
/** @typedef {number[]} Point Across and down. */
/** @typedef {{width: number, height: number}} Size */
/** @typedef {boolean[]} Edges Which of a box's four edges are meant. */

export const ALL_EDGES = [true, true, true, true];

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {Box} box */
export const area = ([left, top, right, bottom]) => Math.max(0, right - left) * Math.max(0, bottom - top);

/** @type {(a: Box, b: Box) => number} The area that they share. */
export const overlap = (a, b) => area([Math.max, Math.max, Math.min, Math.min].map((pick, n) => pick(a[n], b[n])));

/** @param {Box[]} boxes */
export const enclosing = (boxes) =>
  [Math.min, Math.min, Math.max, Math.max].map((pick, edge) => pick(...boxes.map((box) => box[edge])));

/** @type {(a: Box, b: Box) => boolean} */
export const onOneRow = (a, b) => Math.abs(a[1] + a[3] - b[1] - b[3]) < Math.min(a[3] - a[1], b[3] - b[1]);

/** @type {(box: Box, point: Point, margin?: number) => boolean} */
export const holds = (box, [x, y], margin = 0) =>
  x >= box[0] - margin && x <= box[2] + margin && y >= box[1] - margin && y <= box[3] + margin;

/** @type {(box: Box, from: Size, to: Size) => Box} The same part of a picture of another size. */
export const stretched = (box, from, to) =>
  box.map((edge, n) => edge * (n % 2 ? to.height / from.height : to.width / from.width));

/** @type {(a: Point, b: Point, size: Size) => Box} In whole pixels, and inside the picture. */
export function spanned(a, b, { width, height }) {
  const corners = enclosing([a, b].map((point) => [...point, ...point]));
  return corners.map((edge, n) => clamp(Math.round(edge), 0, n % 2 ? height : width));
}

/**
 * Moves the chosen edges, but keeps the box inside the picture and at least a pixel across.
 * @type {(box: Box, edges: Edges, by: Point, size: Size) => Box}
 */
export function shifted(box, edges, by, { width, height }) {
  const result = [...box];
  [width, height].forEach((limit, axis) => {
    const [low, high] = [box[axis], box[axis + 2]];
    const [movesLow, movesHigh] = [edges[axis], edges[axis + 2]];
    const step = clamp(by[axis], movesLow ? -low : low + 1 - high, movesHigh ? limit - high : high - low - 1);
    if (movesLow) result[axis] += step;
    if (movesHigh) result[axis + 2] += step;
  });
  return result;
}

/** @type {(box: Box, point: Point, reach: number) => Edges | null} Those within reach of the point. */
export function edgesAt(box, [x, y], reach) {
  const [across, down] = [box[2] - box[0], box[3] - box[1]].map((side) => Math.min(reach, side / 4));
  const edges = [x < box[0] + across, y < box[1] + down, x > box[2] - across, y > box[3] - down];
  return holds(box, [x, y], reach) && edges.includes(true) ? edges : null;
}

/** @param {Edges | null | undefined} edges Those that a drag would move. */
export function cursorFor(edges) {
  if (!edges) return "crosshair";
  const [left, top, right, bottom] = edges;
  return edges === ALL_EDGES ? "move" : `${top ? "n" : bottom ? "s" : ""}${left ? "w" : right ? "e" : ""}-resize`;
}
