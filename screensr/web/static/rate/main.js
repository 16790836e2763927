// The rating page. It never learns which clip is the source.

import { ask, byId, element, token } from "../shared/api.js";

const SCALE = ["Much worse", "Worse", "Slightly worse", "About the same", "Slightly better", "Better", "Much better"];
const SHORTEST_SHOWING_MS = 2000;
const GAP_MS = 500;

const videos = [byId("first"), byId("second")];
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const buttons = SCALE.map((label, n) => {
  const answer = n - 3;
  return element("button", { onclick: () => attempt(() => vote(answer)) },
    `${answer > 0 ? "+" : answer < 0 ? "−" : ""}${Math.abs(answer)} ${label} `, element("kbd", {}, `(${n + 1})`));
});
let trial = null;

function say(message, isFault = false) {
  Object.assign(byId("status"), { textContent: message, className: isFault ? "fault" : "" });
}

function allowAnswers(allowed) {
  for (const button of [...buttons, byId("again")]) button.disabled = !allowed;
}

async function attempt(action) {
  try {
    await action();
  } catch (error) {
    say(`${error.message}. Reload the page to go on; earlier votes are saved.`, true);
  }
}

async function play() {
  allowAnswers(false);
  for (const [position, video] of videos.entries()) {
    say(position ? "Second" : "First");
    await pause(GAP_MS);
    video.currentTime = 0;
    await video.play();
    // One pixel of the clip on each of the screen's, where it fits.
    video.style.width = `${video.videoWidth / devicePixelRatio}px`;
    video.hidden = false;
    await Promise.all([pause(SHORTEST_SHOWING_MS), video.ended || new Promise((resolve) => (video.onended = resolve))]);
    video.hidden = true;
  }
  say("Compared with the first, the second is…");
  allowAnswers(true);
}

async function next() {
  allowAnswers(false);
  say("Preparing the clips…");
  const state = await ask("next", { rater: byId("name").value });
  trial = state.trial;
  byId("progress").textContent = `${state.done} of ${state.total} rated`;
  byId("scale").hidden = trial === null;
  if (trial === null) return say("That was the last one. Thank you; your votes are saved.");
  videos.forEach((video, position) => (video.src = `/api/trials/${trial}/clips/${position}?token=${token}`));
  await play();
}

async function vote(answer) {
  allowAnswers(false);
  await ask(`trials/${trial}/vote`, { answer });
  await next();
}

byId("scale").prepend(...buttons);
allowAnswers(false);
byId("again").onclick = () => attempt(play);
byId("welcome").onsubmit = (event) => {
  event.preventDefault();
  byId("welcome").hidden = true;
  attempt(next);
};
addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey) (event.key === "r" ? byId("again") : buttons[Number(event.key) - 1])?.click();
});
