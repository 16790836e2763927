// The labelling page: ties the parts together, and keeps the panels up to date.

import { Annotations } from "./annotations.js";
import { ask, byId, element } from "../shared/api.js";
import { Editor, withText } from "./editor.js";
import { bind, commands } from "./keys.js";
import { Playhead } from "./playhead.js";
import { Review } from "./review.js";
import { Viewer, kindOf } from "../shared/viewer.js";

const SUGGEST_AFTER_MS = 800;
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

let frames = 1;
let suggested = { clip: null, frames: [] };
let lastClip = null;

const page = {
  reviewing: false,

  say(message) {
    byId("message").textContent = message;
  },

  async attempt(action) {
    try {
      await action();
    } catch (error) {
      page.say(`That failed: ${error.message}.`);
    }
  },

  render() {
    editor.selection = editor.selection.filter((n) => n < editor.regions.length);
    Object.assign(viewer, { regions: editor.regions, selection: editor.selection });
    viewer.draw();
    renderSelection();
    renderCounts();
    renderSaving();
    renderTimeline();
  },

  stepFrames: (step) => playhead.go(playhead.wanted.clip, playhead.wanted.frame + step),
  stepSeconds: async (step) => page.stepFrames(step * Math.max(1, Math.round((await playhead.timing()).rate))),
  stepClips: (step) => playhead.go((playhead.wanted.clip + step + annotations.clips.length) % annotations.clips.length, 0),
  stepAnnotated: (step) => cycle(annotations.annotatedFrames(playhead.clip), step, "This clip has no annotated frame yet."),
  askFrame: () => byId("frame").select(),

  async nextSuggestion() {
    page.say("Looking for frames…");
    await suggest();
    page.say("");
    return cycle(suggested.frames, 1, "No frame is unlike those already annotated.");
  },

  editText() {
    if (!editor.selection.length) editor.step(1);
    byId("text").focus();
    byId("text").select();
  },

  async travel(direction) {
    const step = annotations[direction]();
    if (!step) return page.say(`Nothing to ${direction}.`);
    editor.select([]);
    await playhead.go(step.clip, step.frame);
    if (page.reviewing) await review.open(step.clip);
  },

  toggleReview() {
    page.reviewing = !page.reviewing;
    document.body.classList.toggle("reviewing", page.reviewing);
    if (page.reviewing) return review.open(playhead.clip);
    review.close();
    byId("canvas").focus();
  },
};

const annotations = new Annotations(() => page.render());
const playhead = new Playhead(showFrame);
const viewer = new Viewer(byId("canvas"), {
  select: (selection) => editor.select(selection),
  toggle: (index) => editor.toggle(index),
  moved: (boxes) => editor.update((region, n) => ({ ...region, box: boxes.get(n) ?? region.box })),
  drawn: (box) => page.attempt(() => editor.add(box)),
  painted: () => (byId("zoom").textContent = `${Math.round(100 * viewer.zoom)}%`),
});
const editor = new Editor(annotations, playhead, viewer, page);
const review = new Review(byId("review"), annotations, page);

function cycle(numbers, step, otherwise) {
  const ordered = numbers.toSorted((a, b) => step * (a - b));
  if (!ordered.length) return page.say(otherwise);
  return playhead.go(playhead.clip, ordered.find((number) => step * (number - playhead.frame) > 0) ?? ordered[0]);
}

async function suggest() {
  const { clip } = playhead;
  const found = await ask(`clips/${clip}/suggestions`);
  if (clip === playhead.clip) suggested = { clip, frames: found };
  renderTimeline();
}

function showFrame(picture) {
  const failed = picture instanceof Error;
  if (viewer.regions.length) editor.lastAnnotated = viewer.regions[0].frame;
  editor.selection = [];
  viewer.show(failed ? null : picture);
  page.say(failed ? `Cannot show it: ${picture.message}.` : "");
  byId("clip").value = playhead.clip;
  byId("frame").value = playhead.frame;
  if (playhead.clip !== lastClip) page.attempt(enterClip);
  page.render();
  byId("canvas").dataset.frame = playhead.frame;
}

async function enterClip() {
  const clip = (lastClip = playhead.clip);
  editor.lastAnnotated = null;
  byId("frames").textContent = "indexing…";
  if (page.reviewing) page.attempt(() => review.open(clip));
  const timing = await playhead.timing();
  if (clip !== playhead.clip) return;
  frames = timing.frames;
  byId("scrub").max = byId("frame").max = frames - 1;
  byId("frames").textContent = `of 0–${frames - 1}`;
  renderTimeline();
  setTimeout(() => clip === playhead.clip && page.attempt(suggest), SUGGEST_AFTER_MS);
}

function renderSelection() {
  const region = editor.selection.length === 1 && viewer.picture ? editor.selected[0] : null;
  const [field, crop] = [byId("text"), byId("crop")];
  if (!region && document.activeElement === field) byId("canvas").focus();
  field.disabled = crop.hidden = !region;
  if (field.value !== (region?.text ?? "")) field.value = region?.text ?? "";
  const states = { empty: "has no text", proposed: "unconfirmed", confirmed: "confirmed" };
  byId("selected").textContent = region
    ? `Region ${editor.selection[0] + 1} of ${editor.regions.length}: ${states[kindOf(region)]}`
    : `${editor.selection.length} of ${count(editor.regions.length, "region")} selected`;
  if (!region) return;
  const [left, top, right, bottom] = region.box;
  Object.assign(crop, { width: right - left + 6, height: bottom - top + 6 });
  crop.style.width = `${2 * crop.width}px`;
  crop.getContext("2d").drawImage(viewer.picture, 3 - left, 3 - top);
}

function renderCounts() {
  const regions = annotations.clips.flatMap((clip) => [...clip.frames.values()].flat());
  const characters = regions.reduce((sum, region) => sum + region.text.length, 0);
  const taken = annotations.clips.map((_, clip) => annotations.annotatedFrames(clip).length);
  const short = annotations.clips.filter((clip, n) => taken[n] < (clip.still ? 1 : 2)).length;
  byId("counts").textContent = [
    count(regions.length, "region"),
    count(characters, "character"),
    `${regions.filter((region) => region.origin === "ocr").length} unconfirmed`,
    `${count(short, "clip")} with fewer than two frames`,
  ].join(" · ");
  annotations.clips.forEach(({ name }, n) => {
    const [option, label] = [byId("clip").options[n], `${name} (${count(taken[n], "frame")})`];
    if (option.textContent !== label) option.textContent = label;
  });
}

function renderSaving() {
  const { conflict, fault, unsaved } = annotations;
  const problem = conflict ? "changed elsewhere" : fault;
  byId("status").textContent = problem ? `${unsaved ? "Not saved" : "Cannot save"}: ${problem}` : unsaved ? "Saving…" : "Saved";
  byId("status").className = problem ? "fault" : "";
  const appears = conflict && byId("conflict").hidden;
  byId("conflict").hidden = !conflict;
  if (!appears) return;
  byId("conflict-text").textContent =
    `Frame ${conflict.frame} of ${annotations.clips[conflict.clip].name} was changed in another tab or program. Undo brings back the version that you drop.`;
  byId("conflict").focus();
}

function renderTimeline() {
  const taken = annotations.annotatedFrames(playhead.clip);
  const offered = suggested.clip === playhead.clip ? suggested.frames.filter((frame) => !taken.includes(frame)) : [];
  const mark = (kind) => (frame) => {
    const button = element("button", { className: kind, title: `Frame ${frame}: ${kind}`, tabIndex: -1 });
    button.style.left = `${(100 * Math.min(frame, frames - 1)) / Math.max(1, frames - 1)}%`;
    button.onpointerdown = () => page.attempt(() => playhead.go(playhead.clip, frame));
    return button;
  };
  byId("marks").replaceChildren(...taken.map(mark("annotated")), ...offered.map(mark("suggested")));
  byId("scrub").value = playhead.wanted.frame;
}

function listen() {
  const toCanvas = () => byId("canvas").focus();
  const goTo = (clip, frame) => page.attempt(() => playhead.go(Number(clip), Math.trunc(Number(frame)) || 0));
  byId("clip").onchange = (event) => goTo(event.target.value, 0).then(toCanvas);
  byId("scrub").oninput = (event) => goTo(playhead.clip, event.target.value);
  byId("scrub").onpointerup = toCanvas;
  byId("frame").onchange = (event) => goTo(playhead.clip, event.target.value);
  byId("frame").onkeydown = (event) => {
    if (["Enter", "Escape"].includes(event.key)) toCanvas();
  };
  byId("text").oninput = (event) => editor.update((region) => withText(region, event.target.value), "typing");
  byId("text").onkeydown = (event) => {
    const confirms = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!confirms && event.key !== "Escape") return;
    event.preventDefault();
    if (confirms) editor.confirm();
    toCanvas();
  };
  for (const [id, keepMine] of [["keep-mine", true], ["take-theirs", false]])
    byId(id).onclick = () => (annotations.resolve(keepMine), toCanvas());
  byId("conflict").onkeydown = (event) => event.stopPropagation();
  for (const type of ["keydown", "keyup"])
    byId("canvas").addEventListener(type, (event) => event.key === " " && (viewer.panning = type === "keydown"));
  addEventListener("beforeunload", (event) => annotations.unsaved && event.preventDefault());
  bind(commands(page, editor, viewer), byId("keys"), page);
  toCanvas();
}

page.attempt(async () => {
  await annotations.start();
  document.title = `${annotations.file} · screensr label`;
  annotations.clips.forEach((_, n) => byId("clip").append(element("option", { value: n })));
  listen();
  await playhead.go(0, 0);
  if (viewer.picture && !editor.regions.length) page.say("S finds a good frame, P proposes its text, and Enter confirms each region.");
});
