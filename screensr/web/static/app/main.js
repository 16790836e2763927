// The app's page. The server holds the jobs; this asks for them every second and opens one.

import { ask } from "../shared/api.js";
import { coalesced } from "../shared/coalesced.js";
import { byId, messageOf, setText } from "../shared/dom.js";
import { Editor } from "./editor.js";
import { attempt, toast } from "./feedback.js";
import { Queue } from "./queue.js";
import { Session } from "./session.js";
import { TextPanel } from "./text.js";
import { acceptFiles } from "./uploads.js";

/** @import { State } from "./types.js" */

const POLL_MS = 1000;

/** @type {State | null} */
let state = null;
let openId = "";

const refresh = coalesced(async () => {
  const wasOffline = !byId("offline").hidden;
  /** @type {State | null} */
  const fresh = await ask("state").catch(() => null);
  byId("offline").hidden = Boolean(fresh);
  if (!fresh) return;
  if (!state) {
    editor.offer(fresh.models);
    text.offer(fresh.formats);
    setText(byId("folder"), fresh.folder);
  }
  const kept = state ? openId : sessionStorage.getItem("job");
  const isFirst = !state;
  state = fresh;
  const job = fresh.jobs.find(({ id }) => id === kept) ?? fresh.jobs.at(0);
  if (isFirst || (job?.id ?? "") !== openId || (wasOffline && !editor.session)) open(job?.id ?? "");
  else if (job && editor.session) {
    editor.session.job = job;
    if (wasOffline) editor.session.change({});
  }
  render();
});

const queue = new Queue((id) => id === openId || open(id), refresh);
const editor = new Editor(reveal, (box) => text.copy(box));
const text = new TextPanel(editor.stage, refresh);

/** @param {string} id Of a job that the server has just made. */
async function reveal(id) {
  await refresh();
  if (id !== openId) await open(id);
}

/** @type {(title: string, message: string, isFault?: boolean) => void} In place of the picture. */
function announce(title, message, isFault = false) {
  setText(byId("welcome-title"), title);
  Object.assign(byId("welcome-text"), { textContent: message, className: isFault ? "fault" : "" });
}

/** @param {string} id */
async function open(id) {
  const job = state?.jobs.find((job) => job.id === id);
  openId = id;
  sessionStorage.setItem("job", id);
  document.title = job ? `${job.name} · screensr` : "screensr";
  editor.open(null);
  if (!job)
    announce(
      "Drop a blurry recording here",
      "A meeting, a lecture or a screenshot. See it restored at once, then search and copy its text.",
    );
  else if (job.fault) announce("This file cannot be restored", job.fault, true);
  else announce(job.name, "Opening…");
  render();
  if (!job || job.fault) return;
  try {
    const media = await ask(`jobs/${id}/media`);
    if (id === openId) editor.open(new Session(job, media, editor.stage, render));
  } catch (error) {
    if (id === openId) announce("This file cannot be opened", messageOf(error), true);
  }
}

function render() {
  const { session } = editor;
  queue.render(state?.jobs ?? [], openId);
  byId("editor").hidden = byId("text").hidden = !session;
  byId("welcome").hidden = Boolean(session);
  if (!session) return;
  editor.render(session);
  text.render(session);
}

for (const line of document.querySelectorAll(".command-line")) {
  const copy = () => navigator.clipboard.writeText(line.querySelector("code")?.textContent ?? "");
  line
    .querySelector("button")
    ?.addEventListener("click", () => attempt(() => copy().then(() => toast("Command copied."))));
}
acceptFiles((id, isFirst) => (isFirst ? reveal(id) : refresh()));
addEventListener("keydown", (event) => {
  if (event.key !== "/" || !editor.session || document.activeElement === byId("words")) return;
  event.preventDefault();
  byId("words").focus();
});
refresh();
setInterval(refresh, POLL_MS);
