// Real users' conversations, and their messages that were not understood.

import { $, call, change, complain, counted, el, exampleRow, save } from "./common.js";

const GRAVE = ["failed action", "fallback"];

function conversation({ sender, updated, turns, troubles, quote }) {
  const onclick = () => change("start", { stored: sender }).then(() => (location.hash = "#chat"), complain);
  const when = new Date(1000 * updated).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const tags = troubles.map(([name, count]) =>
    el(GRAVE.includes(name) ? "span.tag.bad" : "span.tag", {}, count > 1 ? `${name} ×${count}` : name));
  return el("li", {}, el("button.panel", { onclick },
    el("p", {}, el("q", { dir: "auto" }, quote)),
    el("span.row", {}, tags, el("span.muted", {}, `${sender} · ${counted(turns, "turn")} · ${when}`))));
}

function group({ messages, count }) {
  // One whose own brackets would be read as an entity is offered, but not ticked.
  const rows = messages.map(({ text, marked_up, count: times }) =>
    exampleRow(marked_up ?? text, marked_up !== null, times > 1 && el("span.muted", {}, `×${times}`)));
  const intent = el("input.grow", { type: "text", required: true, ariaLabel: "Intent", placeholder: "An intent, old or new" });
  intent.setAttribute("list", "intents");
  const onsubmit = (event) => {
    event.preventDefault();
    const chosen = rows.map((row) => row.chosen()).filter(Boolean);
    const examples = chosen.map((marked_up) => ({ marked_up, intent: intent.value.trim() }));
    save({ examples }).then(drawReview).then(() => $("#groups .row:last-child input")?.focus(), complain);
  };
  return el("li", {}, el("form.panel", { onsubmit },
    el("p", {}, el("b", {}, counted(count, "message"))),
    rows,
    el("div.row", {}, intent, el("button", {}, "Add as examples"))));
}

export async function drawReview() {
  $("#review-note").textContent ||= "Reading the store…";
  const { conversations, groups, note } = await call("review");
  const usage = conversations.length ? "The troubled ones first. Open one to see why, and to teach from it." : "";
  $("#review-note").textContent = [usage, note].filter(Boolean).join(" ") || "None is stored yet.";
  $("#groups-note").textContent = groups.length
    ? "Grouped by meaning. A large group may be an intent that is missing."
    : "Nothing is waiting here.";
  $("#conversations").replaceChildren(...conversations.map(conversation));
  $("#groups").replaceChildren(...groups.map(group));
}
