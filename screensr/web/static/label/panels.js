// The panels around the canvas: the selected region's text, the state of saving, and the timeline.

import { byId, count, element, penOf, setText, typed } from "../shared/dom.js";
import { kindOf } from "./regions.js";

/** @import { Page } from "./page.js" */
/** @import { Region } from "./regions.js" */

const CROP_MARGIN = 3;
const STATES = { empty: "has no text", proposed: "unconfirmed", confirmed: "confirmed" };

export class TextPanel {
  field = typed("text", HTMLTextAreaElement);
  /** @type {Region | null} */
  #region = null;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.field.oninput = () => this.#region && page.editor.type(this.#region, this.field.value);
    this.field.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") page.viewer.canvas.focus();
      else if (event.key === "Enter" && !event.shiftKey) page.editor.confirm();
      else return;
      event.preventDefault();
    };
  }

  get typingIn() {
    return document.activeElement === this.field ? this.#region : null;
  }

  render() {
    const { regions, selected, selection, position } = this.page.editor;
    const { picture } = this.page.viewer;
    // Taking the field away in mid-word would turn the rest of the word into commands.
    if (this.typingIn && this.typingIn.id === selection[0] && !selected.length)
      return setText(byId("selected"), "This region was removed elsewhere. Typing brings it back.");
    const region = selected.length === 1 && picture ? selected[0] : null;
    if (!region && this.typingIn) this.page.viewer.canvas.focus();
    this.#region = region;
    const crop = typed("crop", HTMLCanvasElement);
    this.field.disabled = crop.hidden = !region;
    if (this.field.value !== (region?.text ?? "")) this.field.value = region?.text ?? "";
    if (!region || !picture)
      return setText(byId("selected"), `${selected.length} of ${count(regions.length, "region")} selected`);
    setText(byId("selected"), `Region ${position + 1} of ${regions.length}: ${STATES[kindOf(region)]}`);
    const [left, top, right, bottom] = region.box;
    crop.width = right - left + 2 * CROP_MARGIN;
    crop.height = bottom - top + 2 * CROP_MARGIN;
    const { clientWidth, clientHeight } = byId("crop-holder");
    const zoom = Math.min(2, clientWidth / crop.width, clientHeight / crop.height);
    Object.assign(crop.style, { width: `${zoom * crop.width}px`, imageRendering: zoom === 2 ? "pixelated" : "auto" });
    penOf(crop).drawImage(picture, CROP_MARGIN - left, CROP_MARGIN - top);
  }
}

export class StatusBar {
  #clips = typed("clip", HTMLSelectElement);

  /** @param {Page} page */
  constructor(page) {
    const { annotations, viewer } = page;
    this.page = page;
    this.#clips.append(...annotations.clips.map(() => element("option")));
    this.#clips.onchange = () => page.go(this.#clips.selectedIndex, 0);
    for (const id of ["keep-mine", "take-theirs"])
      byId(id).onclick = () => {
        const { conflict } = annotations;
        if (conflict) page.history.record({ ...conflict, steps: [annotations.resolve(conflict, id === "keep-mine")] });
        viewer.canvas.focus();
      };
    byId("restore").onclick = () => annotations.restore().then(() => viewer.canvas.focus());
    byId("banner").onkeydown = (event) => void (event.key === "Escape" && viewer.canvas.focus());
  }

  focusBanner() {
    byId(this.page.annotations.conflict ? "take-theirs" : "restore").focus();
  }

  render() {
    this.#renderCounts();
    const { conflict, fault, unsaved, missing, revision, clips } = this.page.annotations;
    const problem = fault ?? conflict?.reason ?? (missing ? "the file was moved or deleted" : null);
    const state = unsaved ? "Saving…" : revision ? "Saved" : "Nothing to save yet";
    setText(byId("status"), problem ? `${unsaved || missing ? "Not saved" : "Cannot save"}: ${problem}` : state);
    byId("status").className = problem ? "fault" : "";
    byId("banner").hidden = !conflict && !missing;
    byId("keep-mine").hidden = byId("take-theirs").hidden = !conflict;
    byId("restore").hidden = Boolean(conflict);
    setText(
      byId("banner-text"),
      conflict
        ? `A region on frame ${conflict.frame} of ${clips[conflict.clip].name} is not saved: ${conflict.reason}. Undo brings back the version that you drop.`
        : "The annotation file was moved or deleted. Your next change also writes all of it again.",
    );
  }

  #renderCounts() {
    const { annotations, playhead } = this.page;
    const regions = annotations.frames.flatMap((frames) => [...frames.values()].flat());
    const characters = regions.reduce((sum, region) => sum + region.text.length, 0);
    const taken = annotations.clips.map((_, clip) => annotations.annotatedFrames(clip).length);
    const short = annotations.clips.filter((clip, n) => taken[n] < (clip.still ? 1 : 2)).length;
    const counts = [
      count(regions.length, "region"),
      count(characters, "character"),
      `${regions.filter((region) => region.origin === "ocr").length} unconfirmed`,
      `${count(short, "clip")} with fewer than two frames`,
    ];
    setText(byId("counts"), counts.join(" · "));
    for (const [n, { name }] of annotations.clips.entries())
      setText(this.#clips.options[n], `${name} (${count(taken[n], "frame")})`);
    if (this.#clips.selectedIndex !== playhead.wanted.clip) this.#clips.selectedIndex = playhead.wanted.clip;
  }
}

export class Timeline {
  /** @type {number | null} How many frames the clip has, once it is indexed. */
  frames = null;
  /** @type {number[]} */
  suggested = [];
  #field = typed("frame", HTMLInputElement);
  #scrub = typed("scrub", HTMLInputElement);

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    for (const input of [this.#field, this.#scrub])
      input.addEventListener(input === this.#scrub ? "input" : "change", () =>
        page.go(page.playhead.clip, Math.trunc(input.valueAsNumber) || 0),
      );
    this.#field.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== "Escape") return;
      event.preventDefault();
      const frame = Math.trunc(this.#field.valueAsNumber) || 0;
      this.#field.valueAsNumber = page.playhead.wanted.frame;
      page.viewer.canvas.focus();
      if (event.key === "Enter") page.go(page.playhead.clip, frame);
    };
  }

  askFrame() {
    this.#field.focus();
    this.#field.select();
  }

  render() {
    const { annotations, playhead } = this.page;
    const last = (this.frames ?? 1) - 1;
    const taken = annotations.annotatedFrames(playhead.clip);
    const offered = this.suggested.filter((frame) => !taken.includes(frame));
    /** @type {(kind: string) => (frame: number) => HTMLElement} */
    const mark = (kind) => (frame) => {
      const button = element("button", { className: kind, title: `Frame ${frame}: ${kind}`, tabIndex: -1 });
      button.style.left = `${(100 * Math.min(frame, last)) / Math.max(1, last)}%`;
      button.onpointerdown = () => this.page.go(playhead.clip, frame);
      return button;
    };
    byId("marks").replaceChildren(...taken.map(mark("annotated")), ...offered.map(mark("suggested")));
    setText(byId("frames"), this.frames === null ? "indexing…" : `of 0–${last}`);
    this.#scrub.max = this.#field.max = `${last}`;
    this.#scrub.valueAsNumber = playhead.wanted.frame;
    if (document.activeElement !== this.#field) this.#field.valueAsNumber = playhead.frame;
  }
}
