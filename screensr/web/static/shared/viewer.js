// A picture on a canvas, at any zoom down to single pixels. Every page that shows a frame extends it.

import { clamp } from "./boxes.js";
import { penOf } from "./dom.js";

/** @import { Box, Point } from "./boxes.js" */
/** @typedef {{move: (point: Point) => void, end?: () => void}} Drag Points are in the picture's pixels. */

/** @type {Record<string, Point>} */
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Viewer {
  /** @type {ImageBitmap | null} */
  picture = null;
  /** Device pixels for each of the picture's, so that 1 shows true pixels on any screen. */
  zoom = 1;
  onPaint = () => {};
  #origin = [0, 0];
  #fitted = true;
  #spaceHeld = false;
  #scheduled = false;
  /** @type {{last: Point, drag: Drag | null} | null} With no drag, the pointer pans. */
  #press = null;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.onpointerdown = (event) => this.#pointerDown(event);
    canvas.onpointermove = (event) => this.#pointerMove(event);
    canvas.onpointerup = canvas.onpointercancel = () => this.#pointerUp();
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("keydown", (event) => {
      this.#spaceHeld ||= event.key === " ";
    });
    for (const type of ["keyup", "blur"])
      canvas.addEventListener(type, () => {
        this.#spaceHeld = false;
      });
    const wheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      this.zoomTo(this.zoom * Math.exp(-clamp(event.deltaY, -100, 100) / 400), this.#onCanvas(event));
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
  }

  /** @type {(pen: CanvasRenderingContext2D) => void} For subclasses: draw over the picture. */
  paintOver(_pen) {}

  /** @type {(point: Point, event: PointerEvent) => Drag | null} For subclasses. Null pans. */
  startDrag(_point, _event) {
    return null;
  }

  /** @type {(point: Point) => string} For subclasses: the pointer is here. Returns its cursor. */
  hover(_point) {
    return "grab";
  }

  /** The point of the canvas that stays put when keys zoom. */
  get anchor() {
    return [this.canvas.width / 2, this.canvas.height / 2];
  }

  /** How many of the picture's pixels a pointer may miss an edge by. */
  get reach() {
    return (6 * devicePixelRatio) / this.zoom;
  }

  /** @param {ImageBitmap | null} picture */
  show(picture) {
    const resized = picture?.width !== this.picture?.width || picture?.height !== this.picture?.height;
    this.picture = picture;
    if (resized) this.fit();
    this.draw();
  }

  cancelDrag() {
    this.#press = null;
  }

  fit() {
    if (!this.picture) return;
    const { width, height } = this.canvas;
    this.zoom = Math.min(width / this.picture.width, height / this.picture.height, 4);
    this.#origin = [(width - this.zoom * this.picture.width) / 2, (height - this.zoom * this.picture.height) / 2];
    this.#fitted = true;
    this.draw();
  }

  /** @type {(zoom: number, around?: Point) => void} */
  zoomTo(wanted, [x, y] = this.anchor) {
    const growth = clamp(wanted, 0.05, 64) / this.zoom;
    this.zoom *= growth;
    this.pan((x - this.#origin[0]) * (1 - growth), (y - this.#origin[1]) * (1 - growth));
  }

  /** @param {number} direction 1 or -1: to the next power of two. */
  zoomStep(direction) {
    const power = Math.log2(this.zoom) + direction * 0.01;
    this.zoomTo(2 ** (direction > 0 ? Math.ceil(power) : Math.floor(power)));
  }

  /** @type {(dx: number, dy: number) => void} In the canvas's pixels. */
  pan(dx, dy) {
    this.#origin = [this.#origin[0] + dx, this.#origin[1] + dy];
    this.#fitted = false;
    this.draw();
  }

  /** @param {Box} box Pans to it, unless all of it is in view. */
  reveal(box) {
    const [x, y, width, height] = this.rectangleOf(box);
    const outside = x < 0 || y < 0 || x + width > this.canvas.width || y + height > this.canvas.height;
    if (outside && !this.#fitted)
      this.pan(this.canvas.width / 2 - x - width / 2, this.canvas.height / 2 - y - height / 2);
  }

  draw() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => this.#paint());
  }

  /** @type {(box: Box) => [number, number, number, number]} Its x, y, width and height on the canvas. */
  rectangleOf(box) {
    const [left, top, right, bottom] = box.map(
      (edge, n) => Math.round(edge * this.zoom) + Math.round(this.#origin[n % 2]),
    );
    return [left, top, right - left, bottom - top];
  }

  /** The whole picture's place on the canvas. */
  get rectangle() {
    return this.rectangleOf([0, 0, this.picture?.width ?? 0, this.picture?.height ?? 0]);
  }

  /** @param {Point | Box} point On the canvas. */
  inPicture(point) {
    return point.map((at, n) => (at - this.#origin[n % 2]) / this.zoom);
  }

  /** @type {(box: Box, colour: string, thickness?: number) => void} Outside the box, so it hides no text. */
  outline(box, colour, thickness = 1) {
    const [x, y, width, height] = this.rectangleOf(box);
    const pen = penOf(this.canvas);
    const line = Math.round(thickness * devicePixelRatio);
    Object.assign(pen, { strokeStyle: colour, lineWidth: line });
    pen.strokeRect(x - line / 2, y - line / 2, width + line, height + line);
  }

  #paint() {
    this.#scheduled = false;
    const pen = penOf(this.canvas);
    pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
    if (this.picture) {
      Object.assign(pen, { imageSmoothingEnabled: this.zoom < 1, imageSmoothingQuality: "medium" });
      pen.drawImage(this.picture, ...this.rectangle);
      this.paintOver(pen);
    }
    this.onPaint();
  }

  #resize() {
    const { width, height } = this.canvas.getBoundingClientRect();
    if (!width || !height) return;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    if (this.#fitted) this.fit();
    this.#paint();
  }

  /** @param {MouseEvent} event */
  #onCanvas(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [(event.clientX - left) * devicePixelRatio, (event.clientY - top) * devicePixelRatio];
  }

  /** @param {PointerEvent} event */
  #pointerDown(event) {
    if (!this.picture) return;
    this.canvas.setPointerCapture(event.pointerId);
    const last = this.#onCanvas(event);
    const pans = event.button !== 0 || this.#spaceHeld;
    this.#press = { last, drag: pans ? null : this.startDrag(this.inPicture(last), event) };
  }

  /** @param {PointerEvent} event */
  #pointerMove(event) {
    const at = this.#onCanvas(event);
    if (!this.#press) {
      this.canvas.style.cursor = this.hover(this.inPicture(at));
      return;
    }
    if (this.#press.drag) this.#press.drag.move(this.inPicture(at));
    else this.pan(at[0] - this.#press.last[0], at[1] - this.#press.last[1]);
    this.#press.last = at;
    this.draw();
  }

  #pointerUp() {
    this.#press?.drag?.end?.();
    this.#press = null;
    this.draw();
  }
}
