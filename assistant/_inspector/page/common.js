// What every view uses: making elements, calling the server, and telling the user.

export const $ = (selector) => document.querySelector(selector);

/** The server's latest state of the chat and the project. main.js keeps it current. */
export const current = { revision: -1, turns: [], intents: [], unanswered: [], entities: {}, actions: [] };

/** Makes an element such as "p.muted". Strings among the children stay text. */
export function el(name, { list, ...properties } = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  if (list) element.setAttribute("list", list);
  element.classList.add(...classes);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

const GRAVE = ["failed action", "fallback", "no reply"];

export const troubleTag = (name, count = 1) =>
  el(GRAVE.includes(name) ? "span.tag.bad" : "span.tag", {}, count > 1 ? `${name} ×${count}` : name);

/** With a body, it posts. A refusal is thrown, with the server's words. */
export async function call(route, body) {
  const posting = { method: "POST", headers: { "Content-Type": "application/json" } };
  let response;
  try {
    response = await fetch(`/api/${route}`, body && { ...posting, body: JSON.stringify(body) });
  } catch {
    throw new Error("The inspector does not answer. Is it still running?");
  }
  const result = await response.json();
  if (!response.ok) throw new Error(result.message);
  return result;
}

/** Fetches the server's state, and has the page drawn again. */
export async function refresh() {
  const latest = await call("chat");
  if (latest.revision < current.revision && current.state !== "gone") return;
  Object.assign(current, latest);
  document.dispatchEvent(new Event("refreshed"));
}

/** Changes something. By the time it resolves, the page shows the change. */
export async function change(route, body = {}) {
  try {
    return await call(route, body);
  } finally {
    await refresh().catch(() => {});
  }
}

let fading;

export function tell(text) {
  $("#notice").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => ($("#notice").textContent = ""), 3000 + 40 * text.length);
}

export const complain = (error) => tell(error.message);

/** The view in the address, and its parameters: #review?search=parking. */
export function route() {
  const [name, ...query] = location.hash.slice(1).split("?");
  const view = ["overview", "review", "stories"].includes(name) ? name : "chat";
  return { view, parameters: Object.fromEntries(new URLSearchParams(query.join("?"))) };
}

export function address(view, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined && value !== null);
  return `#${view}?${new URLSearchParams(given)}`;
}
