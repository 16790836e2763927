// The commands: one table gives the keys, the buttons and the list that the page shows.

import { element } from "../shared/dom.js";
import { ARROWS } from "../shared/viewer.js";

/** @import { Page } from "./page.js" */
/** @typedef {(event: {key?: string, shiftKey: boolean, altKey: boolean}) => unknown} Action */
/**
 * @typedef {object} Command
 * @property {string} label
 * @property {string[]} keys
 * @property {string} [shown] How the list writes its keys.
 * @property {Action} [run]
 * @property {Action} [inReview] What it does in the review list, where `run` does not apply.
 * @property {boolean} [moves] It goes to another frame, so later keys wait for it.
 * @property {boolean} [steps] It need not wait for a frame to load, so holding its key is quick.
 */

/** @type {(page: Page) => Record<string, Command[]>} */
export function commands(page) {
  const { editor, review, viewer } = page;
  /** @type {(run: Action) => Pick<Command, "run" | "inReview">} */
  const anywhere = (run) => ({ run, inReview: run });
  /** @type {Action} */
  const arrow = (event) => {
    const [dx, dy] = ARROWS[event.key ?? ""] ?? [0, 0];
    const stride = event.shiftKey ? 10 : 1;
    if (editor.selected.length) editor.nudge([dx * stride, dy * stride], event.altKey);
    else if (event.shiftKey) viewer.pan(-80 * dx, -80 * dy);
    else if (dx) return page.stepFrames(dx);
  };
  /** @type {(event: {key?: string}, back: string) => number} */
  const way = (event, back) => (event.key?.toLowerCase() === back.toLowerCase() ? -1 : 1);
  // biome-ignore format: it reads best as a table
  return {
    Regions: [
      { label: "Propose by OCR", keys: ["p"], run: () => editor.propose() },
      { label: "Confirm, go to next", keys: ["Enter"], run: () => editor.confirm(), inReview: () => review.confirm() },
      { label: "Edit text", keys: ["e"], run: () => page.editText(), inReview: () => review.editText() },
      { label: "Next, previous", keys: ["Tab"], shown: "Tab ⇧Tab", run: (e) => editor.step(e.shiftKey ? -1 : 1), inReview: (e) => review.step(e.shiftKey ? -1 : 1) },
      { label: "Also select next", keys: ["a"], run: () => editor.step(1, true) },
      { label: "Select all", keys: ["Control+a"], run: () => editor.select(editor.regions.map(({ id }) => id)) },
      { label: "Select none", keys: ["Escape"], shown: "Esc", run: () => editor.select([]), inReview: () => review.close() },
      { label: "New box (or drag)", keys: ["n"], run: () => editor.addAtCentre() },
      { label: "Nudge; ⇧ by ten", keys: Object.keys(ARROWS), shown: "←↑↓→", steps: true, run: arrow, inReview: (e) => review.step(["ArrowUp", "ArrowLeft"].includes(e.key ?? "") ? -1 : 1) },
      { label: "Resize", keys: [], shown: "Alt+←↑↓→" },
      { label: "Read again", keys: ["r"], run: () => editor.read() },
      { label: "Split", keys: ["x"], run: () => editor.split() },
      { label: "Merge", keys: ["m"], run: () => editor.merge() },
      { label: "Delete", keys: ["Delete", "Backspace"], shown: "Del", run: () => editor.remove(), inReview: () => review.remove() },
      { label: "Carry regions here", keys: ["c"], run: () => editor.carry() },
      { label: "Undo", keys: ["Control+z"], moves: true, ...anywhere((e) => page.travel(e.shiftKey ? "redo" : "undo")) },
      { label: "Redo", keys: ["Control+y"], moves: true, ...anywhere(() => page.travel("redo")) },
      { label: "Review this clip", keys: ["v"], run: () => review.open(page.playhead.clip), inReview: () => review.close() },
    ],
    Frames: [
      { label: "Step (or ← →)", keys: [",", "."], steps: true, run: (e) => page.stepFrames(way(e, ",")) },
      { label: "Step a second", keys: ["PageUp", "PageDown"], shown: "PgUp PgDn", moves: true, run: (e) => page.stepSeconds(way(e, "PageUp")) },
      { label: "Annotated frame", keys: ["[", "]"], moves: true, run: (e) => page.stepAnnotated(way(e, "[")) },
      { label: "Suggested frame", keys: ["s"], moves: true, run: () => page.nextSuggestion() },
      { label: "Go to frame", keys: ["g"], run: () => page.timeline.askFrame() },
      { label: "Previous, next clip", keys: ["k", "j"], moves: true, ...anywhere((e) => page.stepClips(way(e, "k"))) },
    ],
    View: [
      { label: "Zoom (or wheel)", keys: ["+", "=", "-"], shown: "+ −", run: (e) => viewer.zoomStep(way(e, "-")) },
      { label: "True size", keys: ["1"], run: () => viewer.zoomTo(1) },
      { label: "Fit", keys: ["0"], run: () => viewer.fit() },
      { label: "Pan (or right-drag)", keys: [], shown: "⇧←↑↓→" },
      { label: "Go to the warning", keys: ["w"], ...anywhere(() => page.status.focusBanner()) },
    ],
  };
}

/** @param {KeyboardEvent} event */
function keyOf({ key, altKey, ctrlKey, metaKey }) {
  if (altKey && (key === "Backspace" || key === "Delete" || /^\w$/.test(key))) return `Alt+${key}`;
  const plain = key.length === 1 ? key.toLowerCase() : key;
  return (ctrlKey || metaKey) && !altKey ? `Control+${plain}` : plain;
}

const isInField = () => Boolean(document.activeElement?.matches("input, textarea, select, #banner button"));

/** @type {(page: Page, list: HTMLElement) => void} */
export function bindKeys(page, list) {
  const groups = commands(page);
  const all = Object.values(groups).flat();
  // Keys that come while the page is going to another frame wait for it, and then act in order.
  let queue = Promise.resolve();
  let waiting = 0;

  /** @param {() => unknown} action */
  function enqueue(action) {
    waiting++;
    queue = queue.then(async () => {
      await page.playhead.loading;
      await action();
      waiting--;
    });
  }

  /** @type {(command: Command | undefined, event: Parameters<Action>[0]) => Promise<void> | undefined} */
  function perform(command, event) {
    const done = page.attempt(() => (page.review.isOpen ? command?.inReview : command?.run)?.(event));
    return command?.moves ? done : undefined;
  }

  /** @type {(command: Command | undefined, event: KeyboardEvent) => unknown} A key that had to wait. */
  function replay(command, event) {
    if (!isInField()) return perform(command, event);
    if (keyOf(event).length === 1) return document.execCommand("insertText", false, event.key);
    if (event.key === "Backspace") return document.execCommand("delete");
    return document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { key: event.key }));
  }

  addEventListener("keydown", (event) => {
    const key = keyOf(event);
    const command = all.find(({ keys }) => keys.includes(key));
    const undoes = page.review.isOpen && (key === "Control+z" || key === "Control+y");
    if (event.defaultPrevented || (isInField() && !undoes) || (!command && key.length > 1)) return;
    event.preventDefault();
    if (waiting || (page.playhead.loading && !command?.steps)) {
      if (!event.repeat) enqueue(() => (undoes ? perform : replay)(command, event));
      return;
    }
    const moving = perform(command, event);
    if (moving) enqueue(() => moving);
  });

  for (const [title, group] of Object.entries(groups)) {
    const buttons = group.map((command) => {
      const names = command.keys.map((key) =>
        key.replace("Control", "Ctrl").replace(/\b[a-z]$/, (c) => c.toUpperCase()),
      );
      const button = element("button", { tabIndex: -1, disabled: !command.run }, command.label);
      button.append(element("kbd", {}, command.shown ?? names.join(" ")));
      button.classList.toggle("frame-only", !command.inReview);
      button.onmousedown = (event) => event.preventDefault();
      button.onclick = (event) => enqueue(() => perform(command, event));
      return button;
    });
    list.append(element("h2", {}, title), ...buttons);
  }
}
