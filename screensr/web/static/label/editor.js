// What a person can do to the regions of the frame on show.

import { ask } from "../shared/api.js";
import { ALL_EDGES, area, clamp, enclosing, onOneRow, overlap, shifted } from "../shared/boxes.js";
import { confirmed, equal, newRegion, put, withText } from "./regions.js";

/** @import { Box, Point } from "../shared/boxes.js" */
/** @import { Page } from "./page.js" */
/** @import { Region } from "./regions.js" */

const NEW_BOX = [120, 24];

/** @type {(box: Box, regions: Region[]) => boolean} */
const clashes = (box, regions) =>
  regions.some((other) => 2 * overlap(box, other.box) > Math.min(area(box), area(other.box)));

export class Editor {
  /** @type {string[]} Ids, the latest last. */
  selection = [];
  /** @type {number | null} The annotated frame last looked at. */
  lastAnnotated = null;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  get regions() {
    return this.page.annotations.regions(this.page.playhead.clip, this.page.playhead.frame);
  }

  get selected() {
    const byId = new Map(this.regions.map((region) => [region.id, region]));
    return this.selection.flatMap((id) => byId.get(id) ?? []);
  }

  /** The place in the list of the region selected last, or -1. */
  get position() {
    return this.regions.findIndex((region) => region.id === this.selection.at(-1));
  }

  /** @param {string[]} selection */
  select(selection) {
    this.selection = selection;
    this.page.render();
    const last = this.selected.at(-1);
    if (last) this.page.viewer.reveal(last.box);
  }

  /** @param {string} id */
  toggle(id) {
    this.select(this.selection.includes(id) ? this.selection.filter((other) => other !== id) : [...this.selection, id]);
  }

  /** @type {(direction: number, extend?: boolean) => void} */
  step(direction, extend = false) {
    const { regions, position } = this;
    const next = regions.at((position < 0 ? Math.min(direction, 0) : position + direction) % regions.length);
    if (next) this.select(extend ? [...new Set([...this.selection, next.id])] : [next.id]);
  }

  /** @type {(regions: Region[], selection?: string[], gesture?: unknown) => void} */
  #commit(regions, selection = this.selection, gesture = null) {
    this.selection = selection;
    this.page.history.change(this.page.playhead.clip, this.page.playhead.frame, regions, gesture);
  }

  /** @type {(change: (region: Region) => Region, gesture?: string) => void} Changes the selected ones. */
  update(change, gesture) {
    const selected = new Set(this.selection);
    const regions = this.regions.map((region) => (selected.has(region.id) ? change(region) : region));
    this.#commit(regions, this.selection, gesture && `${gesture} ${this.selection}`);
  }

  /** @type {(region: Region, text: string) => void} Brings the region back if it was removed elsewhere. */
  type(region, text) {
    this.#commit(put(this.regions, withText(region, text)), [region.id], `typing ${region.id}`);
  }

  /**
   * For slow requests: the answer goes to the frame that it was asked for, as that frame is by then.
   * @type {(action: string, body: unknown, change: (answer: any, regions: Region[]) => Region[], gesture?: unknown) => Promise<void>}
   */
  async #afterAsking(action, body, change, gesture) {
    const { clip, frame, path } = this.page.playhead;
    const answer = await ask(`${path}/${action}`, body);
    this.page.history.change(clip, frame, change(answer, this.page.annotations.regions(clip, frame)), gesture);
  }

  /** @type {(by: Point, resize: boolean) => void} */
  nudge(by, resize) {
    const { picture } = this.page.viewer;
    const edges = resize ? [false, false, true, true] : ALL_EDGES;
    if (picture) this.update((region) => ({ ...region, box: shifted(region.box, edges, by, picture) }), "nudge");
  }

  confirm() {
    const empty = this.selected.find((region) => !region.text.trim());
    if (empty) {
      this.select([empty.id]);
      this.page.editText();
      return this.page.say("Type its text first.");
    }
    this.update(confirmed);
    const { regions, position } = this;
    const next = [...regions.slice(position + 1), ...regions].find((region) => region.origin === "ocr");
    this.page.viewer.canvas.focus();
    this.select(next ? [next.id] : []);
    if (!next && regions.length) this.page.say("Every region of this frame is confirmed.");
  }

  remove() {
    const next = this.selected.length === 1 ? this.regions[this.position + 1] : null;
    const removed = new Set(this.selection);
    this.#commit(
      this.regions.filter(({ id }) => !removed.has(id)),
      next ? [next.id] : [],
    );
  }

  /** @param {Box} box */
  add(box) {
    const region = newRegion({ box, text: "" });
    this.#commit([...this.regions, region], [region.id], region);
    return this.read(region);
  }

  addAtCentre() {
    const { viewer } = this.page;
    if (!viewer.picture) return this.page.say("There is no picture to draw on.");
    const centre = viewer.inPicture([viewer.canvas.width / 2, viewer.canvas.height / 2]);
    const limits = [viewer.picture.width, viewer.picture.height];
    const size = limits.map((limit, axis) => Math.min(NEW_BOX[axis], limit));
    const [x, y] = size.map((side, axis) => clamp(Math.round(centre[axis] - side / 2), 0, limits[axis] - side));
    return this.add([x, y, x + size[0], y + size[1]]);
  }

  /** @param {unknown} [gesture] A region that is edited in the meantime keeps the person's text. */
  read(gesture) {
    const asked = this.selected;
    /** @type {(texts: string[], regions: Region[]) => Region[]} */
    const change = (texts, regions) =>
      regions.map((region) => {
        const text = texts[asked.findIndex((other) => other.id === region.id && equal(other, region))];
        if (text === "") this.page.say("OCR cannot read this region. Press E to type its text.");
        const isBeingTyped = this.page.textPanel.typingIn?.id === region.id;
        return !text || text === region.text || isBeingTyped ? region : { ...region, text, origin: "ocr" };
      });
    return this.#afterAsking("read", asked, change, gesture);
  }

  propose() {
    const { path } = this.page.playhead;
    this.page.say("Reading the frame…");
    return this.#afterAsking("propose", this.regions, (/** @type {Region[]} */ found, regions) => {
      const fresh = found.filter(({ box }) => !clashes(box, regions)).map(newRegion);
      this.page.say(`${fresh.length} regions proposed. Enter confirms each and moves on.`);
      if (path === this.page.playhead.path && fresh.length && !this.selection.length) this.selection = [fresh[0].id];
      return [...regions, ...fresh];
    });
  }

  split() {
    const [region, ...others] = this.selected;
    if (!region || others.length) return this.page.say("Select one region to split.");
    return this.#afterAsking("split", region, (/** @type {Region[]} */ parts, regions) => {
      if (!parts.length) this.page.say("There is nowhere to split it.");
      const pieces = parts
        .map((part) => ({ ...region, ...part, origin: "ocr" }))
        .map((piece, n) => (n ? newRegion(piece) : piece));
      return regions.flatMap((other) =>
        other.id === region.id && equal(other, region) && parts.length ? pieces : other,
      );
    });
  }

  merge() {
    if (this.selected.length < 2) this.step(1, true);
    const parts = this.selected.sort((a, b) => (onOneRow(a.box, b.box) ? a.box[0] - b.box[0] : a.box[1] - b.box[1]));
    if (parts.length < 2) return;
    const gaps = parts.map((part, n) => (!n ? "" : onOneRow(parts[n - 1].box, part.box) ? " " : "\n"));
    const merged = {
      ...parts[0],
      box: enclosing(parts.map((part) => part.box)),
      text: parts.map((part, n) => gaps[n] + part.text).join(""),
      origin: parts.some((part) => part.origin === "ocr") ? "ocr" : "person",
    };
    const kept = this.regions.filter((region) => region.id === merged.id || !parts.includes(region));
    this.#commit(put(kept, merged), [merged.id]);
  }

  /** From the annotated frame last looked at, or else the nearest. */
  carry() {
    const { annotations, playhead } = this.page;
    const others = annotations.annotatedFrames(playhead.clip).filter((other) => other !== playhead.frame);
    others.sort((a, b) => Math.abs(a - playhead.frame) - Math.abs(b - playhead.frame));
    const from = others.find((other) => other === this.lastAnnotated) ?? others.at(0);
    if (from === undefined) return this.page.say("No other frame of this clip has regions to carry here.");
    const offered = annotations.regions(playhead.clip, from);
    return this.#afterAsking(`unchanged-since/${from}`, offered, (unchanged, regions) => {
      const carried = offered.filter((region, n) => unchanged[n] && !clashes(region.box, regions));
      this.page.say(`Carried ${carried.length} of ${offered.length} regions from frame ${from}.`);
      return [...regions, ...carried.map(newRegion)];
    });
  }
}
