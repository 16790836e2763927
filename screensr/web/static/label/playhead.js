// Which frame of which clip is on show. Its number changes only together with its picture.

import { ask, request } from "../shared/api.js";
import { clamp } from "../shared/boxes.js";

const KEPT_PICTURES = 12;

export class Playhead {
  clip = 0;
  frame = 0;
  wanted = { clip: 0, frame: 0 };
  #timings = new Map();
  #pictures = new Map();
  #loading = null;

  constructor(onShow) {
    this.onShow = onShow;
  }

  get path() {
    return `clips/${this.clip}/frames/${this.frame}`;
  }

  timing(clip = this.clip) {
    if (!this.#timings.has(clip)) this.#timings.set(clip, ask(`clips/${clip}`));
    return this.#timings.get(clip).catch((error) => {
      this.#timings.delete(clip);
      throw error;
    });
  }

  // Requests that arrive while a picture loads are merged, so scrubbing never builds a queue.
  go(clip, frame) {
    this.wanted = { clip, frame };
    return (this.#loading ??= this.#catchUp().finally(() => (this.#loading = null)));
  }

  async #catchUp() {
    for (let goal; goal !== this.wanted; ) {
      goal = this.wanted;
      const frame = goal.frame > 0 ? clamp(goal.frame, 0, (await this.timing(goal.clip)).frames - 1) : 0;
      goal.frame = frame;
      const picture = await this.#picture(goal.clip, frame).catch((error) => error);
      [this.clip, this.frame] = [goal.clip, frame];
      this.onShow(picture);
    }
    const { clip, frame } = this;
    this.timing(clip).then(({ frames }) => frame + 1 < frames && !this.#loading && this.#picture(clip, frame + 1)).catch(() => {});
  }

  #picture(clip, frame) {
    const path = `clips/${clip}/frames/${frame}`;
    const picture = this.#pictures.get(path) ?? request(path).then((response) => response.blob()).then(createImageBitmap);
    picture.catch(() => this.#pictures.delete(path));
    this.#pictures.delete(path);
    this.#pictures.set(path, picture);
    if (this.#pictures.size > KEPT_PICTURES) {
      const [[oldest, dropped]] = this.#pictures;
      this.#pictures.delete(oldest);
      dropped.then((bitmap) => bitmap.close(), () => {});
    }
    return picture;
  }
}
