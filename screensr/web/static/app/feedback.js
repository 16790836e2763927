// Short messages, and times as people say them.

import { byId, messageOf, setText } from "../shared/dom.js";

const TOAST_MS = 4000;
let timer = 0;

/** @param {string} message */
export function toast(message) {
  byId("toast").hidden = false;
  setText(byId("toast"), message);
  clearTimeout(timer);
  timer = setTimeout(() => Object.assign(byId("toast"), { hidden: true }), TOAST_MS);
}

/** @param {() => unknown} action A failure becomes a toast. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(`That failed: ${messageOf(error)}.`);
  }
}

/** @type {(seconds: number, decimals?: number) => string} As a player shows it: 1:05, or 1:01:05. */
export function clock(seconds, decimals = 0) {
  const whole = Math.floor(seconds + 1e-6);
  const [hours, minutes, rest] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60, whole % 60];
  const parts = hours ? [hours, minutes, rest] : [minutes, rest];
  const fraction = decimals
    ? Math.max(0, seconds - whole + 1e-6)
        .toFixed(6)
        .slice(1, decimals + 2)
    : "";
  return parts.map((part, n) => `${part}`.padStart(n ? 2 : 1, "0")).join(":") + fraction;
}

/** @param {number} seconds No more exact than an estimate is. */
export function roughly(seconds) {
  if (seconds < 7) return "a few seconds";
  if (seconds < 55) return `about ${5 * Math.round(seconds / 5)} s`;
  return seconds < 5400 ? `about ${Math.round(seconds / 60)} min` : `about ${(seconds / 3600).toFixed(1)} h`;
}
