// The dialogs that correct a turn and save the lesson.
// Each sends the version of the chat that it was opened on, so that it cannot change another.

import { annotator, exampleRow } from "./annotator.js";
import { $, change, current, el, tell, troubleTag } from "./common.js";
import { ask, save } from "./dialogs.js";

const backToChat = (result) => result && $("#composer input").focus();

export function correctMessage({ at, message }) {
  const chat = current.version;
  const editor = annotator(message.labelled, "Text, with its entities");
  $("#message-text").replaceChildren(editor);
  const prepare = ({ intent }) => {
    intent.value = message.intent === "nlu_fallback" ? "" : message.intent;
    intent.select();
  };
  ask("#message-dialog", prepare, async ({ intent }) => {
    editor.finish();
    await change("message", { chat, at, labelled: { ...editor.labelled(), intent: intent.value.trim() } });
    return true;
  }).then(backToChat);
}

export function correctAction({ at }) {
  const chat = current.version;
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
    chosen.oninput();
  };
  ask("#action-dialog", prepare, async ({ chosen, text }) => {
    const paths = await change("action", { chat, at, action: chosen.value.trim(), text: text.value.trim() || null });
    if (paths.length) tell(`The response was added to ${paths.join(", ")}. Save the lesson to teach when it is said.`);
    return true;
  }).then(backToChat);
}

function troubledTurn(turn) {
  const wrong = turn.choices.find(({ is_fallback, outcome }) => is_fallback || outcome === "failed");
  const isMisread = turn.message.labelled && !turn.message.is_taught && turn.troubles.includes("fallback");
  const onclick = () => {
    $("#save-dialog").close();
    if (isMisread) correctMessage(turn);
    else correctAction(wrong ?? turn.choices[0]);
  };
  const text = turn.message.segments.map(([piece]) => piece).join("");
  return el("div.row", {},
    el("q", { dir: "auto" }, text),
    troubleTag(turn.troubles[0]),
    el("button.link", { type: "button", onclick, ariaLabel: `Correct ${text}` }, "Correct…"));
}

export function saveLesson() {
  const { turns, origin, version: chat } = current;
  const messages = turns.map((turn) => turn.message).filter((message) => message?.intent);
  const worded = messages.filter(({ labelled, intent }) => labelled && intent !== "nlu_fallback");
  const rows = worded.map(({ labelled, intent, is_taught }) => exampleRow(labelled, is_taught, el("span.muted", {}, intent)));
  $("#save-examples div").replaceChildren(...rows);
  $("#save-examples").hidden = !rows.length;
  const troubled = turns.filter(({ troubles }) => ["failed action", "fallback"].includes(troubles[0]));
  $("#save-troubles div").replaceChildren(...troubled.map(troubledTurn));
  $("#save-troubles").hidden = !troubled.length;

  const prepare = ({ story, story_name }) => {
    const hasNewAction = turns.some(({ choices }) => choices.some(({ policy }) => policy === "you"));
    story.checked = hasNewAction || origin !== null || !worded.some(({ is_taught }) => is_taught);
    story_name.value = messages.slice(0, 4).map(({ intent }) => intent).join(", ");
  };
  ask("#save-dialog", prepare, (fields) => {
    const examples = rows.flatMap((row, at) => (row.chosen() ? [{ ...row.chosen(), intent: worded[at].intent }] : []));
    const ticks = ["story", "test_story", "test_conversation", "accepts_troubles"].map((name) => [name, fields[name].checked]);
    return save({ chat, examples, name: fields.story_name.value, ...Object.fromEntries(ticks) });
  }).then(backToChat);
}
