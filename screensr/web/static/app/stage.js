// The before-and-after viewer, with a box on it for cropping or for choosing text.

import { ALL_EDGES, area, cursorFor, edgesAt, holds, shifted, spanned, stretched } from "../shared/boxes.js";
import { SplitViewer } from "../shared/split-viewer.js";
import { ARROWS } from "../shared/viewer.js";

/** @import { Box, Point } from "../shared/boxes.js" */
/** @import { Drag } from "../shared/viewer.js" */

const SMALLEST_SIDE = 8;
const KEY_STEPS = 80;

/** Its own boxes and points are in the source's pixels. */
export class Stage extends SplitViewer {
  /** @type {Box} The part of the source that the picture shows. */
  area = [0, 0, 1, 1];
  /** @type {"crop" | "select" | null} */
  tool = null;
  /** @type {Box | null} The tool's. */
  box = null;
  /** @type {Box | null} */
  highlight = null;
  /** @type {(isFinal: boolean) => void} The tool's box has been dragged, or confirmed with Enter. */
  onBox = () => {};

  get #size() {
    return { width: this.area[2] - this.area[0], height: this.area[3] - this.area[1] };
  }

  /** @type {(box: Box, sign: number) => Box} */
  #offset(box, sign) {
    return box.map((edge, n) => edge + sign * this.area[n % 2]);
  }

  /** @param {Box} box */
  toPicture(box) {
    return stretched(this.#offset(box, -1), this.#size, this.picture ?? this.#size);
  }

  /** @param {Point} point In the picture's pixels. Returns it in the source's, from the area's corner. */
  #inArea(point) {
    return stretched(point, this.picture ?? this.#size, this.#size);
  }

  /** @param {Point} point */
  #edgesAt(point) {
    if (this.tool !== "crop" || !this.box) return null;
    const box = this.toPicture(this.box);
    return edgesAt(box, point, this.reach) ?? (holds(box, point) ? ALL_EDGES : null);
  }

  /** @param {Point} point */
  hover(point) {
    return this.tool ? cursorFor(this.#edgesAt(point)) : super.hover(point);
  }

  /** @type {(start: Point, event: PointerEvent) => Drag | null} */
  startDrag(start, event) {
    if (!this.tool) return super.startDrag(start, event);
    const [from, edges, earlier] = [this.#inArea(start), this.#edgesAt(start), this.box];
    return {
      move: (point) => {
        const to = this.#inArea(point);
        const by = to.map((at, axis) => Math.round(at - from[axis]));
        const box =
          edges && earlier ? shifted(this.#offset(earlier, -1), edges, by, this.#size) : spanned(from, to, this.#size);
        this.box = this.#offset(box, 1);
      },
      end: () => {
        if (this.box && area(this.box) < SMALLEST_SIDE ** 2) this.box = null;
        this.onBox(this.tool === "select");
      },
    };
  }

  /** @param {KeyboardEvent} event With a tool, arrows move its box, or with Shift resize it. */
  press(event) {
    if (this.tool && event.key === "Enter") this.onBox(true);
    else if (this.tool && (event.key === "Delete" || event.key === "Backspace")) this.box = null;
    else if (this.tool && event.key in ARROWS) {
      const { width, height } = this.#size;
      const middle = spanned([width / 4, height / 4], [(3 * width) / 4, (3 * height) / 4], this.#size);
      const by = ARROWS[event.key].map((way) => way * Math.ceil(width / KEY_STEPS));
      const edges = event.shiftKey ? [false, false, true, true] : ALL_EDGES;
      this.box = this.#offset(this.box ? shifted(this.#offset(this.box, -1), edges, by, this.#size) : middle, 1);
    } else return super.press(event);
    this.draw();
    return true;
  }

  /** @param {CanvasRenderingContext2D} pen */
  paintOver(pen) {
    if (!this.tool) super.paintOver(pen);
    if (this.highlight)
      this.outline(
        this.toPicture(this.highlight).map((edge, n) => edge + (n < 2 ? -2 : 2)),
        "#f59e0b",
        2,
      );
    if (!this.tool || !this.box) return;
    const box = this.toPicture(this.box);
    const shade = new Path2D();
    shade.rect(...this.rectangleOf(box));
    if (this.tool === "crop") shade.rect(...this.rectangle);
    pen.fillStyle = this.tool === "crop" ? "#0009" : "#2f81f733";
    pen.fill(shade, "evenodd");
    this.outline(box, "#2f81f7", 2);
    const [x, y, width, height] = this.rectangleOf(box);
    const grip = 5 * devicePixelRatio;
    pen.fillStyle = "#2f81f7";
    for (const across of this.tool === "crop" ? [x, x + width] : [])
      for (const down of [y, y + height]) pen.fillRect(across - grip, down - grip, 2 * grip, 2 * grip);
  }
}
