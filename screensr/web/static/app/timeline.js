// The moment on show, and the part of the recording to restore.

import { byId, setText, typed } from "../shared/dom.js";
import { clock } from "./feedback.js";

/** @import { Session } from "./session.js" */

const SHORTEST_RANGE = 0.1;

/** @param {number} seconds To a hundredth, as a person would type it. */
const rounded = (seconds) => Math.floor(100 * seconds + 1e-6) / 100;

export class Timeline {
  #scrub = typed("scrub", HTMLInputElement);
  #start = typed("start", HTMLInputElement);
  #end = typed("end", HTMLInputElement);

  /** @param {() => Session | null} current */
  constructor(current) {
    this.current = current;
    this.#scrub.oninput = () => current()?.seek(this.#scrub.valueAsNumber);
    this.#start.oninput = () => this.setEdge("start", this.#start.valueAsNumber);
    this.#end.oninput = () => this.setEdge("end", this.#end.valueAsNumber);
    byId("previous").onclick = () => this.step(-1);
    byId("next").onclick = () => this.step(1);
  }

  /** @param {number} frames */
  step(frames) {
    const session = this.current();
    session?.seek(session.time, frames);
  }

  /** @type {(edge: "start" | "end", seconds: number) => void} And shows the picture there. */
  setEdge(edge, seconds) {
    const session = this.current();
    if (!session || session.media.still) return;
    const { duration } = session.media;
    const [start, end] = [session.settings.start ?? 0, session.settings.end ?? duration];
    const time = edge === "start" ? Math.min(seconds, end - SHORTEST_RANGE) : Math.max(seconds, start + SHORTEST_RANGE);
    const isOpen = rounded(time) <= 0 || time >= duration - 0.005;
    session.time = Math.max(0, time);
    session.change({ [edge]: isOpen ? null : rounded(time) });
  }

  /** @param {Session} session */
  render({ media: { duration }, settings, time }) {
    /** @type {[HTMLInputElement, number][]} */
    const values = [
      [this.#scrub, time],
      [this.#start, settings.start ?? 0],
      [this.#end, settings.end ?? duration],
    ];
    for (const [input, value] of values) {
      Object.assign(input, { max: duration, valueAsNumber: value, ariaValueText: clock(value, 1) });
      byId("track").style.setProperty(`--${input.id}`, `${(100 * value) / duration}%`);
    }
    setText(byId("time"), clock(time, 2));
    setText(byId("duration"), clock(duration));
  }
}
