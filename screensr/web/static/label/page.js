// The labelling page: holds its parts, and moves between frames.

import { ask } from "../shared/api.js";
import { byId, messageOf, setText, typed } from "../shared/dom.js";
import { Annotations } from "./annotations.js";
import { Editor } from "./editor.js";
import { History } from "./history.js";
import { StatusBar, TextPanel, Timeline } from "./panels.js";
import { Playhead } from "./playhead.js";
import { RegionViewer } from "./region-viewer.js";
import { Review } from "./review.js";

/** @import { Project } from "./annotations.js" */

const SUGGEST_AFTER_MS = 800;

export class Page {
  /** @type {number | null} */
  #enteredClip = null;

  /** @param {Project} project */
  constructor(project) {
    this.annotations = new Annotations(project, () => this.render());
    this.history = new History(this.annotations);
    this.playhead = new Playhead((picture) => this.#show(picture));
    this.editor = new Editor(this);
    this.viewer = new RegionViewer(typed("canvas", HTMLCanvasElement), {
      select: (ids) => this.editor.select(ids),
      toggle: (id) => this.editor.toggle(id),
      moved: (boxes) => this.editor.update((region) => ({ ...region, box: boxes.get(region.id) ?? region.box })),
      drawn: (box) => this.attempt(() => this.editor.add(box)),
    });
    this.viewer.onPaint = () => setText(byId("zoom"), `${Math.round(100 * this.viewer.zoom)}%`);
    this.review = new Review(byId("review"), this);
    this.textPanel = new TextPanel(this);
    this.status = new StatusBar(this);
    this.timeline = new Timeline(this);
  }

  /** @param {string} message */
  say(message) {
    setText(byId("message"), message);
  }

  /** @param {() => unknown} action A failure becomes a message. */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.say(`That failed: ${messageOf(error)}.`);
    }
  }

  render() {
    Object.assign(this.viewer, { regions: this.editor.regions, selected: this.editor.selected });
    this.viewer.draw();
    for (const part of [this.textPanel, this.status, this.timeline, this.review]) part.render();
  }

  /** @type {(clip: number, frame: number) => Promise<void>} */
  go(clip, frame) {
    this.editor.selection = [];
    if (!this.review.isOpen) this.viewer.canvas.focus();
    return this.playhead.go(clip, frame);
  }

  /** @param {number} step */
  stepFrames(step) {
    return this.go(this.playhead.wanted.clip, this.playhead.wanted.frame + step);
  }

  /** @param {number} step */
  async stepSeconds(step) {
    return this.stepFrames(step * Math.max(1, Math.round((await this.playhead.timing()).rate)));
  }

  /** @param {number} step */
  stepClips(step) {
    const { length } = this.annotations.clips;
    return this.go((this.playhead.wanted.clip + step + length) % length, 0);
  }

  /** @param {number} step */
  stepAnnotated(step) {
    const { frames } = this.timeline;
    const inside = this.annotations.annotatedFrames(this.playhead.clip).filter((frame) => !frames || frame < frames);
    return this.#cycle(inside, step, "This clip has no annotated frame yet.");
  }

  async nextSuggestion() {
    this.say("Looking for frames…");
    await this.#suggest();
    return this.#cycle(this.timeline.suggested, 1, "No frame is unlike those already annotated.");
  }

  editText() {
    if (!this.editor.selected.length) this.editor.step(1);
    this.editor.select(this.editor.selection.slice(-1));
    this.textPanel.field.focus();
    this.textPanel.field.select();
  }

  /** @param {"undo" | "redo"} direction */
  async travel(direction) {
    const change = this.history.travel(direction);
    if (!change) return this.say(`Nothing to ${direction}.`);
    await this.go(change.clip, change.frame);
    if (change.skipped) this.say("A region that has changed elsewhere is left as it is.");
    if (this.review.isOpen) this.attempt(() => this.review.reveal(change.clip, change.frame, change.id));
  }

  /** @type {(frames: number[], step: number, otherwise: string) => Promise<void> | void} */
  #cycle(frames, step, otherwise) {
    const ordered = frames.toSorted((a, b) => step * (a - b));
    if (!ordered.length) return this.say(otherwise);
    return this.go(this.playhead.clip, ordered.find((frame) => step * (frame - this.playhead.frame) > 0) ?? ordered[0]);
  }

  async #suggest() {
    const { clip } = this.playhead;
    const found = await ask(`clips/${clip}/suggestions`);
    if (clip === this.playhead.clip) this.timeline.suggested = found;
    this.timeline.render();
  }

  /** @param {ImageBitmap | Error} picture */
  #show(picture) {
    const { clip, frame } = this.playhead;
    const failed = picture instanceof Error;
    if (this.viewer.regions.length) this.editor.lastAnnotated = Number(this.viewer.canvas.dataset.frame);
    this.editor.selection = [];
    this.viewer.cancelDrag();
    this.viewer.show(failed ? null : picture);
    this.say(failed ? `Cannot show it: ${picture.message}.` : "");
    if (clip !== this.#enteredClip) this.attempt(() => this.#enterClip(clip));
    this.render();
    this.viewer.canvas.dataset.frame = `${frame}`;
    sessionStorage.setItem("place", JSON.stringify({ name: this.annotations.clips[clip].name, frame }));
  }

  /** @param {number} clip */
  async #enterClip(clip) {
    this.#enteredClip = clip;
    this.editor.lastAnnotated = null;
    Object.assign(this.timeline, { frames: null, suggested: [] });
    if (this.review.isOpen) this.attempt(() => this.review.open(clip));
    const { frames } = await this.playhead.timing();
    if (clip !== this.playhead.clip) return;
    this.timeline.frames = frames;
    this.timeline.render();
    setTimeout(() => clip === this.playhead.clip && this.#suggest().catch(() => {}), SUGGEST_AFTER_MS);
  }
}
