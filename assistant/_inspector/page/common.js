// What every view uses: making elements, calling the server, and telling the user.

export const $ = (selector) => document.querySelector(selector);

/** Makes an element such as "p.muted". Strings among the children stay text. */
export function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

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

let changes = Promise.resolve();

/** Changes something, after any change under way, and has the page drawn again. */
export function change(route, body = {}) {
  const done = changes.then(async () => {
    document.body.ariaBusy = "true";
    try {
      return await call(route, body);
    } finally {
      document.body.ariaBusy = "false";
      document.dispatchEvent(new Event("changed"));
    }
  });
  changes = done.catch(() => {});
  return done;
}

let fading;

export function tell(text) {
  $("#notice").textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => ($("#notice").textContent = ""), 3000 + 40 * text.length);
}

export const complain = (error) => tell(error.message);

export async function save(lesson) {
  const paths = await change("save", lesson);
  tell(paths.length ? `Saved to ${paths.join(", ")}.` : "The training data has that already.");
}

/** A line with a tick and an editable example. `chosen()` gives its text if it is ticked. */
export function exampleRow(markedUp, isTicked, ...after) {
  const tick = el("input", { type: "checkbox", defaultChecked: isTicked, ariaLabel: `Add ${markedUp}` });
  const text = el("input.grow", { type: "text", defaultValue: markedUp, ariaLabel: "Example" });
  const row = el("div.row.example", {}, tick, text, ...after);
  row.chosen = () => (tick.checked ? text.value : null);
  return row;
}
