// Boxes are [left, top, right, bottom] in the clip's pixels.

export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

export const area = ([left, top, right, bottom]) => Math.max(0, right - left) * Math.max(0, bottom - top);

export const overlap = (a, b) => area([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);

export const enclosing = (boxes) => [Math.min, Math.min, Math.max, Math.max].map((pick, edge) => pick(...boxes.map((box) => box[edge])));

export const onOneRow = (a, b) => Math.abs(a[1] + a[3] - b[1] - b[3]) < Math.min(a[3] - a[1], b[3] - b[1]);

// Move the chosen edges, but keep the box inside the picture and at least a pixel across.
export function shifted(box, edges, dx, dy, { width, height }) {
  const result = [...box];
  [[dx, width], [dy, height]].forEach(([delta, limit], axis) => {
    const [low, high] = [box[axis], box[axis + 2]];
    const [movesLow, movesHigh] = [edges[axis], edges[axis + 2]];
    const step = clamp(delta, movesLow ? -low : low + 1 - high, movesHigh ? limit - high : high - low - 1);
    if (movesLow) result[axis] += step;
    if (movesHigh) result[axis + 2] += step;
  });
  return result;
}

export const ALL_EDGES = [true, true, true, true];
