// The commands: one table gives the keys, the buttons and the list that the page shows.

import { element } from "../shared/api.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function commands(page, editor, viewer) {
  const arrow = (event) => {
    const [dx, dy] = ARROWS[event.key] ?? [0, 0];
    const stride = event.shiftKey ? 10 : 1;
    if (editor.selection.length) editor.nudge(dx * stride, dy * stride, event.altKey);
    else if (event.shiftKey) viewer.pan(-80 * dx, -80 * dy);
    else return dx && page.stepFrames(dx);
  };
  const command = (label, keys, run, shown = keys.map(name).join(" ")) => ({ label, keys, run, shown });
  return {
    Regions: [
      command("Propose by OCR", ["p"], () => editor.propose()),
      command("Confirm, go to next", ["Enter"], () => editor.confirm()),
      command("Edit text", ["e"], () => page.editText()),
      command("Next, previous", ["Tab"], (event) => editor.step(event.shiftKey ? -1 : 1), "Tab ⇧Tab"),
      command("Also select next", ["a"], () => editor.step(1, true)),
      command("Select all", ["Control+a"], () => editor.select([...editor.regions.keys()])),
      command("Select none", ["Escape"], () => (page.reviewing ? page.toggleReview() : editor.select([])), "Esc"),
      command("New box (or drag)", ["n"], () => editor.addAtCentre()),
      command("Nudge; ⇧ by ten", Object.keys(ARROWS), arrow, "←↑↓→"),
      command("Resize", [], null, "Alt+←↑↓→"),
      command("Read again", ["r"], () => editor.read()),
      command("Split", ["x"], () => editor.split()),
      command("Merge", ["m"], () => editor.merge()),
      command("Delete", ["Delete", "Backspace"], () => editor.remove(), "Del"),
      command("Carry regions here", ["c"], () => editor.carry()),
      command("Undo", ["Control+z"], (event) => page.travel(event.shiftKey ? "redo" : "undo")),
      command("Redo", ["Control+y"], () => page.travel("redo")),
      command("Review this clip", ["v"], () => page.toggleReview()),
    ],
    Frames: [
      command("Step (or ← →)", [",", "."], (event) => page.stepFrames(event.key === "," ? -1 : 1)),
      command("Step a second", ["PageUp", "PageDown"], (event) => page.stepSeconds(event.key === "PageUp" ? -1 : 1), "PgUp PgDn"),
      command("Annotated frame", ["[", "]"], (event) => page.stepAnnotated(event.key === "[" ? -1 : 1)),
      command("Suggested frame", ["s"], () => page.nextSuggestion()),
      command("Go to frame", ["g"], () => page.askFrame()),
      command("Previous, next clip", ["k", "j"], (event) => page.stepClips(event.key === "k" ? -1 : 1)),
    ],
    View: [
      command("Zoom (or wheel)", ["+", "=", "-"], (event) => viewer.zoomTo(2 ** (Math.round(Math.log2(viewer.zoom)) + (event.key === "-" ? -1 : 1))), "+ −"),
      command("True size", ["1"], () => viewer.zoomTo(1)),
      command("Fit", ["0"], () => viewer.fit()),
      command("Pan (or right-drag)", [], null, "⇧←↑↓→"),
    ],
  };
}

const name = (key) => key.replace("Control", "Ctrl").replace(/\b[a-z]$/, (letter) => letter.toUpperCase());

export function bind(groups, list, page) {
  const all = Object.values(groups).flat();
  for (const [title, group] of Object.entries(groups)) {
    const buttons = group.map(({ label, shown, run }) =>
      element("button", { tabIndex: -1, disabled: !run, onmousedown: (event) => event.preventDefault(), onclick: (event) => page.attempt(() => run(event)) },
        label, element("kbd", {}, shown)));
    list.append(element("h2", {}, title), ...buttons);
  }
  addEventListener("keydown", (event) => {
    if (event.target.matches("input, textarea, select, #conflict button") && !(page.reviewing && event.key === "Escape")) return;
    const plain = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const key = (event.ctrlKey || event.metaKey) && !event.altKey ? `Control+${plain}` : plain;
    const found = all.find((command) => command.keys.includes(key));
    if (!found || (page.reviewing && !["v", "j", "k", "Escape", "Control+z", "Control+y"].includes(key))) return;
    event.preventDefault();
    page.attempt(() => found.run(event));
  });
}
