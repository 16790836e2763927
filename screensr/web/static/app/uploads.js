// Adding files, by dropping, pasting or choosing them. The browser streams each from disk.

import { addressOf } from "../shared/api.js";
import { byId, element, messageOf, setText, typed } from "../shared/dom.js";

/** @type {(file: File, onProgress: (share: number) => void, signal: AbortSignal) => Promise<string>} The job's id. */
function send(file, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const upload = Object.assign(new XMLHttpRequest(), { responseType: "json" }); // fetch reports no progress.
    upload.open("POST", addressOf("uploads", { name: file.name }));
    upload.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    upload.onloadend = () => {
      if (upload.status === 200) resolve(upload.response);
      else reject(new Error(upload.response?.detail ?? `${file.name}: not a file, or the server does not answer`));
    };
    signal.onabort = () => upload.abort();
    upload.send(file);
  });
}

/** @param {(id: string, isFirst: boolean) => Promise<void>} onAdded */
export function acceptFiles(onAdded) {
  const chooser = typed("files", HTMLInputElement);
  let queue = Promise.resolve();

  /** @param {FileList | null | undefined} files */
  function add(files) {
    for (const [n, file] of [...(files ?? [])].entries()) {
      const stop = new AbortController();
      const [state, progress] = [
        element("small", {}, "Copying…"),
        element("progress", { value: 0, ariaLabel: "Copying" }),
      ];
      const cancel = element("button", { className: "quiet" }, "Cancel");
      const actions = element("div", { className: "actions" }, cancel);
      const card = element("li", {}, element("b", {}, file.name), state, progress, actions);
      cancel.onclick = () => {
        stop.abort();
        card.remove();
      };
      byId("uploads").append(card);
      queue = queue.then(async () => {
        try {
          await onAdded(await send(file, (value) => Object.assign(progress, { value }), stop.signal), n === 0);
          card.remove();
        } catch (error) {
          Object.assign(state, { className: "fault", textContent: messageOf(error) });
          setText(cancel, "Dismiss");
          progress.remove();
        }
      });
    }
  }

  for (const id of ["add", "choose"]) byId(id).onclick = () => chooser.click();
  chooser.onchange = () => {
    add(chooser.files);
    chooser.value = "";
  };
  addEventListener("paste", (event) => add(event.clipboardData?.files));
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") add(event.dataTransfer.files);
    });
  addEventListener("beforeunload", (event) => byId("uploads").querySelector("progress") && event.preventDefault());
}
