// Requests to the server, with the token from the page's address.

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The server answered, and said no. Asking again will not help. */
export class Refusal extends Error {}

/**
 * For a link, a picture or a video, which cannot send the token as a header.
 * @param {string} path
 * @param {Record<string, string>} query
 */
export const addressOf = (path, query = {}) => `/api/${path}?${new URLSearchParams({ ...query, token })}`;

/**
 * A POST if there is a body, and otherwise a GET.
 * @param {string} path
 * @param {unknown} [body]
 */
export async function request(path, body) {
  const headers = { "X-Token": token, "Content-Type": "application/json" };
  const options = body === undefined ? { headers } : { headers, method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Refusal(typeof detail === "string" ? detail : `the server refused (${response.status})`);
}

/** @type {(path: string, body?: unknown) => Promise<any>} */
export const ask = async (path, body) => (await request(path, body)).json();

/** @type {(path: string, body?: unknown) => Promise<ImageBitmap>} */
export const askPicture = async (path, body) => createImageBitmap(await (await request(path, body)).blob());
