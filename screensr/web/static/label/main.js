import { ask } from "../shared/api.js";
import { byId, messageOf, setText } from "../shared/dom.js";
import { bindKeys } from "./keys.js";
import { Page } from "./page.js";

async function start() {
  const project = await ask("project");
  const page = new Page(project);
  const { annotations } = page;
  document.title = `${project.file} · screensr label`;
  await annotations.sync();
  const place = JSON.parse(sessionStorage.getItem("place") ?? "{}");
  const clip = annotations.clips.findIndex(({ name }) => name === place.name);
  const shown = page.go(Math.max(clip, 0), clip < 0 ? 0 : place.frame);
  bindKeys(page, byId("keys"));
  addEventListener("beforeunload", (event) => annotations.unsaved && event.preventDefault());
  await shown;
  if (annotations.waitingClips.length)
    page.say(`Unsaved edits wait for ${annotations.waitingClips.join(", ")}. Run the command with that clip too.`);
  else if (page.viewer.picture && !page.editor.regions.length)
    page.say("S finds a good frame, P proposes its text, and Enter confirms each region.");
}

start().catch((error) => setText(byId("message"), `Cannot start: ${messageOf(error)}. Reload to try again.`));
