// Two versions of one picture: `before` to the left of a divider, and `picture` to its right.

import { clamp } from "./boxes.js";
import { ARROWS, Viewer } from "./viewer.js";

/** @import { Point } from "./boxes.js" */
/** @import { Drag } from "./viewer.js" */

const HANDLE_RADIUS = 15;
const PAN_STEP = 80;

export class SplitViewer extends Viewer {
  /** @type {ImageBitmap | null} */
  before = null;
  /** @type {ImageBitmap | null} Transparent but for the tint. It may have any size. */
  doubt = null;
  doubtSide = "after";
  #slider;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLInputElement} slider From 0 to 100. It holds the divider's place, and moves it by keyboard.
   */
  constructor(canvas, slider) {
    super(canvas);
    this.#slider = slider;
    slider.addEventListener("input", () => this.draw());
    canvas.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event)) event.preventDefault();
    });
  }

  /** @type {(event: KeyboardEvent) => boolean} Returns whether the key meant something. */
  press({ key }) {
    if (key in ARROWS) this.pan(-PAN_STEP * ARROWS[key][0], -PAN_STEP * ARROWS[key][1]);
    else if (key === "+" || key === "=" || key === "-") this.zoomStep(key === "-" ? -1 : 1);
    else if (key === "1") this.zoomTo(1);
    else if (key === "0") this.fit();
    else return false;
    return true;
  }

  /** The part of the picture that is in view, on the canvas. The divider stays in it at any zoom. */
  get #visible() {
    const [x, y, width, height] = this.rectangle;
    const limits = [this.canvas.width, this.canvas.height];
    return [x, y, x + width, y + height].map((edge, n) => clamp(edge, 0, limits[n % 2]));
  }

  get #divider() {
    const [left, , right] = this.#visible;
    return Math.round(left + ((right - left) * this.#slider.valueAsNumber) / 100);
  }

  /** @param {Point} point */
  isOnDivider([x]) {
    return Math.abs(x - this.inPicture([this.#divider, 0])[0]) * this.zoom <= HANDLE_RADIUS * devicePixelRatio;
  }

  /** @type {(point: Point) => string} */
  hover(point) {
    return this.isOnDivider(point) ? "ew-resize" : "grab";
  }

  /** @type {(point: Point, event: PointerEvent) => Drag | null} */
  startDrag(point, _event) {
    if (!this.isOnDivider(point)) return null;
    return {
      move: ([x]) => {
        const [left, , right] = this.inPicture(this.#visible);
        this.#slider.valueAsNumber = clamp((100 * (x - left)) / (right - left || 1), 0, 100);
      },
    };
  }

  /** @param {CanvasRenderingContext2D} pen */
  paintOver(pen) {
    const divider = this.#divider;
    /** @type {(layer: ImageBitmap | null, side: string) => void} */
    const drawOn = (layer, side) => {
      if (!layer) return;
      pen.save();
      pen.beginPath();
      pen.rect(side === "before" ? 0 : divider, 0, side === "before" ? divider : this.canvas.width, this.canvas.height);
      pen.clip();
      pen.drawImage(layer, ...this.rectangle);
      pen.restore();
    };
    drawOn(this.before, "before");
    drawOn(this.doubt, this.doubtSide);

    const [, top, , bottom] = this.#visible;
    pen.save();
    Object.assign(pen, { fillStyle: "#fff", shadowColor: "#000a", shadowBlur: 4 * devicePixelRatio });
    pen.fillRect(divider - devicePixelRatio, top, 2 * devicePixelRatio, bottom - top);
    pen.translate(divider, (top + bottom) / 2);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.beginPath();
    pen.arc(0, 0, HANDLE_RADIUS, 0, 2 * Math.PI);
    pen.fill();
    Object.assign(pen, { strokeStyle: "#1b2027", shadowColor: "transparent", lineWidth: 1.8, lineCap: "round" });
    pen.stroke(new Path2D("M-4 -4 l-4 4 l4 4 M4 -4 l4 4 l-4 4"));
    pen.restore();
  }
}
