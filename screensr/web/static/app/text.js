// The text beside the picture: what is on show, or the hits of a search.

import { ask, request } from "../shared/api.js";
import { enclosing, onOneRow } from "../shared/boxes.js";
import { coalesced } from "../shared/coalesced.js";
import { byId, count, element, messageOf, penOf, setText, typed } from "../shared/dom.js";
import { attempt, clock, toast } from "./feedback.js";
import { progressOf } from "./queue.js";
import { isActive, sameSettings } from "./types.js";

/** @import { Box } from "../shared/boxes.js" */
/** @import { Session } from "./session.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Line, Word } from "./types.js" */

/** @type {Record<string, string>} */
const FORMATS = {
  txt: "Text",
  csv: "Spreadsheet",
  srt: "Subtitles",
  vtt: "Web subtitles",
  pdf: "Slides",
  html: "Web page",
  json: "Data",
};
const READING_SETTINGS = ["model", "crop", "start", "end"];

/** @type {<T>(items: T[], belongs: (first: T, item: T) => boolean) => T[][]} Neighbours that belong together. */
function runs(items, belongs) {
  /** @type {(typeof items)[]} */
  const groups = [];
  for (const item of items) {
    const last = groups.at(-1);
    if (last && belongs(last[0], item)) last.push(item);
    else groups.push([item]);
  }
  return groups;
}

export class TextPanel {
  /** @type {Session | null} */
  #session = null;
  #words = typed("words", HTMLInputElement);
  #format = typed("format", HTMLSelectElement);
  /** @type {Set<number>} The frames that were read on their own. */
  #readFrames = new Set();
  /** What the list shows, so that it is asked for only when that changes. */
  #shown = "";
  #stage;
  #load = coalesced(() => this.#fill().catch((error) => this.#list("", messageOf(error))));

  /**
   * @param {Stage} stage
   * @param {() => Promise<void>} refresh
   */
  constructor(stage, refresh) {
    this.#stage = stage;
    const read = () =>
      attempt(() => ask(`${this.#session?.path}/tasks/read`, { settings: this.#session?.settings }).then(refresh));
    this.#words.oninput = this.#format.onchange = () => this.#session && this.render(this.#session);
    byId("find").onsubmit = (event) => {
      event.preventDefault();
      const hits = [...byId("lines").querySelectorAll("button.hit")];
      const next = hits[(hits.findIndex((hit) => hit.ariaCurrent === "true") + 1) % hits.length];
      if (next instanceof HTMLElement) next.click();
      else if (this.#session?.job.tasks.read?.state !== "done") read();
    };
    byId("read").onclick = read;
    byId("read-frame").onclick = () => this.#readThisFrame();
    byId("stop-reading").onclick = () =>
      attempt(() => ask(`${this.#session?.path}/tasks/read/cancel`, {}).then(refresh));
    byId("copy-all").onclick = () => this.copy(null);
    byId("save-text").onclick = () => attempt(() => this.#save());
  }

  /** @param {string[]} formats */
  offer(formats) {
    this.#format.replaceChildren(
      ...formats.map((value) => element("option", { value }, `${FORMATS[value] ?? ""} (.${value})`)),
    );
  }

  /** @param {Box | null} box Copies the text in it, or else all of the frame's, with its layout. */
  copy(box) {
    return attempt(async () => {
      if (!this.#session) return;
      const { path, frame, settings } = this.#session;
      toast("Reading…");
      /** @type {Promise<string>} */
      const text = ask(`${path}/text`, { frame, settings, box, read: true });
      // A browser lets a page copy only during the gesture, so the clipboard gets a promise of the text.
      const content = text.then((read) => (read ? new Blob([read], { type: "text/plain" }) : Promise.reject()));
      const failure = await navigator.clipboard.write([new ClipboardItem({ "text/plain": content })]).catch(messageOf);
      const lines = (await text).split("\n").length - 1;
      if (lines && failure) throw new Error(failure);
      toast(lines ? `Copied ${count(lines, "line")}.` : "There is no text there.");
      if (frame === this.#session.frame) this.#readThisFrame();
    });
  }

  /** @param {Session} session */
  render(session) {
    const { job, media, settings, frame } = session;
    if (session !== this.#session) {
      this.#readFrames.clear();
      this.#words.value = "";
      this.#list("");
    }
    this.#session = session;
    const task = job.tasks.read;
    const isDone = task?.state === "done";
    const words = this.#words.value.trim();
    const isCurrent = isDone && sameSettings(task.settings, settings, READING_SETTINGS);
    const states = task && {
      queued: "Waiting to read…",
      running: `Reading · ${progressOf(task)}`,
      done: task.message || (isCurrent ? "" : "The text was read with other settings."),
      failed: task.message,
      cancelled: "",
    };
    const state = task && states ? states[task.state] : "";
    Object.assign(byId("reading-state"), { hidden: !state, className: task?.state === "failed" ? "fault" : "" });
    setText(byId("reading-state"), state);
    setText(byId("read"), isDone ? "Read it again" : "Read the text");
    byId("reading").hidden = isCurrent && !state;
    byId("read").hidden = isActive(task) || isCurrent;
    byId("read-frame").hidden = isActive(task) || isCurrent || media.still;
    byId("stop-reading").hidden = !isActive(task);
    Object.assign(byId("reading-progress"), { hidden: !isActive(task), value: task?.progress ?? 0 });
    byId("saving").hidden = !isDone;
    setText(byId("text-command"), task ? `${task.command} -o transcript.${this.#format.value}` : "");
    const wanted = JSON.stringify([
      job.id,
      isDone && task.queued_at,
      words || [frame, settings.crop, this.#readFrames.has(frame)],
    ]);
    if (wanted !== this.#shown) this.#load();
    this.#shown = wanted;
  }

  #readThisFrame() {
    if (!this.#session) return;
    if (!byId("lines").querySelector(".row, .hit")) this.#list("", "Reading…");
    this.#readFrames.add(this.#session.frame);
    this.render(this.#session);
  }

  async #fill() {
    if (!this.#session) return;
    const { job, path, frame, time, settings, media } = this.#session;
    const words = this.#words.value.trim();
    if (words && job.tasks.read?.state !== "done") return this.#list("", "Press Enter to read the text and search it.");
    if (words) {
      /** @type {{total: number, hits: Line[]}} */
      const { total, hits } = await ask(`${path}/find?${new URLSearchParams({ words })}`);
      const title = total > hits.length ? `The first ${hits.length} of ${count(total, "hit")}` : count(total, "hit");
      this.#list(
        title,
        total ? "" : "Those words are not on show at any time.",
        hits.map((hit) => this.#hit(hit, words)),
      );
      for (const hit of hits)
        byId("hit-marks").appendChild(element("i")).style.left = `${(100 * hit.time) / media.duration}%`;
      return;
    }
    /** @type {Line[] | null} */
    const lines = await ask(`${path}/lines`, { frame, settings, read: this.#readFrames.has(frame) });
    if (!lines)
      return this.#list("Text", "Read the text to search it, copy code and tables, or save it as slides or subtitles.");
    const rows = runs(lines, (first, line) => onOneRow(first.box, line.box));
    const blocks = runs(rows, (first, row) => first.length === row.length).map((block) => {
      const node = element("div", { className: "block" }, ...block.map((row) => this.#row(row)));
      node.style.setProperty("--columns", `${block[0].length}`);
      return node;
    });
    this.#list(media.still ? "Text" : `Text at ${clock(time)}`, rows.length ? "" : "No text is on show.", blocks);
    byId("copy-all").hidden = !rows.length;
  }

  /** @type {(title: string, note?: string, items?: HTMLElement[]) => void} */
  #list(title, note = "", items = []) {
    setText(byId("text-title"), title);
    byId("lines").replaceChildren(...(note ? [element("p", {}, note)] : items));
    byId("hit-marks").replaceChildren();
    byId("copy-all").hidden = true;
    this.#point(null);
  }

  /** @param {Box | null} highlight */
  #point(highlight) {
    Object.assign(this.#stage, { highlight }).draw();
  }

  /** @param {Line[]} lines Side by side, such as a table's cells. */
  #row(lines) {
    /** @param {Word} word */
    const shown = (word) => {
      if (!word.unsure) return word.text;
      const button = element("button", { className: "unsure", title: "Not certain. Show its pixels." }, word.text);
      button.onclick = () => attempt(() => this.#showPixels(word, button));
      return button;
    };
    const cells = lines.map(({ words }) =>
      element("span", { dir: "auto" }, ...words.flatMap((word) => [shown(word), " "])),
    );
    const row = element("div", { className: "row" }, ...cells);
    const box = enclosing(lines.map((line) => line.box));
    row.onpointerenter = () => this.#point(box);
    row.onpointerleave = () => this.#point(null);
    row.onclick = () => this.#stage.reveal(this.#stage.toPicture(box));
    return row;
  }

  /** @type {(line: Line, query: string) => HTMLElement} */
  #hit({ time, box, words }, query) {
    const sought = query.toLowerCase().split(/\s+/);
    const shown = words.map(({ text, unsure }) => {
      const tag = sought.some((word) => text.toLowerCase().includes(word)) ? "mark" : "span";
      return element(tag, { className: unsure ? "unsure" : "" }, text);
    });
    const when = this.#session?.media.still ? "" : element("time", {}, clock(time));
    const hit = element(
      "button",
      { className: "hit" },
      when,
      element("span", { dir: "auto" }, ...shown.flatMap((word) => [word, " "])),
    );
    hit.onclick = () => {
      for (const other of byId("lines").children) other.ariaCurrent = `${other === hit}`;
      hit.scrollIntoView({ block: "nearest" });
      this.#point(box);
      this.#stage.reveal(this.#stage.toPicture(box));
      // A transcript rounds its times to a millisecond, which may fall just short of the frame.
      this.#session?.seek(time + 0.001);
    };
    return hit;
  }

  /** @type {(word: Word, button: HTMLElement) => Promise<void>} */
  async #showPixels(word, button) {
    await this.#session?.refresh();
    const [left, top, right, bottom] = this.#stage
      .toPicture(word.box)
      .map((edge, n) => Math.round(edge) + [-16, -6, 16, 6][n]);
    for (const [side, picture] of Object.entries({ before: this.#stage.before, after: this.#stage.picture })) {
      const canvas = Object.assign(typed(`pixels-${side}`, HTMLCanvasElement), {
        width: right - left,
        height: bottom - top,
      });
      if (picture) penOf(canvas).drawImage(picture, -left, -top);
    }
    setText(byId("pixels-text"), word.text);
    byId("pixels").showPopover({ source: button });
  }

  async #save() {
    if (!this.#session) return;
    const { path, job } = this.#session;
    toast("Preparing the file…");
    const href = URL.createObjectURL(await (await request(`${path}/transcript/${this.#format.value}`)).blob());
    const download = `${job.name.replace(/\.[^.]*$/, "")}.${this.#format.value}`;
    element("a", { href, download }).click();
    URL.revokeObjectURL(href);
    toast(`Saved ${download}.`);
  }
}
