// The dialogs that correct a turn and save the lesson.
// Each sends the version of the chat that it was opened on, so that it cannot change another.

import { annotator, exampleRow } from "./annotator.js";
import { $, change, current, el, tell, troubleTag } from "./common.js";
import { ask, save } from "./dialogs.js";

function backToChat(result) {
  if (result) $("#composer input").focus();
  return result;
}

export function correctMessage({ at, message }) {
  const chat = current.version;
  const editor = annotator(message.labelled, "Text, with its entities");
  $("#message-text").replaceChildren(editor);
  const prepare = ({ intent }) => {
    intent.value = message.intent === "nlu_fallback" ? "" : message.intent;
    intent.select();
  };
  return ask("#message-dialog", prepare, async ({ intent }) => {
    editor.finish();
    await change("message", { chat, at, labelled: { ...editor.labelled(), intent: intent.value.trim() } });
    return true;
  }).then(backToChat);
}

export function correctAction({ at, action }) {
  const chat = current.version;
  // A retrieval intent's new key has no response yet.
  const intent = current.turns.findLast((turn) => turn.at < at)?.message?.intent ?? "";
  const missing = `utter_${intent}`.startsWith(`${action}/`) && !current.actions.includes(`utter_${intent}`);
  const prepare = ({ chosen, text }) => {
    // A text that was typed stays in sight, whatever the name becomes.
    const offerText = (isKnown) => {
      $("#new-response").hidden = !text.value && current.actions.some(isKnown);
    };
    chosen.oninput = () => offerText((name) => name.startsWith(chosen.value.trim()));
    chosen.onchange = () => offerText((name) => name === chosen.value.trim());
    chosen.onkeydown = ({ key }) => {
      if (key === "Tab") chosen.onchange();
    };
    chosen.value = missing ? `utter_${intent}` : "";
    chosen.oninput();
  };
  return ask("#action-dialog", prepare, async ({ chosen, text }) => {
    const paths = await change("action", { chat, at, action: chosen.value.trim(), text: text.value.trim() || null });
    if (paths.length) tell(`The response was added to ${paths.join(", ")}. Save the lesson to teach when it is said.`);
    return true;
  }).then(backToChat);
}

function troubledTurn(turn, oncorrected) {
  const wrong = turn.choices.find(({ is_fallback, outcome }) => is_fallback || outcome === "failed");
  const isMisread = turn.message.labelled && !turn.message.is_taught && turn.troubles.includes("fallback");
  const onclick = async () => {
    if (await (isMisread ? correctMessage(turn) : correctAction(wrong ?? turn.choices[0]))) oncorrected();
  };
  const text = turn.message.segments.map(([piece]) => piece).join("");
  return el("div.row", {},
    el("q", { dir: "auto" }, text),
    troubleTag(turn.troubles[0]),
    el("button.link", { type: "button", onclick, ariaLabel: `Correct ${text}` }, "Correct…"));
}

/** `draft` has what was typed before a turn was corrected from within this dialog. */
export function saveLesson(draft = { rows: {}, fields: {} }) {
  const { turns, origin, version: chat } = current;
  const known = turns.filter(({ message }) => message?.intent && message.intent !== "nlu_fallback");
  const rows = known.filter(({ message }) => message.labelled).map(({ message }) => {
    const key = JSON.stringify(message);
    const { labelled, isTicked } = draft.rows[key] ?? { labelled: message.labelled, isTicked: message.is_taught };
    return Object.assign(exampleRow(labelled, isTicked, el("span.muted", {}, message.intent)), { key, intent: message.intent });
  });
  $("#save-examples div").replaceChildren(...rows);
  $("#save-examples").hidden = !rows.length;
  const typed = { ...draft.fields };
  const reopen = () => {
    $("#save-dialog").close();
    saveLesson({ rows: Object.fromEntries(rows.map((row) => [row.key, row.draft()])), fields: typed });
  };
  const troubled = turns.filter(({ troubles }) => ["failed action", "fallback"].includes(troubles[0]));
  $("#save-troubles div").replaceChildren(...troubled.map((turn) => troubledTurn(turn, reopen)));
  $("#save-troubles").hidden = !troubled.length;

  const prepare = (fields) => {
    const hasNewAction = turns.some(({ choices }) => choices.some(({ policy }) => policy === "you"));
    const stateOf = (input) => (input.type === "checkbox" ? "checked" : "value");
    fields.story.checked = hasNewAction || origin !== null || !known.some(({ message }) => message.is_taught);
    fields.story_name.value = known.slice(0, 4).map(({ message }) => message.intent).join(", ");
    for (const [name, state] of Object.entries(typed)) fields[name][stateOf(fields[name])] = state;
    fields.story.form.oninput = ({ target }) => {
      if (target.name) typed[target.name] = target[stateOf(target)];
    };
  };
  ask("#save-dialog", prepare, (fields) => {
    const examples = rows.flatMap((row) => (row.chosen() ? [{ ...row.chosen(), intent: row.intent }] : []));
    const ticks = ["story", "test_story", "test_conversation", "accepts_troubles"].map((name) => [name, fields[name].checked]);
    return save({ chat, examples, name: fields.story_name.value, ...Object.fromEntries(ticks) });
  }).then(backToChat);
}
