// The canvas: a frame at any zoom, its regions, and the pointer's gestures on them.

import { ALL_EDGES, area, clamp, shifted } from "./boxes.js";

const COLOURS = { confirmed: "#14a44d", proposed: "#f59e0b", empty: "#ef4444", selected: "#2f81f7" };
const GRIP = 5;
const SMALLEST_DRAWN = 4;

export const kindOf = (region) => (!region.text.trim() ? "empty" : region.origin === "ocr" ? "proposed" : "confirmed");

export class Viewer {
  picture = null;
  regions = [];
  selection = [];
  panning = false;
  // The zoom is in device pixels for each of the clip's, so that 1 shows true pixels on any screen.
  #view = { zoom: 1, x: 0, y: 0 };
  #fitted = true;
  #drag = null;
  #scheduled = false;

  constructor(canvas, handlers) {
    this.canvas = canvas;
    this.handlers = handlers;
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = () => this.#release();
    canvas.onpointercancel = () => (this.#drag = null);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      this.zoomTo(this.#view.zoom * Math.exp(-clamp(event.deltaY, -100, 100) / 400), this.#device(event));
    }, { passive: false });
  }

  get zoom() {
    return this.#view.zoom;
  }

  get centre() {
    return this.#inPicture([this.canvas.width / 2, this.canvas.height / 2]);
  }

  show(picture) {
    const resized = picture?.width !== this.picture?.width || picture?.height !== this.picture?.height;
    this.picture = picture;
    this.#drag = null;
    if (resized) this.fit();
    this.draw();
  }

  fit() {
    if (!this.picture) return;
    const { width, height } = this.canvas;
    const zoom = Math.min(width / this.picture.width, height / this.picture.height, 4);
    this.#view = { zoom, x: (width - zoom * this.picture.width) / 2, y: (height - zoom * this.picture.height) / 2 };
    this.#fitted = true;
    this.draw();
  }

  zoomTo(wanted, [x, y] = this.#focus()) {
    const zoom = clamp(wanted, 0.05, 64);
    const growth = zoom / this.#view.zoom;
    this.#view.zoom = zoom;
    this.pan((x - this.#view.x) * (1 - growth), (y - this.#view.y) * (1 - growth));
  }

  pan(dx, dy) {
    this.#view.x += dx;
    this.#view.y += dy;
    this.#fitted = false;
    this.draw();
  }

  reveal(box) {
    const [x, y, width, height] = this.#onScreen(box);
    const outside = x < 0 || y < 0 || x + width > this.canvas.width || y + height > this.canvas.height;
    if (outside && !this.#fitted) this.pan(this.canvas.width / 2 - x - width / 2, this.canvas.height / 2 - y - height / 2);
  }

  draw() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    requestAnimationFrame(() => {
      this.#scheduled = false;
      this.#paint();
      this.handlers.painted();
    });
  }

  #paint() {
    const pen = this.canvas.getContext("2d");
    pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
    if (!this.picture) return;
    pen.imageSmoothingEnabled = this.#view.zoom < 1;
    pen.drawImage(this.picture, ...this.#onScreen([0, 0, this.picture.width, this.picture.height]));
    const outline = (box, colour, thickness) => {
      const [x, y, width, height] = this.#onScreen(box);
      const t = Math.round(thickness * devicePixelRatio);
      pen.fillStyle = colour;
      pen.fillRect(x - t, y - t, width + 2 * t, t);
      pen.fillRect(x - t, y + height, width + 2 * t, t);
      pen.fillRect(x - t, y, t, height);
      pen.fillRect(x + width, y, t, height);
    };
    const selected = new Set(this.selection);
    this.regions.forEach((region, n) => selected.has(n) || outline(region.box, COLOURS[kindOf(region)], 1));
    for (const n of selected) outline(this.#drag?.boxes?.get(n) ?? this.regions[n].box, COLOURS.selected, 2);
    if (this.#drag?.drawn) outline(this.#drag.drawn, COLOURS.selected, 1);
  }

  #resize() {
    const { width, height } = this.canvas.getBoundingClientRect();
    if (!width) return;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    if (this.#fitted) this.fit();
    this.draw();
  }

  #focus() {
    const region = this.regions[this.selection.at(-1)];
    const [x, y, width, height] = region ? this.#onScreen(region.box) : [0, 0, this.canvas.width, this.canvas.height];
    return [x + width / 2, y + height / 2];
  }

  #onScreen(box) {
    const { zoom, x, y } = this.#view;
    const [left, top, right, bottom] = box.map((edge, n) => Math.round(edge * zoom) + Math.round(n % 2 ? y : x));
    return [left, top, right - left, bottom - top];
  }

  #device(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return [(event.clientX - left) * devicePixelRatio, (event.clientY - top) * devicePixelRatio];
  }

  #inPicture([x, y]) {
    return [(x - this.#view.x) / this.#view.zoom, (y - this.#view.y) / this.#view.zoom];
  }

  // An edge of the one selected region, or else the smallest region under the pointer.
  #hit([x, y]) {
    const within = (box, margin) => x >= box[0] - margin && x <= box[2] + margin && y >= box[1] - margin && y <= box[3] + margin;
    const reach = (GRIP * devicePixelRatio) / this.#view.zoom;
    const box = this.selection.length === 1 && this.regions[this.selection[0]].box;
    if (box && within(box, reach)) {
      const [across, down] = [box[2] - box[0], box[3] - box[1]].map((side) => Math.min(reach, side / 4));
      const edges = [x < box[0] + across, y < box[1] + down, x > box[2] - across, y > box[3] - down];
      if (edges.some(Boolean)) return { index: this.selection[0], edges };
    }
    const under = [...this.regions.keys()].filter((n) => within(this.regions[n].box, 0));
    const [index] = under.sort((a, b) => area(this.regions[a].box) - area(this.regions[b].box));
    return index === undefined ? null : { index, edges: ALL_EDGES };
  }

  #press(event) {
    if (!this.picture) return;
    this.canvas.setPointerCapture(event.pointerId);
    const start = this.#inPicture(this.#device(event));
    const hit = event.altKey ? null : this.#hit(start);
    if (event.button !== 0 || this.panning) this.#drag = { pan: true };
    else if (hit && event.shiftKey) this.handlers.toggle(hit.index);
    else {
      if (!hit || !this.selection.includes(hit.index)) this.handlers.select(hit ? [hit.index] : []);
      this.#drag = { start, edges: hit?.edges };
    }
    if (this.#drag) this.#drag.last = this.#device(event);
  }

  #move(event) {
    const device = this.#device(event);
    const [x, y] = this.#inPicture(device);
    const drag = this.#drag;
    if (!drag) return void (this.canvas.style.cursor = cursorFor(this.#hit([x, y])?.edges));
    if (drag.pan) {
      this.pan(device[0] - drag.last[0], device[1] - drag.last[1]);
      drag.last = device;
    } else if (drag.edges) {
      // A click that trembles is not a move.
      if (!drag.boxes && Math.hypot(device[0] - drag.last[0], device[1] - drag.last[1]) < 3) return;
      const [dx, dy] = [Math.round(x - drag.start[0]), Math.round(y - drag.start[1])];
      drag.boxes = new Map(this.selection.map((n) => [n, shifted(this.regions[n].box, drag.edges, dx, dy, this.picture)]));
    } else {
      const [xs, ys] = [[x, this.picture.width], [y, this.picture.height]].map(([end, limit], axis) =>
        [drag.start[axis], end].map((at) => clamp(Math.round(at), 0, limit)).sort((a, b) => a - b));
      drag.drawn = [xs[0], ys[0], xs[1], ys[1]];
    }
    this.draw();
  }

  #release() {
    const { boxes, drawn } = this.#drag ?? {};
    this.#drag = null;
    if (boxes) this.handlers.moved(boxes);
    if (drawn && Math.min(drawn[2] - drawn[0], drawn[3] - drawn[1]) >= SMALLEST_DRAWN) this.handlers.drawn(drawn);
    this.draw();
  }
}

function cursorFor(edges) {
  if (!edges) return "crosshair";
  const [left, top, right, bottom] = edges;
  return edges === ALL_EDGES ? "move" : `${top ? "n" : bottom ? "s" : ""}${left ? "w" : right ? "e" : ""}-resize`;
}
