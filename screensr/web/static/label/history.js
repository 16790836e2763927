// Undo and redo of this tab's own changes. They leave alone a region that has since changed elsewhere.

import { applied, equal, find } from "./regions.js";

/** @import { Annotations } from "./annotations.js" */
/** @import { Region, Step } from "./regions.js" */
/** @typedef {{clip: number, frame: number, steps: Step[], gesture?: unknown}} Change */

export class History {
  /** @type {Change[]} */
  #done = [];
  /** @type {Change[]} */
  #undone = [];

  /** @param {Annotations} annotations */
  constructor(annotations) {
    this.annotations = annotations;
  }

  /**
   * Consecutive changes with the same `gesture`, such as typing a word, are undone together.
   * @type {(clip: number, frame: number, regions: Region[], gesture?: unknown) => void}
   */
  change(clip, frame, regions, gesture) {
    this.record({ clip, frame, gesture, steps: this.annotations.replace(clip, frame, regions) });
  }

  /** @param {Change} change */
  record(change) {
    if (!change.steps.length) return;
    const last = this.#done.at(-1);
    const continues = change.gesture && last?.gesture === change.gesture;
    if (last && continues && last.clip === change.clip && last.frame === change.frame) last.steps.push(...change.steps);
    else this.#done.push(change);
    this.#undone = [];
  }

  /** @param {"undo" | "redo"} direction Returns null if there is nothing to go to. */
  travel(direction) {
    const [from, to] = direction === "undo" ? [this.#done, this.#undone] : [this.#undone, this.#done];
    const change = from.pop();
    if (!change) return null;
    const { clip, frame } = change;
    const reversed = change.steps.map((step) => ({ ...step, before: step.after, after: step.before }));
    // Removed regions come back first to last, so that each finds the one that it followed.
    const returning = reversed.filter((step) => !step.before);
    let regions = this.annotations.regions(clip, frame);
    let skipped = false;
    for (const step of [...reversed.filter((step) => step.before).reverse(), ...returning]) {
      if (equal(find(regions, step.id), step.before)) regions = applied(regions, step);
      else skipped = true;
    }
    to.push({ clip, frame, steps: this.annotations.replace(clip, frame, regions) });
    return { clip, frame, id: change.steps[0]?.id, skipped };
  }
}
