// The job that is open: its settings and moment, and keeping the picture and the plan in step with them.

import { ask, askPicture } from "../shared/api.js";
import { coalesced } from "../shared/coalesced.js";
import { messageOf, pause } from "../shared/dom.js";

/** @import { Stage } from "./stage.js" */
/** @import { Job, Media, Settings } from "./types.js" */

const SETTLING_MS = 120;

export class Session {
  /** Where the user is, and the frame on show there. */
  time = 0;
  frame = 0;
  showsDoubt = false;
  /** @type {{width: number, height: number, command: string} | null} What restoring would give. */
  plan = null;
  /** @type {number | null} How long it would take. */
  seconds = null;
  /** Why the picture cannot be shown, or else why the settings cannot be used. */
  faults = { picture: "", settings: "" };
  isClosed = false;
  /** What each layer shows, as `#view` gives it. */
  #shown = { before: "", after: "", doubt: "" };
  #steps = 0;
  #stage;
  #onChange;

  /**
   * @param {Job} job
   * @param {Media} media
   * @param {Stage} stage
   * @param {() => void} onChange
   */
  constructor(job, media, stage, onChange) {
    this.job = job;
    this.media = media;
    this.settings = job.settings;
    this.path = `jobs/${job.id}`;
    this.#stage = stage;
    this.#onChange = () => this.isClosed || onChange();
  }

  get isRestoring() {
    return this.#shown.after !== this.#view().key && !this.faults.picture;
  }

  /** @type {(time: number, step?: number) => Promise<void>} To the frame on show then, or `step` frames on. */
  seek(time, step = 0) {
    this.time = time;
    this.#steps = step && this.#steps + step;
    return this.refresh();
  }

  /** @param {Partial<Settings>} changes */
  change(changes) {
    this.settings = { ...this.settings, ...changes };
    this.seconds = null;
    this.#keepSettings();
    return this.refresh();
  }

  /** Resolves when both sides are on show. The plain side comes first, so scrubbing never waits for the model. */
  async refresh() {
    this.#onChange();
    await this.#showBefore();
    await this.#showAfter();
    if (this.seconds === null) this.#estimate();
  }

  /** While cropping, the whole picture is on show. */
  #view() {
    const { model, scale } = this.settings;
    const crop = this.#stage.tool === "crop" ? null : this.settings.crop;
    const plain = JSON.stringify([this.frame, scale, crop]);
    return { frame: this.frame, settings: { model, scale, crop }, plain, key: `${plain} ${model}` };
  }

  /** @type {(layer: string, view: {frame: number, settings: unknown}) => Promise<ImageBitmap>} */
  #picture(layer, { frame, settings }) {
    return askPicture(`${this.path}/frames/${frame}/${layer}`, settings);
  }

  /** @type {(kind: "picture" | "settings", work: () => Promise<void>) => () => Promise<void>} */
  #updater(kind, work) {
    return coalesced(async () => {
      try {
        if (!this.isClosed) await work();
      } catch (error) {
        this.faults[kind] = messageOf(error);
      }
      this.#onChange();
    });
  }

  #showBefore = this.#updater("picture", async () => {
    const [time, step] = [this.time, this.#steps];
    this.#steps = 0;
    const moment = await ask(`${this.path}/moment`, { time, step });
    if (step && this.time === time) this.time = moment.time;
    this.frame = moment.frame;
    this.faults.picture = "";
    const view = this.#view();
    if (view.plain === this.#shown.before) return;
    const before = await this.#picture("before", view);
    if (this.isClosed) return;
    this.#shown = { before: view.plain, after: "", doubt: "" };
    const area = view.settings.crop ?? [0, 0, this.media.width, this.media.height];
    Object.assign(this.#stage, { before, area, doubt: null }).show(before);
  });

  #showAfter = this.#updater("picture", async () => {
    const view = this.#view();
    const isStale = () => this.isClosed || view.key !== this.#view().key || view.plain !== this.#shown.before;
    if (view.key !== this.#shown.after && !isStale()) {
      const after = await this.#picture("after", view);
      if (isStale()) return;
      this.#shown.after = view.key;
      this.#stage.show(after);
      this.#onChange();
    }
    if (this.showsDoubt && view.key === this.#shown.doubt) return;
    this.#shown.doubt = "";
    this.#stage.doubt = null;
    this.#stage.draw();
    const doubt = this.showsDoubt && !isStale() ? await this.#picture("doubt", view) : null;
    if (!doubt || isStale() || !this.showsDoubt) return;
    this.#shown.doubt = view.key;
    Object.assign(this.#stage, { doubt }).draw();
  });

  #keepSettings = this.#updater("settings", async () => {
    this.plan = await ask(`${this.path}/settings`, this.settings);
    this.faults.settings = "";
  });

  #estimate = this.#updater("settings", async () => {
    await pause(SETTLING_MS);
    const { settings } = this;
    if (this.seconds !== null || this.#stage.tool === "crop" || this.faults.settings) return;
    const seconds = await ask(`${this.path}/estimate`, settings);
    if (settings === this.settings) this.seconds = seconds;
  });
}
