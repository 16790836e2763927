// Every region of a clip as a card with its crop above its text, the doubtful ones first.
// A card takes the keys as commands, until E or a click moves the focus into its text.

import { ask } from "../shared/api.js";
import { element, messageOf } from "../shared/dom.js";
import { confirmed, find, kindOf, put, withText } from "./regions.js";

/** @import { Page } from "./page.js" */
/** @import { Region } from "./regions.js" */
/** @typedef {{crop?: string, readings: Record<string, string>, fault?: string}} Check */
/** @typedef {{frame: number, region: Region, check: Check}} Entry */
/** @typedef {Entry & {node: HTMLElement, field: HTMLTextAreaElement, notes: HTMLElement}} Card */

const HINT = "Enter confirms and moves on · E edits · ↑ ↓ skip · Del removes · Ctrl+Z undoes · Esc goes back";

/** @param {string} text */
const tidy = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ");

/** @type {(entry: Entry) => {rank: number, flag?: string}} The higher the rank, the likelier a wrong label. */
function verdict({ region, check }) {
  const readings = Object.values(check.readings).map(tidy);
  const agreeing = readings.filter((reading) => reading && reading === tidy(region.text)).length;
  if (check.fault) return { rank: 5, flag: check.fault };
  if (agreeing === readings.length) return { rank: 0 };
  if (agreeing) return { rank: 1, flag: "Engines disagree" };
  if (!readings.some(Boolean)) return { rank: 2, flag: "OCR cannot read this in the source" };
  if (readings.length > 1 && new Set(readings).size === 1) return { rank: 4, flag: "Both engines read another text" };
  return { rank: 3, flag: "No engine reads this text" };
}

export class Review {
  isOpen = false;
  #clip = 0;
  #visits = 0;
  /** @type {Card[]} */
  #cards = [];
  /** @type {Card | undefined} */
  #current;

  /**
   * @param {HTMLElement} list
   * @param {Page} page
   */
  constructor(list, page) {
    this.list = list;
    this.page = page;
  }

  close() {
    this.#reset(false);
    this.page.viewer.canvas.focus();
  }

  /** @param {boolean} isOpen */
  #reset(isOpen) {
    this.isOpen = isOpen;
    this.#cards = [];
    this.#current = undefined;
    this.list.replaceChildren();
    document.body.classList.toggle("reviewing", isOpen);
    return ++this.#visits;
  }

  /** @param {number} clip */
  async open(clip) {
    const visit = this.#reset(true);
    this.#clip = clip;
    const frames = this.page.annotations.annotatedFrames(clip);
    /** @type {Entry[]} */
    const entries = [];
    for (const [done, frame] of frames.entries()) {
      this.list.replaceChildren(element("p", {}, `Reading frame ${done + 1} of ${frames.length}…`));
      const regions = this.page.annotations.regions(clip, frame);
      const checks = await ask(`clips/${clip}/frames/${frame}/check`, regions).catch((error) =>
        regions.map(() => ({ readings: {}, fault: messageOf(error) })),
      );
      if (visit !== this.#visits) return;
      entries.push(...regions.map((region, n) => ({ frame, region, check: checks[n] })));
    }
    this.#cards = entries.sort((a, b) => verdict(b).rank - verdict(a).rank).map((entry) => this.#card(entry));
    const hint = element("p", {}, entries.length ? HINT : "This clip has no regions yet.");
    this.list.replaceChildren(hint, ...this.#cards.map((card) => card.node));
    this.render();
    this.#cards[0]?.node.focus();
  }

  /** Follows changes, whoever made them. A removed region's card stays while it is being typed in. */
  render() {
    for (const card of this.#cards) {
      const region = find(this.page.annotations.regions(this.#clip, card.frame), card.region.id);
      card.node.hidden = !region && document.activeElement !== card.field;
      if (!region || region === card.region) continue;
      card.region = region;
      this.#describe(card);
    }
  }

  /** @type {(clip: number, frame: number, id?: string) => Promise<void> | void} After an undo or a redo. */
  reveal(clip, frame, id) {
    const card = this.#cards.find((card) => card.frame === frame && card.region.id === id);
    if (clip !== this.#clip || !card) return this.open(clip);
    if (document.activeElement !== card.field) card.node.focus();
  }

  /** @param {number} direction Returns whether there is a card that way. */
  step(direction) {
    const ordered = direction > 0 ? this.#cards : this.#cards.toReversed();
    const next = ordered
      .slice(this.#current ? ordered.indexOf(this.#current) + 1 : 0)
      .find((card) => !card.node.hidden);
    (next ?? this.#current)?.node.focus();
    return Boolean(next);
  }

  editText() {
    this.#current?.field.focus();
    this.#current?.field.select();
  }

  confirm() {
    const card = this.#current;
    if (!card || card.node.hidden) return;
    if (!card.region.text.trim()) {
      this.editText();
      return this.page.say("Type its text first.");
    }
    this.#change(card, (regions) => put(regions, confirmed(card.region)));
    this.step(1);
  }

  remove() {
    const card = this.#current;
    if (!card) return;
    this.#change(card, (regions) => regions.filter(({ id }) => id !== card.region.id));
    if (!this.step(1)) this.step(-1);
  }

  /** @type {(card: Card, change: (regions: Region[]) => Region[], gesture?: unknown) => void} */
  #change({ frame }, change, gesture) {
    this.page.history.change(this.#clip, frame, change(this.page.annotations.regions(this.#clip, frame)), gesture);
  }

  /** @param {Card} card */
  #describe(card) {
    const { flag } = verdict(card);
    const readings = flag ? Object.entries(card.check.readings) : [];
    if (card.field.value !== card.region.text) card.field.value = card.region.text;
    card.node.className = kindOf(card.region);
    card.notes.replaceChildren(
      `Frame ${card.frame} · ${card.region.origin === "ocr" ? "unconfirmed" : "confirmed"}`,
      flag ? element("mark", {}, flag) : "",
      ...readings.map(([engine, text]) => element("div", {}, `${engine}: ${text}`)),
    );
  }

  /** @type {(entry: Entry) => Card} */
  #card(entry) {
    const field = element("textarea", { spellcheck: false, ariaLabel: "Text", maxLength: 20000, tabIndex: -1 });
    const notes = element("small");
    const crop = entry.check.crop ? element("img", { src: entry.check.crop, alt: "" }) : "";
    const card = { ...entry, field, notes, node: element("article", { tabIndex: 0 }, crop, field, notes) };
    card.node.addEventListener("focusin", () => {
      this.#current = card;
    });
    field.oninput = () => this.#change(card, (regions) => put(regions, withText(card.region, field.value)), card);
    field.onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") card.node.focus();
      else if (event.key === "Enter" && !event.shiftKey) this.confirm();
      else return;
      event.preventDefault();
    };
    this.#describe(card);
    return card;
  }
}
