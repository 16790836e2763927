// The regions of every frame, their undo history, and keeping the file in step with them.
// Regions and lists of them are never changed in place, so the history can simply hold on to them.

import { ask } from "../shared/api.js";

const NONE = Object.freeze([]);
const POLL_MS = 1500;
const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);

export class Annotations {
  clips = [];
  fault = null;
  conflict = null;
  #saved = [];
  #revision = null;
  #undo = [];
  #redo = [];
  #saving = false;
  #edits = 0;

  constructor(onChange) {
    this.onChange = onChange;
  }

  async start() {
    await this.#refresh();
    setInterval(() => this.#sync(), POLL_MS);
  }

  regions(clip, frame) {
    return this.clips[clip].frames.get(frame) ?? NONE;
  }

  annotatedFrames(clip) {
    return [...this.clips[clip].frames].filter(([, regions]) => regions.length).map(([frame]) => frame).sort((a, b) => a - b);
  }

  // Consecutive changes with the same `gesture`, such as typing a word, are undone together.
  change(clip, frame, regions, gesture = null) {
    const last = this.#undo.at(-1);
    const before = this.regions(clip, frame);
    if (same(before, regions)) return;
    if (gesture && last?.gesture === gesture && last.after === before) last.after = regions;
    else this.#undo.push({ clip, frame, before, after: regions, gesture });
    this.#redo = [];
    this.#set(clip, frame, regions);
  }

  undo() {
    return this.#travel(this.#undo, this.#redo, "before");
  }

  redo() {
    return this.#travel(this.#redo, this.#undo, "after");
  }

  #travel(from, to, side) {
    const step = from.pop();
    if (!step) return null;
    to.push(step);
    this.#set(step.clip, step.frame, step[side]);
    return step;
  }

  #set(clip, frame, regions) {
    this.#edits++;
    this.clips[clip].frames.set(frame, regions);
    this.onChange();
    this.#save();
  }

  get unsaved() {
    for (const [clip, { frames }] of this.clips.entries())
      for (const [frame, regions] of frames)
        if (regions !== (this.#saved[clip].get(frame) ?? NONE)) return { clip, frame, regions };
    return null;
  }

  // The server takes a change only if the file still holds what it was made to.
  async #save() {
    if (this.#saving || this.conflict) return;
    this.#saving = true;
    let next;
    try {
      while ((next = this.unsaved)) {
        const before = this.#saved[next.clip].get(next.frame) ?? NONE;
        await ask(`clips/${next.clip}/frames/${next.frame}/save`, { before, after: next.regions });
        this.#saved[next.clip].set(next.frame, next.regions);
      }
      this.fault = null;
    } catch (error) {
      if (error.status === 409) this.conflict = { ...next, theirs: error.answer.regions };
      else this.fault = error.message;
    }
    this.#saving = false;
    this.#edits++;
    this.onChange();
  }

  // Either way the other version is one undo away.
  resolve(keepMine) {
    const { clip, frame, theirs } = this.conflict;
    const mine = this.regions(clip, frame);
    const [before, after] = keepMine ? [theirs, mine] : [mine, theirs];
    this.#forget(clip, frame);
    this.#undo.push({ clip, frame, before, after });
    this.#saved[clip].set(frame, theirs);
    this.conflict = null;
    this.#set(clip, frame, after);
  }

  #forget(clip, frame) {
    const elsewhere = (step) => step.clip !== clip || step.frame !== frame;
    this.#undo = this.#undo.filter(elsewhere);
    this.#redo = this.#redo.filter(elsewhere);
  }

  async #sync() {
    if (this.unsaved) return this.#save();
    const fault = await this.#refresh().then(() => null, (error) => error.message);
    if (fault !== this.fault && !this.unsaved) {
      this.fault = fault;
      this.onChange();
    }
  }

  // Take in what another tab or program has written.
  async #refresh() {
    const edits = this.#edits;
    const state = await ask(this.#revision === null ? "state" : `state?known=${this.#revision}`);
    if (!state.clips || edits !== this.#edits) return;
    const isFirst = this.#revision === null;
    this.#revision = state.revision;
    this.file = state.file;
    let changed = false;
    state.clips.forEach(({ name, still, regions }, clip) => {
      const { frames } = (this.clips[clip] ??= { name, still, frames: new Map() });
      const stored = Map.groupBy(regions, (region) => region.frame);
      for (const frame of new Set([...frames.keys(), ...stored.keys()])) {
        if (equalRegions(this.regions(clip, frame), stored.get(frame) ?? NONE)) continue;
        frames.set(frame, stored.get(frame) ?? NONE);
        this.#forget(clip, frame);
        changed = true;
      }
      this.#saved[clip] = new Map(frames);
    });
    if (changed && !isFirst) this.onChange();
  }
}

function equalRegions(first, second) {
  const ordered = (regions) => regions.map((region) => Object.entries(region).sort());
  return same(ordered(first), ordered(second));
}
