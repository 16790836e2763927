// The page that `screensr compare` writes. The pictures are in the page itself.

import { holds } from "../shared/boxes.js";
import { byId, element, penOf, typed } from "../shared/dom.js";
import { SplitViewer } from "../shared/split-viewer.js";

/** @type {{pictures: string[], doubt: string | null, marks: {box: number[], text: string}[]}[]} */
const frames = JSON.parse(byId("frames").textContent);
const [frame, magnification] = [typed("frame", HTMLSelectElement), typed("magnifier", HTMLSelectElement)];
const [showDoubt, showMarks] = [typed("show-doubt", HTMLInputElement), typed("show-marks", HTMLInputElement)];
const lens = typed("lens", HTMLCanvasElement);
const viewer = new SplitViewer(typed("canvas", HTMLCanvasElement), typed("split", HTMLInputElement));
viewer.doubtSide = showDoubt.value;

/** @param {string | null} url */
async function decoded(url) {
  if (!url) return null;
  const image = element("img", { src: url });
  await image.decode();
  return createImageBitmap(image);
}

/** Everything follows the controls, whatever the browser has restored in them. */
async function show() {
  const chosen = `${frame.selectedIndex} ${showDoubt.checked}`;
  const { pictures, doubt, marks } = frames[frame.selectedIndex];
  byId("marks").hidden = !showMarks.checked;
  byId("marks").replaceChildren(...marks.map(({ text }) => element("div", { title: text })));
  const [before, after, tint] = await Promise.all([...pictures, showDoubt.checked ? doubt : null].map(decoded));
  if (chosen !== `${frame.selectedIndex} ${showDoubt.checked}`) return;
  Object.assign(viewer, { before, doubt: tint }).show(after);
}

viewer.onPaint = () => {
  if (!viewer.picture) return;
  for (const [n, mark] of byId("marks").querySelectorAll("div").entries()) {
    const place = viewer.rectangleOf(frames[frame.selectedIndex].marks[n].box);
    const [left, top, width, height] = place.map((pixels) => `${pixels / devicePixelRatio}px`);
    Object.assign(mark.style, { left, top, width, height });
  }
  viewer.canvas.dataset.frame = frame.value;
};

/** @param {PointerEvent} event Shows both pictures around the pointer, one above the other. */
function magnify(event) {
  const { before, picture } = viewer;
  const zoom = Number(magnification.value);
  const [x, y] = viewer.inPicture([event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio]);
  const isInside = picture && holds([0, 0, picture.width, picture.height], [x, y]);
  lens.hidden = event.buttons > 0 || !isInside || !zoom || zoom < viewer.zoom / devicePixelRatio;
  if (lens.hidden || !before || !picture) return;
  const pen = penOf(lens);
  const [width, height] = [lens.width / zoom, (lens.height - 2) / 2 / zoom];
  const [left, top] = [Math.round(x - width / 2), Math.round(y - height / 2)];
  pen.clearRect(0, 0, lens.width, lens.height);
  pen.imageSmoothingEnabled = false;
  for (const [row, layer] of [before, picture].entries())
    pen.drawImage(layer, left, top, width, height, 0, row * (lens.height / 2 + 1), lens.width, height * zoom);
  /** @type {(at: number, extent: number, room: number) => string} */
  const beside = (at, extent, room) => `${Math.max(0, at + extent + 32 > room ? at - extent - 24 : at + 24)}px`;
  lens.style.left = beside(event.clientX, lens.width, innerWidth);
  lens.style.top = beside(event.clientY, lens.height, innerHeight);
}

viewer.canvas.addEventListener("pointermove", magnify);
viewer.canvas.onpointerleave = () => Object.assign(lens, { hidden: true });
frame.onchange = showDoubt.onchange = showMarks.onchange = show;
addEventListener("pageshow", () => setTimeout(show));
