// The middle of the page: the picture with its tools, the settings, and the button that restores.

import { addressOf, ask } from "../shared/api.js";
import { byId, element, setText, typed } from "../shared/dom.js";
import { attempt, clock, roughly } from "./feedback.js";
import { progressOf } from "./queue.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
import { isActive, sameSettings } from "./types.js";

/** @import { Box } from "../shared/boxes.js" */
/** @import { Session } from "./session.js" */

const HINTS = {
  crop: "Drag over the part to keep, or use the arrows and Shift. Enter applies, Delete clears.",
  select: "Drag over text to copy it with its layout, or use the arrows, Shift and Enter.",
};

export class Editor {
  /** @type {Session | null} */
  session = null;
  stage = new Stage(typed("canvas", HTMLCanvasElement), typed("split", HTMLInputElement));
  timeline = new Timeline(() => this.session);
  #scale = typed("scale", HTMLSelectElement);
  #codec = typed("codec", HTMLSelectElement);
  #lossless = typed("lossless", HTMLInputElement);
  #restore = typed("restore", HTMLButtonElement);
  #download = typed("download", HTMLAnchorElement);

  /**
   * @param {(id: string) => Promise<void>} onQueued
   * @param {(box: Box) => void} onSelected
   */
  constructor(onQueued, onSelected) {
    const { stage } = this;
    stage.onPaint = () => setText(byId("zoom"), `${Math.round(100 * stage.zoom)}%`);
    stage.onBox = (isFinal) => {
      if (isFinal && stage.tool === "select" && stage.box) onSelected(stage.box);
      else if (isFinal && stage.tool === "crop") this.useTool(null);
      else if (stage.tool === "crop") this.session?.change({ crop: stage.box });
    };
    for (const tool of /** @type {const} */ (["crop", "select"]))
      byId(tool).onclick = () => this.useTool(stage.tool === tool ? null : tool);
    byId("doubt").onclick = () =>
      this.session && Object.assign(this.session, { showsDoubt: !this.session.showsDoubt }).refresh();
    byId("zoom").onclick = () => (stage.zoom === 1 ? stage.fit() : stage.zoomTo(1));
    byId("zoom-in").onclick = () => stage.zoomStep(1);
    byId("zoom-out").onclick = () => stage.zoomStep(-1);
    byId("options").onchange = () =>
      this.session?.change({
        scale: Number(this.#scale.value) || null,
        codec: this.#codec.value || null,
        lossless: this.#lossless.checked,
      });
    byId("whole").onclick = () => {
      stage.box = null;
      this.session?.change({ crop: null, start: null, end: null });
    };
    this.#restore.onclick = () =>
      attempt(async () => {
        this.useTool(null);
        if (!this.session) return;
        const { path, settings, seconds } = this.session;
        await onQueued(await ask(`${path}/tasks/restore`, { settings, seconds }));
      });
    addEventListener("keydown", (event) => this.#press(event));
  }

  /** @param {Record<string, string>} models Their descriptions, by name. */
  offer(models) {
    const choices = Object.entries(models).map(([model, title]) => {
      const onchange = () => this.session?.change({ model });
      return element(
        "label",
        { title },
        element("input", { type: "radio", name: "model", value: model, onchange }),
        model,
      );
    });
    byId("models").replaceChildren(...choices);
  }

  /** @param {Session | null} session */
  open(session) {
    if (this.session) this.session.isClosed = true;
    this.session = session;
    Object.assign(this.stage, { tool: null, box: null, highlight: null, before: null, doubt: null }).show(null);
    session?.change({});
  }

  /** @param {"crop" | "select" | null} tool Leaving the crop tool applies its box. */
  useTool(tool) {
    const { stage, session } = this;
    if (!session || tool === stage.tool) return;
    const crop = stage.tool === "crop" ? stage.box : session.settings.crop;
    Object.assign(stage, { tool, box: tool === "crop" ? crop : null }).draw();
    if (tool) stage.canvas.focus();
    if (`${crop}` === `${session.settings.crop}`) session.refresh();
    else session.change({ crop });
  }

  /** @param {KeyboardEvent} event */
  #press({ key, ctrlKey, metaKey, altKey }) {
    const isTyping = document.activeElement?.matches("input[type=search], select, dialog *");
    if (!this.session || isTyping || ctrlKey || metaKey || altKey) return;
    if (key === "Escape") this.useTool(null);
    else if (key === "," || key === ".") this.timeline.step(key === "," ? -1 : 1);
    else if (key === "i" || key === "o") this.timeline.setEdge(key === "i" ? "start" : "end", this.session.time);
  }

  /** @param {Session} session */
  render(session) {
    const { job, media, settings, faults, isRestoring } = session;
    const { tool } = this.stage;
    byId("editor").classList.toggle("still", media.still);
    setText(byId("name"), job.name);
    for (const choice of byId("models").querySelectorAll("input")) choice.checked = choice.value === settings.model;
    for (const id of ["crop", "select"]) byId(id).ariaPressed = `${tool === id}`;
    setText(byId("crop-label"), tool === "crop" ? "Apply" : "Crop");
    byId("doubt").ariaPressed = `${session.showsDoubt}`;
    const doubt = session.showsDoubt ? "Red marks the text that the model is unsure of." : "";
    setText(byId("hint"), faults.picture || (tool ? HINTS[tool] : doubt));
    byId("hint").className = faults.picture ? "fault" : "";
    setText(byId("before-name"), tool ? "" : `Before · ${media.width}×${media.height}`);
    setText(byId("after-name"), isRestoring ? "Restoring…" : `After · ${settings.model}`);
    byId("after-name").className = isRestoring ? "busy" : "";
    this.#scale.value = `${settings.scale ?? ""}`;
    this.#codec.value = settings.codec ?? "";
    this.#lossless.checked = settings.lossless;
    this.timeline.render(session);
    this.#renderPlan(session);
  }

  /** @param {Session} session */
  #renderPlan({ job, path, media, settings, plan, seconds, faults }) {
    const task =
      job.tasks.restore && sameSettings(job.tasks.restore.settings, settings) ? job.tasks.restore : undefined;
    const [start, end] = [settings.start ?? 0, settings.end ?? media.duration];
    const length = settings.start || settings.end ? `${clock(start, 1)} to ${clock(end, 1)}` : `${clock(end)} long`;
    const parts = [plan && `${plan.width}×${plan.height}`, settings.crop && "cropped", !media.still && length];
    const estimate = seconds === null ? "Working out how long it takes…" : `Takes ${roughly(seconds)} on this computer`;
    const states = task && {
      queued: "Waiting for the jobs before it",
      running: progressOf(task),
      done: task.message || "Restored",
      failed: task.message,
      cancelled: estimate,
    };
    setText(byId("plan-size"), parts.filter(Boolean).join(" · "));
    setText(byId("plan-time"), faults.settings || (task && states ? states[task.state] : estimate));
    byId("plan-time").className = faults.settings || task?.state === "failed" ? "fault" : "";
    setText(byId("command"), plan?.command ?? "");
    const hadFocus = document.activeElement === this.#restore;
    setText(this.#restore, isActive(task) ? "Restoring…" : task ? "Resume" : "Restore");
    this.#restore.ariaDisabled = `${isActive(task)}`; // A disabled button would lose the focus.
    this.#download.href = addressOf(`${path}/result`);
    this.#download.hidden = task?.state !== "done";
    this.#restore.hidden = !this.#download.hidden;
    if (hadFocus && this.#restore.hidden) this.#download.focus();
  }
}
