// Which frame of which clip is on show. Its number changes only together with its picture.

import { ask, askPicture } from "../shared/api.js";
import { clamp } from "../shared/boxes.js";
import { coalesced } from "../shared/coalesced.js";

const KEPT_PICTURES = 12;

export class Playhead {
  clip = 0;
  frame = 0;
  wanted = { clip: 0, frame: 0 };
  /** @type {Promise<void> | null} Until the wanted frame is on show. */
  loading = null;
  /** @type {Map<number, Promise<{frames: number, rate: number}>>} */
  #timings = new Map();
  /** @type {Map<string, Promise<ImageBitmap>>} */
  #pictures = new Map();
  #load = coalesced(() => this.#showWanted());

  /** @param {(picture: ImageBitmap | Error) => void} onShow */
  constructor(onShow) {
    this.onShow = onShow;
  }

  get path() {
    return `clips/${this.clip}/frames/${this.frame}`;
  }

  timing(clip = this.clip) {
    const timing = this.#timings.get(clip) ?? ask(`clips/${clip}`);
    this.#timings.set(clip, timing);
    timing.catch(() => this.#timings.delete(clip));
    return timing;
  }

  /** @type {(clip: number, frame: number) => Promise<void>} */
  go(clip, frame) {
    this.wanted = { clip, frame };
    this.loading = this.#load().finally(() => {
      this.loading = null;
      this.#prefetch().catch(() => {});
    });
    return this.loading;
  }

  async #showWanted() {
    const goal = this.wanted;
    const load = async () => {
      goal.frame = goal.frame > 0 ? clamp(goal.frame, 0, (await this.timing(goal.clip)).frames - 1) : 0;
      return this.#picture(goal.clip, goal.frame);
    };
    const picture = await load().catch((error) => error);
    Object.assign(this, goal);
    this.onShow(picture);
  }

  async #prefetch() {
    const { frames } = await this.timing();
    if (!this.loading && this.frame + 1 < frames) await this.#picture(this.clip, this.frame + 1);
  }

  /** @type {(clip: number, frame: number) => Promise<ImageBitmap>} */
  #picture(clip, frame) {
    const path = `clips/${clip}/frames/${frame}`;
    const picture = this.#pictures.get(path) ?? askPicture(path);
    picture.catch(() => this.#pictures.delete(path));
    this.#pictures.delete(path);
    this.#pictures.set(path, picture);
    if (this.#pictures.size > KEPT_PICTURES) {
      const [[oldest, dropped]] = this.#pictures;
      this.#pictures.delete(oldest);
      dropped.then((bitmap) => bitmap.close()).catch(() => {});
    }
    return picture;
  }
}
