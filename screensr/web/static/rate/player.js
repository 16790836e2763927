// Shows two clips in turn, with one pixel of the clip on each of the screen's where it fits.

import { request } from "../shared/api.js";
import { pause, typed } from "../shared/dom.js";

/** @import { Size } from "../shared/boxes.js" */

const SHORTEST_SHOWING_MS = 2000;
const GAP_MS = 500;

/** @param {Size} size At most 1: how far it must shrink to fit the window. */
export const fitting = ({ width, height }) =>
  Math.min(1, Math.round(innerWidth * devicePixelRatio) / width, Math.round(innerHeight * devicePixelRatio) / height);

export class Player {
  #videos = [typed("first", HTMLVideoElement), typed("second", HTMLVideoElement)];
  /** The smallest share of its size at which either clip was on show. */
  #scale = 1;

  constructor() {
    addEventListener("resize", () => this.#place());
  }

  /** As WIDTHxHEIGHT, in the screen's pixels. */
  get sizes() {
    const { videoWidth, videoHeight } = this.#videos[0];
    const [clip, shown] = [1, this.#scale].map(
      (by) => `${Math.round(by * videoWidth)}x${Math.round(by * videoHeight)}`,
    );
    return { clip_size: clip, shown_size: shown };
  }

  /**
   * Both are whole before either plays, so that no delay gives the order away.
   * @type {(trial: string, signal: AbortSignal) => Promise<void>}
   */
  async load(trial, signal) {
    const clips = await Promise.all([0, 1].map(async (n) => (await request(`trials/${trial}/clips/${n}`)).blob()));
    signal.throwIfAborted();
    for (const [n, video] of this.#videos.entries()) {
      URL.revokeObjectURL(video.src);
      video.src = URL.createObjectURL(clips[n]);
    }
  }

  /** @type {(announce: (name: string) => void, signal: AbortSignal) => Promise<void>} */
  async play(announce, signal) {
    this.#scale = 1;
    for (const video of this.#videos) {
      announce(video === this.#videos[0] ? "First" : "Second");
      await pause(GAP_MS);
      signal.throwIfAborted();
      video.currentTime = 0;
      const ended = new Promise((resolve) => Object.assign(video, { onended: resolve }));
      await video.play();
      signal.throwIfAborted();
      video.hidden = false;
      this.#place();
      await Promise.all([pause(SHORTEST_SHOWING_MS), ended]);
      signal.throwIfAborted();
      video.hidden = true;
    }
  }

  stop() {
    for (const video of this.#videos) {
      video.pause();
      video.hidden = true;
    }
  }

  #place() {
    const video = this.#videos.find(({ hidden }) => !hidden);
    if (!video) return;
    const scale = fitting({ width: video.videoWidth, height: video.videoHeight });
    const [width, height] = [video.videoWidth * scale, video.videoHeight * scale];
    // Between two of the screen's pixels, a clip would be blurred.
    const left = Math.floor((innerWidth * devicePixelRatio - width) / 2);
    const top = Math.floor((innerHeight * devicePixelRatio - height) / 2);
    for (const [name, pixels] of Object.entries({ left, top, width, height }))
      video.style.setProperty(name, `${Math.max(0, pixels) / devicePixelRatio}px`);
    this.#scale = Math.min(this.#scale, scale);
  }
}
