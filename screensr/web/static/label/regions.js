// A region, and lists of them. Neither is ever changed in place.

/** @import { Box } from "../shared/boxes.js" */
/**
 * @typedef {object} Region
 * @property {string} id Unique on its frame.
 * @property {Box} box
 * @property {string} text
 * @property {string | null} origin "ocr" until a person confirms it.
 * @property {string} extra The keys that screensr does not know, as JSON text.
 */
/**
 * @typedef {object} Step A change to one region. Null is a region that does not exist.
 * @property {string} id
 * @property {Region | null} before
 * @property {Region | null} after
 * @property {string | null} follows The region before it in the list, for when it must be inserted.
 */

/** @type {(fields: Pick<Region, "box" | "text"> & Partial<Region>) => Region} */
export const newRegion = (fields) => ({ origin: "ocr", extra: "{}", ...fields, id: crypto.randomUUID().slice(0, 8) });

/** @param {Region} region */
export const kindOf = (region) => (!region.text.trim() ? "empty" : region.origin === "ocr" ? "proposed" : "confirmed");

/** @type {(region: Region, text: string) => Region} Typing confirms no proposal, but makes other text a person's. */
export const withText = (region, text) => ({
  ...region,
  text: text.toWellFormed(),
  origin: region.origin === "ocr" ? "ocr" : "person",
});

/** @type {(region: Region) => Region} */
export const confirmed = (region) => (kindOf(region) === "proposed" ? { ...region, origin: "person" } : region);

/** @type {(a: Region | null, b: Region | null) => boolean} */
export const equal = (a, b) =>
  a === b ||
  (!!a && !!b && a.text === b.text && a.origin === b.origin && a.extra === b.extra && `${a.box}` === `${b.box}`);

/** @type {(regions: Region[], id: string) => Region | null} */
export const find = (regions, id) => regions.find((region) => region.id === id) ?? null;

/** @type {(regions: Region[], region: Region) => Region[]} In place of its earlier self, or else last. */
export const put = (regions, region) =>
  find(regions, region.id) ? regions.map((other) => (other.id === region.id ? region : other)) : [...regions, region];

/** @type {(before: Region[], after: Region[]) => Step[]} */
export function difference(before, after) {
  const places = new Map(after.map((region, n) => [region.id, n]));
  const earlier = new Map(before.map((region) => [region.id, region]));
  const removed = before.flatMap((region, n) =>
    places.has(region.id) ? [] : [{ id: region.id, before: region, after: null, follows: before[n - 1]?.id ?? null }],
  );
  const others = after.map((region, n) => ({
    id: region.id,
    before: earlier.get(region.id) ?? null,
    after: region,
    follows: after[n - 1]?.id ?? null,
  }));
  return [...removed, ...others.filter((step) => !equal(step.before, step.after))];
}

/** @type {(regions: Region[], step: Step) => Region[]} */
export function applied(regions, { id, after, follows }) {
  if (!after) return regions.filter((region) => region.id !== id);
  const place = follows === null ? 0 : regions.findIndex((region) => region.id === follows) + 1 || regions.length;
  return find(regions, id) ? put(regions, after) : regions.toSpliced(place, 0, after);
}
