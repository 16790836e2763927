// What a person can do to the regions of the frame on show.

import { ask } from "../shared/api.js";
import { ALL_EDGES, area, clamp, enclosing, onOneRow, overlap, shifted } from "../shared/boxes.js";

const NEW_BOX = [120, 24];

// Typing does not confirm a proposal, but it makes rendered text a person's.
export const withText = (region, text) => ({ ...region, text, origin: region.origin === "ocr" ? "ocr" : "person" });
export const confirmed = (region) => (region.origin === "ocr" && region.text.trim() ? { ...region, origin: "person" } : region);

const clashes = (box, regions) => regions.some((other) => 2 * overlap(box, other.box) > Math.min(area(box), area(other.box)));

export class Editor {
  selection = [];
  lastAnnotated = null;

  constructor(annotations, playhead, viewer, page) {
    Object.assign(this, { annotations, playhead, viewer, page });
  }

  get regions() {
    return this.annotations.regions(this.playhead.clip, this.playhead.frame);
  }

  get selected() {
    return this.selection.map((n) => this.regions[n]);
  }

  select(selection) {
    this.selection = selection;
    this.page.render();
    if (selection.length) this.viewer.reveal(this.selected.at(-1).box);
  }

  toggle(index) {
    this.select(this.selection.includes(index) ? this.selection.filter((n) => n !== index) : [...this.selection, index]);
  }

  step(direction, extend = false) {
    const count = this.regions.length;
    if (!count) return;
    const next = ((this.selection.at(-1) ?? (direction > 0 ? -1 : 0)) + direction + count) % count;
    this.select(extend ? [...new Set([...this.selection, next])] : [next]);
  }

  #commit(regions, selection = this.selection, gesture = null) {
    this.selection = selection;
    this.annotations.change(this.playhead.clip, this.playhead.frame, regions, gesture);
    this.page.render();
  }

  update(change, gesture = null) {
    const selected = new Set(this.selection);
    const regions = this.regions.map((region, n) => (selected.has(n) ? change(region, n) : region));
    this.#commit(regions, this.selection, gesture && `${gesture} ${this.selection}`);
  }

  // For slow requests: the answer goes to the frame that it was asked for, as that frame is by then.
  async #afterAsking(action, body, change, gesture = null) {
    const { clip, frame, path } = this.playhead;
    const answer = await ask(`${path}/${action}`, body);
    this.annotations.change(clip, frame, change(answer, this.annotations.regions(clip, frame), frame), gesture);
  }

  nudge(dx, dy, resize) {
    const edges = resize ? [false, false, true, true] : ALL_EDGES;
    this.update((region) => ({ ...region, box: shifted(region.box, edges, dx, dy, this.viewer.picture) }), "nudge");
  }

  confirm() {
    if (this.selected.some((region) => !region.text.trim())) return this.page.say("Type its text first.");
    this.update(confirmed);
    const waiting = [...this.regions.keys()].filter((n) => this.regions[n].origin === "ocr");
    const next = waiting.find((n) => n > (this.selection.at(-1) ?? -1)) ?? waiting[0];
    this.select(next === undefined ? [] : [next]);
    if (next === undefined && this.regions.length) this.page.say("Every region of this frame is confirmed.");
  }

  remove() {
    const kept = this.regions.filter((_, n) => !this.selection.includes(n));
    const next = this.selection.length === 1 && this.selection[0] < kept.length ? this.selection : [];
    this.#commit(kept, next);
  }

  add(box) {
    const region = { frame: this.playhead.frame, box, text: "", origin: "ocr" };
    const gesture = Symbol();
    this.#commit([...this.regions, region], [this.regions.length], gesture);
    return this.read(gesture);
  }

  addAtCentre() {
    const { picture, centre } = this.viewer;
    const size = [Math.min(NEW_BOX[0], picture.width), Math.min(NEW_BOX[1], picture.height)];
    const [x, y] = [picture.width, picture.height].map((limit, axis) => clamp(Math.round(centre[axis] - size[axis] / 2), 0, limit - size[axis]));
    return this.add([x, y, x + size[0], y + size[1]]);
  }

  // A region that was edited in the meantime is another object, and keeps the person's text.
  read(gesture = null) {
    const asked = this.selected;
    return this.#afterAsking("read", asked, (texts, regions) => regions.map((region) => {
      const text = texts[asked.indexOf(region)];
      if (text === "") this.page.say("OCR cannot read this region.");
      return !text || text === region.text ? region : { ...region, text, origin: "ocr" };
    }), gesture);
  }

  propose() {
    this.page.say("Reading the frame…");
    return this.#afterAsking("propose", this.regions, (found, regions, frame) => {
      const fresh = found.filter(({ box }) => !clashes(box, regions));
      this.page.say(`${fresh.length} regions proposed. Enter confirms each and moves on.`);
      if (frame === this.playhead.frame && fresh.length && !this.selection.length) this.selection = [regions.length];
      return [...regions, ...fresh.map((region) => ({ frame, ...region }))];
    });
  }

  split() {
    const [region, ...others] = this.selected;
    if (!region || others.length) return this.page.say("Select one region to split.");
    return this.#afterAsking("split", region, (parts, regions) => {
      if (!parts.length) this.page.say("There is nowhere to split it.");
      return regions.flatMap((other) => (other === region && parts.length ? parts.map((part) => ({ ...region, ...part, origin: "ocr" })) : [other]));
    });
  }

  merge() {
    if (this.selection.length < 2) this.step(1, true);
    if (this.selection.length < 2) return;
    const parts = this.selected.sort((a, b) => (onOneRow(a.box, b.box) ? a.box[0] - b.box[0] : a.box[1] - b.box[1]));
    const text = parts.map((part, n) => (n ? (onOneRow(parts[n - 1].box, part.box) ? " " : "\n") : "") + part.text).join("");
    const origin = parts.some((part) => part.origin === "ocr") ? "ocr" : "person";
    const merged = { ...parts[0], box: enclosing(parts.map((part) => part.box)), text, origin };
    const first = Math.min(...this.selection);
    this.#commit(this.regions.flatMap((region, n) => (n === first ? [merged] : parts.includes(region) ? [] : [region])), [first]);
  }

  // From the annotated frame last looked at, or else the nearest.
  carry() {
    const { clip, frame } = this.playhead;
    const others = this.annotations.annotatedFrames(clip).filter((other) => other !== frame);
    const [nearest] = others.sort((a, b) => Math.abs(a - frame) - Math.abs(b - frame));
    const from = others.includes(this.lastAnnotated) ? this.lastAnnotated : nearest;
    if (from === undefined) return this.page.say("No other frame of this clip has regions to carry here.");
    const offered = this.annotations.regions(clip, from);
    return this.#afterAsking(`unchanged-since/${from}`, offered, (unchanged, regions) => {
      const carried = offered.filter((region, n) => unchanged[n] && !clashes(region.box, regions));
      this.page.say(`Carried ${carried.length} of ${offered.length} regions from frame ${from}.`);
      return [...regions, ...carried.map((region) => ({ ...region, frame }))];
    });
  }
}
