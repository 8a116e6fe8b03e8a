// The messages that were not understood, in groups that can be taught or dismissed.

import { exampleRow } from "./annotator.js";
import { $, call, change, complain, counted, current, el } from "./common.js";
import { save } from "./dialogs.js";

const [GROUPS_AT_ONCE, MESSAGES_AT_ONCE] = [15, 8];

// What was typed is kept by message, since groups change, and outlasts a reload.
const draftOf = (key) => JSON.parse(sessionStorage.getItem(`draft ${key}`)) ?? {};
const keepDraft = (key, draft) => sessionStorage.setItem(`draft ${key}`, JSON.stringify(draft));
const dropDraft = (key) => sessionStorage.removeItem(`draft ${key}`);

function typedFor({ key }) {
  const { fields } = draftOf(key);
  return fields && Object.values(fields).some(Boolean) ? fields : null;
}

/** Splits a group that has joined messages for which different things were typed. */
function keptApart({ messages }) {
  const first = messages.map(typedFor).find(Boolean);
  const parts = new Map();
  for (const message of messages) {
    const typed = JSON.stringify(typedFor(message) ?? first);
    parts.set(typed, [...(parts.get(typed) ?? []), message]);
  }
  return [...parts.values()].map((own) => ({ messages: own, count: own.reduce((sum, { count }) => sum + count, 0) }));
}

function messageRow({ key, count, labelled }) {
  const draft = { labelled, isTicked: true, ...draftOf(key) };
  const readAs = labelled.intent && labelled.intent !== "nlu_fallback" && `read as ${labelled.intent}`;
  const note = [readAs, count > 1 && `×${count.toLocaleString()}`].filter(Boolean).join(" ");
  return Object.assign(exampleRow(draft.labelled, draft.isTicked, note && el("span.muted", {}, note)), { key });
}

function group({ messages, count }) {
  const typed = messages.map(typedFor).find(Boolean) ?? {};
  const input = (name, properties) => el("input.grow", { type: "text", name, defaultValue: typed[name] ?? "", autocomplete: "off", ...properties });
  const intent = input("intent", { required: true, list: "intents", ariaLabel: "Intent", placeholder: "An intent, old or new" });
  const text = input("text", { ariaLabel: "The bot's answer", placeholder: "What the bot says" });
  const action = input("action", { list: "actions", ariaLabel: "Or an action", placeholder: "Or an action that it has" });
  const answer = el("div.answer", {}, el("p.muted"), el("div.row", {}, text, action));
  const [list, error, add] = [el("div"), el("p.error", { role: "alert" }), el("button", {}, "Add as examples")];
  const more = el("button.link", { type: "button", onclick: () => showMessages(messages.length) });
  const rows = () => [...list.children];

  function showMessages(wanted) {
    list.append(...messages.slice(list.children.length, wanted).map(messageRow));
    more.hidden = wanted >= messages.length;
    more.textContent = `Show ${messages.length - wanted} more. Only those shown are added.`;
  }

  function offerAnswer() {
    const name = intent.value.trim();
    const isNew = name && !current.intents.includes(name);
    const lacksAnswer = isNew || current.unanswered.includes(name);
    answer.hidden = !lacksAnswer && !text.value && !action.value;
    answer.firstChild.textContent = lacksAnswer
      ? `${isNew ? "This intent is new" : "No story or rule has this intent"}. How should the bot answer it?`
      : "The bot answers this intent already. Clear these, or choose a new name.";
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (add.ariaDisabled) return;
    const [name, ticked] = [intent.value.trim(), rows().filter((row) => row.chosen())];
    const given = { intent: name, text: text.value.trim(), action: action.value.trim() };
    [add.ariaDisabled, add.textContent, error.textContent] = ["true", "Saving…", ""];
    try {
      const examples = ticked.map((row) => ({ ...row.chosen(), intent: name }));
      if (!(await save({ examples, answer: given.text || given.action ? given : null }))) return;
      for (const row of rows()) keepDraft(row.key, { ...row.draft(), fields: null });
      for (const row of ticked) dropDraft(row.key);
      // An edited message is no example as it was sent, and would come back.
      const edited = ticked.filter((row) => row.chosen().text !== messages.find(({ key }) => key === row.key).labelled.text);
      if (edited.length) await call("dismiss", { keys: edited.map(({ key }) => key) });
      await drawGroups();
    } catch (failure) {
      error.textContent = failure.message;
    } finally {
      [add.ariaDisabled, add.textContent] = [null, "Add as examples"];
    }
  }

  function oninput() {
    const fields = { intent: intent.value, text: text.value, action: action.value };
    for (const row of rows()) keepDraft(row.key, { ...row.draft(), fields });
    offerAnswer();
  }

  const dismiss = () => change("dismiss", { keys: messages.map(({ key }) => key) }).then(() => drawGroups()).catch(complain);
  showMessages(Math.max(MESSAGES_AT_ONCE, messages.findLastIndex(({ key }) => draftOf(key).labelled) + 1));
  offerAnswer();
  return el("li", { offerAnswer }, el("form.panel", { onsubmit, oninput },
    el("div.row", {}, el("b.grow", {}, counted(count, "message")), el("button.link", { type: "button", onclick: dismiss }, "Dismiss")),
    list, more, el("div.row", {}, intent, add), answer, error));
}

let [period, result, shown, asked] = [{}, null, GROUPS_AT_ONCE, 0];

/** A group that has not changed is left alone, and with it the focus. */
function draw() {
  const { groups, left_out, known, dismissed } = result;
  const list = $("#groups");
  const wanted = new Map(groups.slice(0, shown).flatMap(keptApart).map((given) => [JSON.stringify(given), given]));
  const kept = new Map([...list.children].map((item) => [item.content, item]));
  for (const [content, item] of kept) if (!wanted.has(content)) item.remove();
  [...wanted].forEach(([content, given], at) => {
    const item = kept.get(content) ?? Object.assign(group(given), { content });
    if (list.children[at] !== item) list.insertBefore(item, list.children[at] ?? null);
  });
  const rest = left_out ? ` ${counted(left_out, "rarer message")} will be listed as these are dealt with.` : "";
  const taught = known ? ` Left out, as the training data has them: ${counted(known, "message")}.` : "";
  $("#groups-note").textContent = (groups.length ? "Grouped by meaning. Select words to mark an entity." : "Nothing is waiting here.") + rest + taught;
  Object.assign($("#more-groups"), { hidden: shown >= groups.length, textContent: `Show more of ${counted(groups.length, "group")}` });
  Object.assign($("#restore"), { hidden: !dismissed, textContent: `Restore ${counted(dismissed, "dismissed message")}` });
}

export async function drawGroups(chosen = period) {
  const own = (asked += 1);
  period = chosen;
  const latest = await call("groups", period);
  if (own !== asked || !latest.result) return;
  result = latest.result;
  draw();
}

document.addEventListener("refreshed", () => [...$("#groups").children].forEach((item) => item.offerAnswer()));
$("#more-groups").onclick = () => {
  shown += GROUPS_AT_ONCE;
  draw();
};
$("#restore").onclick = () => change("restore").then(() => drawGroups()).catch(complain);
