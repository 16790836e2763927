// What the server sends. Boxes are in the source's pixels, and times in seconds of the whole recording.

/** @import { Box } from "../shared/boxes.js" */
/**
 * @typedef {object} Settings
 * @property {string} model
 * @property {number | null} scale
 * @property {Box | null} crop
 * @property {number | null} start
 * @property {number | null} end
 * @property {string | null} codec
 * @property {boolean} lossless
 */
/**
 * @typedef {object} Task
 * @property {Settings} settings
 * @property {"queued" | "running" | "done" | "cancelled" | "failed"} state
 * @property {number} queued_at
 * @property {number} progress From 0 to 1.
 * @property {number | null} seconds_left
 * @property {string} message
 * @property {string} command
 */
/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string} name
 * @property {boolean} is_copy
 * @property {string} fault
 * @property {Settings} settings
 * @property {{restore?: Task, read?: Task}} tasks
 */
/** @typedef {{folder: string, models: Record<string, string>, formats: string[], jobs: Job[]}} State */
/** @typedef {{width: number, height: number, duration: number, still: boolean}} Media */
/** @typedef {{text: string, box: Box, unsure: boolean}} Word */
/** @typedef {{frame: number, time: number, box: Box, words: Word[]}} Line */

/** @param {Task | undefined} task */
export const isActive = (task) => task?.state === "queued" || task?.state === "running";

/** @type {(a: Settings, b: Settings, keys?: string[]) => boolean} */
export const sameSettings = (a, b, keys = Object.keys(a)) => JSON.stringify(a, keys) === JSON.stringify(b, keys);
