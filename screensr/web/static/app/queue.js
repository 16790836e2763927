// The list of jobs. Cards are updated in place, so that the focus stays where it is.

import { addressOf, ask } from "../shared/api.js";
import { byId, element, setText, typed } from "../shared/dom.js";
import { attempt, clock, roughly } from "./feedback.js";
import { isActive } from "./types.js";

/** @import { Job, Task } from "./types.js" */

/** @param {Task} task For a running one: "42% · about 2 min left". */
export const progressOf = ({ progress, seconds_left }) =>
  `${Math.floor(100 * progress)}%${seconds_left === null ? "" : ` · ${roughly(seconds_left)} left`}`;

/** @param {Job} job */
function stateOf({ name, fault, tasks: { restore, read } }) {
  if (fault) return fault.replace(`${name}: `, "");
  if (!restore) return isActive(read) ? "Reading the text" : "Not restored yet";
  const { model, crop, start, end } = restore.settings;
  const range = (start || end) && `${clock(start ?? 0)}–${end ? clock(end) : "end"}`;
  return {
    queued: "Waiting",
    running: progressOf(restore),
    cancelled: "Cancelled",
    failed: restore.message,
    done: ["Done", model, crop && "cropped", range, restore.message].filter(Boolean).join(" · "),
  }[restore.state];
}

/** @type {(job: Job) => Promise<boolean>} Asks only if work would be lost. */
function confirmRemoval(job) {
  if (!Object.keys(job.tasks).length) return Promise.resolve(true);
  const dialog = typed("confirm", HTMLDialogElement);
  setText(byId("confirm-title"), `Remove ${job.name}?`);
  const copy = job.is_copy ? " and the app's copy of the file" : "";
  setText(byId("confirm-text"), `This deletes the job's results${copy}. Your original and your downloads stay.`);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => Object.assign(dialog, { onclose: () => resolve(dialog.returnValue === "remove") }));
}

class Card {
  state = element("small");
  progress = element("progress", { ariaLabel: "Restoring" });

  /**
   * @param {Job} job
   * @param {(id: string) => void} onOpen
   * @param {() => Promise<void>} refresh
   */
  constructor(job, onOpen, refresh) {
    const path = `jobs/${job.id}`;
    /** @type {(label: string, action: () => Promise<unknown>) => HTMLButtonElement} */
    const button = (label, action) =>
      element("button", { className: "quiet", onclick: () => attempt(() => action().then(refresh)) }, label);
    this.job = job;
    this.open = element("button", { className: "open", title: job.name, onclick: () => onOpen(job.id) });
    if (!job.fault) this.open.append(element("img", { src: addressOf(`${path}/thumbnail`), alt: "" }));
    this.open.append(element("b", {}, job.name), this.state);
    this.download = element(
      "a",
      { className: "button quiet", href: addressOf(`${path}/result`), download: "" },
      "Download",
    );
    this.cancel = button("Cancel", () => ask(`${path}/tasks/restore/cancel`, {}));
    this.resume = button("Resume", () => ask(`${path}/tasks/restore`, { settings: this.job.tasks.restore?.settings }));
    const remove = button("Remove", async () => (await confirmRemoval(this.job)) && ask(`${path}/remove`, {}));
    const actions = element("div", { className: "actions" }, this.download, this.cancel, this.resume, remove);
    this.node = element("li", {}, this.open, this.progress, actions);
  }

  /** @type {(job: Job, isOpen: boolean) => void} */
  render(job, isOpen) {
    const task = job.tasks.restore;
    const hadFocus = this.node.contains(document.activeElement);
    this.job = job;
    this.open.ariaCurrent = `${isOpen}`;
    this.node.title = task?.command ?? "";
    this.node.dataset.state = job.fault ? "failed" : (task?.state ?? "new");
    setText(this.state, stateOf(job));
    this.state.className = this.node.dataset.state === "failed" ? "fault" : "";
    this.progress.value = task?.progress ?? 0;
    this.progress.hidden = this.cancel.hidden = !isActive(task);
    this.download.hidden = task?.state !== "done";
    this.resume.hidden = task?.state !== "cancelled" && task?.state !== "failed";
    if (hadFocus && !this.node.querySelector(":focus:not([hidden])")) this.open.focus();
  }
}

export class Queue {
  /** @type {Map<string, Card>} */
  #cards = new Map();

  /**
   * @param {(id: string) => void} onOpen
   * @param {() => Promise<void>} refresh
   */
  constructor(onOpen, refresh) {
    this.onOpen = onOpen;
    this.refresh = refresh;
  }

  /** @type {(jobs: Job[], openId?: string) => void} Jobs come newest first. */
  render(jobs, openId) {
    const ids = new Set(jobs.map(({ id }) => id));
    for (const [id, card] of this.#cards) {
      if (ids.has(id)) continue;
      if (card.node.contains(document.activeElement)) byId("add").focus();
      card.node.remove();
      this.#cards.delete(id);
    }
    for (const job of jobs.toReversed()) {
      const card = this.#cards.get(job.id) ?? new Card(job, this.onOpen, this.refresh);
      this.#cards.set(job.id, card);
      if (!card.node.isConnected) byId("jobs").prepend(card.node);
      card.render(job, job.id === openId);
    }
  }
}
