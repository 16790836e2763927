// The rating page. It never learns which clip is the source.

import { ask } from "../shared/api.js";
import { byId, element, messageOf, pause, setText, typed } from "../shared/dom.js";
import { Outbox } from "../shared/outbox.js";
import { fitting, Player } from "./player.js";

/** @typedef {{rater: string, trial: string, value: number | null}} Answer Null withdraws a vote. */

const SCALE = ["Much worse", "Worse", "Slightly worse", "About the same", "Slightly better", "Better", "Much better"];
const RETRY_MS = 1000;

/** @type {(value: number) => string} */
const signed = (value) => `${value > 0 ? "+" : value < 0 ? "−" : ""}${Math.abs(value)}`;

const name = typed("name", HTMLInputElement);
const [again, undo] = [typed("again", HTMLButtonElement), typed("undo", HTMLButtonElement)];
const buttons = SCALE.map((label, n) =>
  element("button", { onclick: () => vote(n - 3) }, element("b", {}, signed(n - 3)), label),
);
const player = new Player();
const study = await untilItWorks(() => ask("study"));
/** @type {Outbox<Answer>} */
const outbox = new Outbox(`rate ${study.name}`, () => {});
/** @type {string[]} The trials that this tab has voted on. */
const voted = JSON.parse(sessionStorage.getItem("voted") ?? "[]");
let trial = "";
let sign = 0;
let round = new AbortController();

/**
 * @template T
 * @param {() => Promise<T>} action
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
async function untilItWorks(action, signal) {
  for (;;) {
    try {
      const result = await action();
      signal?.throwIfAborted();
      setText(byId("fault"), "");
      return result;
    } catch (error) {
      signal?.throwIfAborted();
      setText(byId("fault"), `Trying again: ${messageOf(error)}. This browser keeps your votes until they are saved.`);
      await pause(RETRY_MS);
    }
  }
}

function sendAnswers() {
  return outbox.exclusively(async () => {
    for (const [key, answer] of outbox.items()) {
      const outcome = await ask("answers", answer);
      if (outcome === "replaced") setText(byId("note"), "That replaced a vote that you gave it in another tab.");
      if (outcome === "unknown trial") setText(byId("note"), "A vote waits for a clip that is no longer in the study.");
      else outbox.remove(key);
    }
  });
}

/** @type {(message: string, allowAnswers?: boolean) => void} */
function say(message, allowAnswers = false) {
  setText(byId("status"), message);
  byId("scale").hidden = again.hidden = !allowAnswers;
  undo.disabled = !voted.length;
  sign = 0;
}

/** @param {string} [repeated] A trial to show again, in place of the next. */
async function show(repeated) {
  round.abort();
  round = new AbortController();
  const { signal } = round;
  player.stop();
  say("Preparing the clips…");
  setText(byId("too-small"), "");
  sessionStorage.setItem("voted", JSON.stringify(voted));
  if (fitting(study) < 1) document.documentElement.requestFullscreen().catch(() => {});
  await untilItWorks(async () => {
    await sendAnswers();
    const state = await ask("next", { rater: name.value });
    signal.throwIfAborted();
    trial = repeated ?? state.trial;
    setText(byId("progress"), `${state.done} of ${state.total} rated`);
    if (!trial) return say("That was the last one. Thank you; your votes are saved.");
    await player.load(trial, signal);
    await player.play(say, signal);
    const { clip_size: full, shown_size: shown } = player.sizes;
    if (shown !== full)
      setText(
        byId("too-small"),
        `This screen is too small for a ${full} clip. Your vote records that you saw ${shown}.`,
      );
    say("Compared with the first, the second is…", true);
  }, signal).catch(() => {}); // It ends early only when another round has begun.
}

/** @param {number} value */
function vote(value) {
  if (byId("scale").hidden) return;
  outbox.add({ rater: name.value, trial, value, ...player.sizes });
  voted.push(trial);
  setText(byId("note"), `Your last vote was ${signed(value)}: ${SCALE[value + 3].toLowerCase()}.`);
  show();
}

/** A vote is typed as it is written on its button: "+3", "-1" or "0". */
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (!byId("welcome").hidden || event.altKey || event.repeat) return;
  if (event.ctrlKey || event.metaKey ? key === "z" : key === "u") return undo.click();
  if (event.ctrlKey || event.metaKey || byId("scale").hidden || key === "shift") return;
  const typedSign = sign;
  sign = key === "+" ? 1 : key === "-" ? -1 : 0;
  if (key === "r") again.click();
  else if (key === "0") vote(0);
  else if (/^[1-3]$/.test(key) && typedSign) vote(typedSign * Number(key));
  else if (/^\d$/.test(key)) setText(byId("note"), "Type a vote with its sign, from −3 to +3.");
});

again.onclick = () => show(trial);
undo.onclick = () => {
  const last = voted.pop();
  if (!last) return;
  outbox.add({ rater: name.value, trial: last, value: null });
  setText(byId("note"), "That vote is withdrawn. Here are its clips again.");
  show(last);
};
byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  if (sessionStorage.getItem("rater") !== name.value) voted.length = 0;
  sessionStorage.setItem("rater", name.value);
  byId("welcome").hidden = true;
  byId("actions").hidden = false;
  show();
};
byId("scale").append(...buttons);
name.value ||= sessionStorage.getItem("rater") ?? "";
typed("start", HTMLButtonElement).disabled = false;
untilItWorks(sendAnswers);
