// The viewer with a frame's regions on it, and the pointer's gestures on them.

import { ALL_EDGES, area, cursorFor, edgesAt, holds, shifted, spanned } from "../shared/boxes.js";
import { Viewer } from "../shared/viewer.js";
import { kindOf } from "./regions.js";

/** @import { Box, Edges, Point, Size } from "../shared/boxes.js" */
/** @import { Drag } from "../shared/viewer.js" */
/** @import { Region } from "./regions.js" */
/**
 * @typedef {object} Gestures
 * @property {(ids: string[]) => void} select
 * @property {(id: string) => void} toggle
 * @property {(boxes: Map<string, Box>) => void} moved
 * @property {(box: Box) => void} drawn
 */

const COLOURS = { confirmed: "#14a44d", proposed: "#f59e0b", empty: "#ef4444", selected: "#2f81f7" };
const SMALLEST_DRAWN = 4;

export class RegionViewer extends Viewer {
  /** @type {Region[]} */
  regions = [];
  /** @type {Region[]} */
  selected = [];
  /** @type {Map<string, Box>} Where a drag has the selected regions. */
  #moving = new Map();
  /** @type {Box | null} */
  #drawing = null;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Gestures} gestures
   */
  constructor(canvas, gestures) {
    super(canvas);
    this.gestures = gestures;
  }

  get anchor() {
    const region = this.selected.at(-1);
    if (!region) return super.anchor;
    const [x, y, width, height] = this.rectangleOf(region.box);
    return [x + width / 2, y + height / 2];
  }

  cancelDrag() {
    super.cancelDrag();
    this.#moving = new Map();
    this.#drawing = null;
  }

  paintOver() {
    const selected = new Set(this.selected);
    for (const region of this.regions) if (!selected.has(region)) this.outline(region.box, COLOURS[kindOf(region)]);
    for (const { id, box } of selected) this.outline(this.#moving.get(id) ?? box, COLOURS.selected, 2);
    if (this.#drawing) this.outline(this.#drawing, COLOURS.selected);
  }

  /** @param {Point} point */
  hover(point) {
    return cursorFor(this.#hit(point)?.edges);
  }

  /** @type {(start: Point, event: PointerEvent) => Drag} */
  startDrag(start, event) {
    const size = /** @type {Size} */ (this.picture);
    const hit = event.altKey ? null : this.#hit(start);
    if (hit && event.shiftKey) {
      this.gestures.toggle(hit.region.id);
      return { move() {} };
    }
    if (!hit || !this.selected.includes(hit.region)) this.gestures.select(hit ? [hit.region.id] : []);
    return {
      move: (point) => {
        const by = point.map((at, axis) => at - start[axis]);
        if (!hit) this.#drawing = spanned(start, point, size);
        // A click that trembles is not a move.
        else if (this.#moving.size || Math.hypot(...by) * this.zoom >= 3)
          this.#moving = new Map(
            this.selected.map(({ id, box }) => [id, shifted(box, hit.edges, by.map(Math.round), size)]),
          );
      },
      end: () => {
        const [moved, box] = [this.#moving, this.#drawing];
        this.cancelDrag();
        if (moved.size) this.gestures.moved(moved);
        if (box && Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST_DRAWN) this.gestures.drawn(box);
      },
    };
  }

  /**
   * An edge of the one selected region, or else the smallest region under the pointer.
   * @type {(point: Point) => {region: Region, edges: Edges} | null}
   */
  #hit(point) {
    const edges = this.selected.length === 1 && edgesAt(this.selected[0].box, point, this.reach);
    if (edges) return { region: this.selected[0], edges };
    const [region] = this.regions.filter(({ box }) => holds(box, point)).sort((a, b) => area(a.box) - area(b.box));
    return region ? { region, edges: ALL_EDGES } : null;
  }
}
