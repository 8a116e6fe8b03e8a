// The conversation, with the reasons beside each turn.

import { $, change, complain, current, el, troubleTag } from "./common.js";
import { mayDiscard } from "./dialogs.js";
import { correctAction, correctMessage, saveLesson } from "./teach.js";

const share = (number) => number.toFixed(2);
const place = (text) => text && el("span.place", {}, text);

let sending = Promise.resolve();

/** Sends a message, after those that are under way. */
function send(text) {
  const sent = sending.then(async () => {
    $("#chat").ariaBusy = "true";
    await change("say", { text }).finally(() => ($("#chat").ariaBusy = "false"));
  });
  sending = sent.catch(() => {});
  return sent;
}

function value(given) {
  const written = given === null ? "unset" : JSON.stringify(given);
  return el("code", { title: written }, written.length > 60 ? `${written.slice(0, 59)}…` : written);
}

function said(message) {
  const pieces = message.segments.map(([text, entity]) => {
    if (!entity) return text;
    const mark = el("mark", {}, text);
    mark.dataset.entity = entity;
    return mark;
  });
  return el("p.bubble.user", { dir: "auto" }, pieces);
}

function button(given, isLatest) {
  const title = String(given?.title ?? given?.payload ?? given);
  const onclick = () => {
    send(String(given?.payload || title)).catch(complain);
    $("#composer input").focus();
  };
  // Those of earlier turns still work, but are not in the keyboard's way.
  return el("button", { onclick, tabIndex: isLatest ? 0 : -1 }, title);
}

function reply({ text, image, attachment, custom, buttons }, isLatest) {
  const isPicture = typeof image === "string" && /^(https?:|data:image\/)/i.test(image);
  const other = custom ?? attachment ?? (isPicture ? null : image);
  return [
    text && el("p.bubble.bot", { dir: "auto" }, text),
    isPicture && el("p.bubble.bot", {}, el("img", { src: image, alt: `Image: ${image.slice(0, 80)}` })),
    other && el("pre.bubble.bot", {}, JSON.stringify(other, null, 2)),
    buttons && el("div.row", {}, buttons.map((given) => button(given, isLatest))),
  ];
}

function rank([name, confidence]) {
  const filled = el("span");
  filled.style.width = `${100 * confidence}%`;
  return el("div.rank", {}, el("span", {}, name), el("span.bar", {}, filled), el("span.number", {}, share(confidence)));
}

function intent(turn) {
  const { message, ranking } = turn;
  const hasFallen = message.intent === "nlu_fallback";
  // With commands, it is those that say whether the message was understood.
  const isMissed = turn.is_missed && !turn.commands.length;
  const likely = ranking.filter(([, confidence], at) => at < 2 || confidence >= 0.02);
  const correct = { onclick: () => correctMessage(turn), ariaLabel: "Correct the intent or entities" };
  return [
    el("div.row", {},
      el("b", {}, message.intent ?? "none"),
      isMissed && el("span.tag", {}, "not understood"),
      message.is_taught && el("span.tag.good", {}, "corrected"),
      el("span.grow"),
      message.labelled && !turn.is_paused && el("button.link", correct, "Correct…")),
    !message.is_taught && el(hasFallen ? "div.fallen" : "div", {}, likely.map(rank)),
  ];
}

function command({ command: written, text, reason }) {
  return el("div.command", {},
    el("code", {}, written),
    el("div.muted", {}, text && el("q", { dir: "auto" }, text), text && reason && " · ", reason));
}

function commands(turn) {
  const lines = turn.commands.map(command);
  return lines.length && turn.is_missed ? [el("span.tag", {}, "not understood"), ...lines] : lines;
}

function neighbour({ text, intent, similarity, place: where }) {
  return el("div.near", {},
    el("span.number.muted", {}, share(similarity)),
    el("span", {}, el("q", {}, text), " ", el("span.muted", {}, intent), " ", place(where)));
}

function choice(chosen) {
  const { action, policy, confidence, outcome, error, source, runners_up } = chosen;
  // An ending that nothing contests needs no more than a line.
  const isPlain = action === "action_listen" && runners_up.every((bid) => bid.confidence <= 0.1);
  const others = runners_up.map((bid) => `${bid.action} ${share(bid.confidence)}`).join(", ");
  const correct = { onclick: () => correctAction(chosen), ariaLabel: `Correct ${action}` };
  return el("div.choice", {},
    chosen.part && el("div.part.muted", {}, "then, for ", el("q", { dir: "auto" }, chosen.part)),
    el("div.row", {},
      el(action === "action_listen" ? "span" : "b", {}, action),
      outcome && el(outcome === "failed" ? "span.tag.bad" : "span.tag", {}, outcome),
      policy === "you"
        ? el("span.tag.good", {}, "corrected")
        : el("span.muted", {}, confidence === null ? policy : `${policy} ${share(confidence)}`),
      el("span.grow"),
      el("button.link", correct, "Correct…")),
    error && el("pre.error", {}, error),
    !isPlain && (source || chosen.place)
      && el("div.row.muted", {}, source && el("span", {}, `${source.kind} '${source.name}'`), place(chosen.place)),
    !isPlain && others && el("div.muted", { title: runners_up.map((bid) => bid.policy).join(", ") }, `over ${others}`));
}

function reasons(turn) {
  const asking = turn.requested_slot ? `, asking for ${turn.requested_slot}` : "";
  const parts = {
    Intent: turn.message ? intent(turn) : [],
    Commands: commands(turn),
    Nearest: turn.nearest.map(neighbour),
    Entities: (turn.message?.entities ?? []).map(([name, given]) => el("div", {}, `${name} `, value(given))),
    Slots: turn.slots.map(({ name, before, after }) => el("div", {}, `${name} `, value(before), " → ", value(after))),
    Form: turn.form ? [turn.form + asking] : [],
    Actions: turn.choices.map(choice),
  };
  const filled = Object.entries(parts).filter(([, lines]) => lines.length);
  return el("dl.why", {}, filled.map(([title, lines]) => el("div", {}, el("dt", {}, title), el("dd", {}, lines))));
}

function turnRow(turn, isLatest) {
  const replies = turn.replies.flatMap((given) => reply(given, isLatest));
  const silence = !turn.replies.length && el("p.muted", {}, turn.is_paused ? "The bot is paused." : "No reply.");
  const troubles = turn.troubles.length && el("div.row.troubles", {}, turn.troubles.map((name) => troubleTag(name)));
  return el("li.turn", {}, el("div.talk", {}, turn.message && said(turn.message), replies, silence, troubles), reasons(turn));
}

let drawn = [];

/** Turns that have not changed are left alone, and with them the focus and the scrolling. */
export function drawChat({ turns, origin }) {
  const list = $("#turns");
  const wanted = turns.map((turn, at) => JSON.stringify([turn, at === turns.length - 1]));
  let kept = 0;
  while (kept < wanted.length && wanted[kept] === drawn[kept]) kept += 1;
  while (list.children.length > kept) list.lastChild.remove();
  list.append(...turns.slice(kept).map((turn) => turnRow(turn, turn === turns.at(-1))));
  drawn = wanted;

  $("#welcome").hidden = turns.length > 0;
  $("#undo").disabled = $("#save").disabled = !turns.length;
  $("#copy-of").hidden = origin === null;
  $("#copy-of").textContent = `A copy of the conversation “${origin}”. Its user sees nothing that you do here.`;
  if (kept < turns.length) {
    list.lastChild.scrollIntoView();
    $("#spoken").textContent = turns.at(-1).replies.map(({ text }) => text ?? "").join(" ");
  }
}

$("#composer").onsubmit = (event) => {
  event.preventDefault();
  const field = event.target.elements.text;
  const text = field.value.trim();
  if (!text) return;
  field.value = "";
  send(text).catch((error) => {
    field.value ||= text;
    complain(error);
  });
};

/** Starts a new chat, or a copy of a stored conversation at one of its turns. */
export async function startChat(stored = null, turn = 0) {
  const { version: chat, turns, is_saved } = current;
  const isCorrected = ({ message, choices }) => message?.is_taught || choices.some(({ policy }) => policy === "you");
  // "New chat" says what it does, so it asks only where there is teaching to lose.
  const hasWork = !is_saved && turns.some(stored === null ? isCorrected : Boolean);
  if (hasWork && !(await mayDiscard())) return;
  await change("start", { chat, stored });
  location.hash = "#chat";
  const row = stored !== null && $("#turns").children[turn];
  if (!row) return $("#composer input").focus();
  row.classList.add("sought");
  await new Promise((resolve) => setTimeout(resolve)); // for the view to be shown
  row.scrollIntoView();
}

$("#undo").onclick = () => change("undo", { chat: current.version }).then(() => $("#composer input").focus(), complain);
$("#restart").onclick = () => startChat().catch(complain);
$("#save").onclick = () => saveLesson();
