// Every region of a clip as its crop above its text, the doubtful ones first.

import { ask, element } from "../shared/api.js";
import { confirmed, withText } from "./editor.js";

const tidy = (text) => text.normalize("NFKC").trim().replace(/\s+/g, " ");

export class Review {
  #visit = null;

  constructor(list, annotations, page) {
    Object.assign(this, { list, annotations, page });
  }

  close() {
    this.#visit = null;
    this.list.replaceChildren();
  }

  async open(clip) {
    const visit = (this.#visit = {});
    const frames = this.annotations.annotatedFrames(clip);
    const entries = [];
    for (const [done, frame] of frames.entries()) {
      this.list.replaceChildren(element("p", {}, `Reading frame ${done + 1} of ${frames.length}…`));
      const regions = this.annotations.regions(clip, frame);
      const checks = await ask(`clips/${clip}/frames/${frame}/check`, regions);
      if (visit !== this.#visit) return;
      entries.push(...checks.map((check, n) => ({ ...check, clip, frame, region: regions[n] })));
    }
    const doubt = (entry) => 2 * entry.disagree + entry.unreadable;
    entries.sort((a, b) => doubt(b) - doubt(a));
    const hint = entries.length
      ? "Enter confirms and moves on · Shift+Enter breaks the line · Tab skips · Alt+Delete removes · Esc goes back"
      : "This clip has no regions yet.";
    this.list.replaceChildren(element("p", {}, hint), ...entries.map((entry) => this.#card(entry)));
    this.list.querySelector("textarea")?.focus();
  }

  // Returns whether the region was still there to change.
  #replace(entry, replacements, gesture = null) {
    const regions = this.annotations.regions(entry.clip, entry.frame);
    const at = regions.findIndex((region) => JSON.stringify(region) === JSON.stringify(entry.region));
    if (at < 0) {
      this.page.say("That region has changed elsewhere; the list is read again.");
      this.page.attempt(() => this.open(entry.clip));
      return false;
    }
    [entry.region] = replacements;
    this.annotations.change(entry.clip, entry.frame, regions.toSpliced(at, 1, ...replacements), gesture);
    return true;
  }

  #card(entry) {
    const field = element("textarea", { value: entry.region.text, spellcheck: false, ariaLabel: "Text", maxLength: 20000 });
    const notes = element("small");
    const card = element("article", {}, element("img", { src: entry.crop, alt: "" }), field, notes);
    const describe = () => {
      const readings = Object.entries(entry.readings);
      const unreadable = !readings[0][1] || tidy(readings[0][1]) !== tidy(entry.region.text);
      const flags = [unreadable && "OCR cannot read this in the source", entry.disagree && "Engines disagree"].filter(Boolean);
      card.className = entry.region.origin === "ocr" ? "proposed" : "confirmed";
      notes.replaceChildren(
        `Frame ${entry.frame} · ${entry.region.origin === "ocr" ? "unconfirmed" : "confirmed"}`,
        ...flags.map((flag) => element("mark", {}, flag)),
        ...(flags.length ? readings.map(([engine, text]) => element("div", {}, `${engine}: ${text}`)) : []),
      );
    };
    const focusNext = () => (card.nextElementSibling ?? card).querySelector("textarea").focus();
    field.oninput = () => this.#replace(entry, [withText(entry.region, field.value)], entry) && describe();
    field.onkeydown = (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
        event.preventDefault();
        if (this.#replace(entry, [confirmed(entry.region)])) describe();
        focusNext();
      } else if (event.altKey && ["Delete", "Backspace"].includes(event.key)) {
        event.preventDefault();
        focusNext();
        if (this.#replace(entry, [])) card.remove();
      }
    };
    describe();
    return card;
  }
}
