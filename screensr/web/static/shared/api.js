// Requests to the server, with the token from the page's address.

export const token = new URLSearchParams(location.search).get("token");

export const byId = (id) => document.getElementById(id);

// Children are nodes or strings, and strings never become markup.
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export async function request(path, body) {
  const headers = { "X-Token": token, "Content-Type": "application/json" };
  const options = body === undefined ? { headers } : { headers, method: "POST", body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => ({}));
  const message = typeof answer.detail === "string" ? answer.detail : `the server refused (${response.status})`;
  throw Object.assign(new Error(message), { status: response.status, answer });
}

export const ask = async (path, body) => (await request(path, body)).json();
