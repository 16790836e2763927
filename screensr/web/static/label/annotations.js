// The regions of every frame: the file as the server last gave it, with the unsaved steps on top.

import { ask } from "../shared/api.js";
import { coalesced } from "../shared/coalesced.js";
import { messageOf } from "../shared/dom.js";
import { Outbox } from "../shared/outbox.js";
import { applied, difference, find } from "./regions.js";

/** @import { Region, Step } from "./regions.js" */
/** @typedef {{file: string, path: string, clips: {name: string, still: boolean}[]}} Project */
/** @typedef {Step & {video: string, frame: number}} PlacedStep By name, since a restart may renumber clips. */
/** @typedef {{clip: number, frame: number, id: string, keys: string[], reason: string}} Conflict */
/** @typedef {Map<number, Region[]>} Frames */

const POLL_MS = 1500;

export class Annotations {
  /** @type {Frames[]} For each clip. */
  frames;
  /** @type {string | null} Why the last exchange with the server failed. */
  fault = null;
  /** @type {Conflict | null} An edit that the server refuses. It waits in the outbox for the user's choice. */
  conflict = null;
  /** Whether the file was moved or deleted. */
  missing = false;
  /** @type {string | null} Empty while there is no file yet. */
  revision = null;
  /** @type {string[]} Clips that have unsaved steps, but that this run of the server was not given. */
  waitingClips = [];
  /** @type {Frames[]} */
  #stored;
  /** @type {Map<string, PlacedStep>} Kept until this tab has the file with them in it, whoever sent them. */
  #pending = new Map();
  /** @type {Outbox<PlacedStep>} */
  #outbox;
  #numbers;
  #restore = false;
  #onChange;

  sync = coalesced(() => this.#outbox.exclusively(() => this.#exchange()));

  /**
   * @param {Project} project
   * @param {() => void} onChange
   */
  constructor(project, onChange) {
    this.clips = project.clips;
    this.frames = this.clips.map(() => new Map());
    this.#stored = this.clips.map(() => new Map());
    this.#numbers = new Map(this.clips.map(({ name }, number) => [name, number]));
    this.#outbox = new Outbox(`label ${project.path}`, this.sync);
    this.#onChange = onChange;
    setInterval(this.sync, POLL_MS);
  }

  get unsaved() {
    return this.#pending.size > 0;
  }

  /** @type {(clip: number, frame: number) => Region[]} */
  regions(clip, frame) {
    return this.frames[clip].get(frame) ?? [];
  }

  /** @param {number} clip */
  annotatedFrames(clip) {
    return [...this.frames[clip]].flatMap(([frame, regions]) => (regions.length ? [frame] : [])).sort((a, b) => a - b);
  }

  /** @type {(clip: number, frame: number, regions: Region[]) => Step[]} Returns what has changed. */
  replace(clip, frame, regions) {
    const steps = difference(this.regions(clip, frame), regions);
    this.frames[clip].set(frame, regions);
    this.#send(clip, frame, steps);
    return steps;
  }

  /** Writes the file again after it was moved or deleted. */
  restore() {
    this.#restore = true;
    return this.sync();
  }

  /** @type {(conflict: Conflict, keepMine: boolean) => Step} Returns the step from the dropped version to the kept. */
  resolve({ clip, frame, id, keys }, keepMine) {
    const mine = find(this.regions(clip, frame), id);
    const theirs = find(this.#stored[clip].get(frame) ?? [], id);
    const follows = this.#pending.get(keys[0])?.follows ?? null;
    this.conflict = null;
    if (keepMine) {
      const step = { id, follows, before: theirs, after: mine };
      this.#send(clip, frame, [step]);
      return step;
    }
    for (const [key, step] of this.#pending) {
      if (step.id !== id || step.frame !== frame || step.video !== this.clips[clip].name) continue;
      this.#outbox.remove(key);
      this.#pending.delete(key);
    }
    this.#rebuild();
    this.sync();
    return { id, follows, before: mine, after: theirs };
  }

  /** @type {(clip: number, frame: number, steps: Step[]) => void} */
  #send(clip, frame, steps) {
    for (const step of steps) {
      const placed = { ...step, video: this.clips[clip].name, frame };
      this.#pending.set(this.#outbox.add(placed), placed);
    }
    this.#onChange();
    if (steps.length) this.sync();
  }

  /** The outbox's steps for this server's clips. */
  #unsent() {
    const steps = [...this.#outbox.items()];
    this.waitingClips = [...new Set(steps.map(([, step]) => step.video))].filter((name) => !this.#numbers.has(name));
    return steps.filter(([, step]) => this.#numbers.has(step.video));
  }

  /** One edit for each region. It names every value on the way, so it holds however much was saved before. */
  #edits() {
    const byRegion = Map.groupBy(this.#unsent(), ([, { video, frame, id }]) => JSON.stringify([video, frame, id]));
    return [...byRegion.values()].map((group) => {
      const steps = group.map(([, step]) => step);
      const { video, frame, id, follows, after } = steps[steps.length - 1];
      const known = steps.flatMap((step) => [step.before, step.after]);
      const keys = group.map(([key]) => key);
      return { clip: this.#numbers.get(video) ?? 0, frame, id, follows, known, value: after, keys };
    });
  }

  async #exchange() {
    const edits = this.#edits();
    const restore = this.#restore;
    this.#restore = false;
    try {
      const body = { revision: this.revision, restore, edits: edits.map(({ keys, ...edit }) => edit) };
      const answer = await ask("sync", body);
      if (answer.whole) this.#stored = this.clips.map(() => new Map());
      for (const { clip, frame, regions } of answer.frames) this.#stored[clip].set(frame, regions);
      Object.assign(this, { revision: answer.revision, missing: answer.missing, fault: null, conflict: null });
      edits.forEach((edit, n) => {
        if (n in answer.refused) this.conflict ??= { ...edit, reason: answer.refused[n] };
        else for (const key of edit.keys) this.#outbox.remove(key);
      });
      this.#pending.clear();
    } catch (error) {
      this.fault = messageOf(error);
    }
    const steps = new Map([...this.#pending, ...this.#unsent()]);
    this.#pending = new Map([...steps].sort(([a], [b]) => (a < b ? -1 : 1)));
    this.#rebuild();
  }

  #rebuild() {
    this.frames = this.#stored.map((frames) => new Map(frames));
    for (const step of this.#pending.values()) {
      const clip = this.#numbers.get(step.video) ?? 0;
      this.frames[clip].set(step.frame, applied(this.regions(clip, step.frame), step));
    }
    this.#onChange();
  }
}
