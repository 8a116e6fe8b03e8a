// The dialogs that correct a turn and save the lesson.

import { $, change, el, exampleRow, save } from "./common.js";

/** Opens a dialog, and returns its fields. It stays open, with the error, if `submit` fails. */
function ask(id, submit) {
  const dialog = $(id);
  const form = dialog.querySelector("form");
  const error = form.querySelector(".error");
  const confirm = form.querySelector(".primary");
  form.reset();
  error.textContent = "";
  form.elements.cancel.onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (confirm.ariaDisabled) return;
    confirm.ariaDisabled = "true";
    try {
      await submit(form.elements);
      dialog.close();
      $("#composer input").focus();
    } catch (failure) {
      error.textContent = failure.message;
    } finally {
      confirm.ariaDisabled = null;
    }
  };
  dialog.showModal();
  return form.elements;
}

export function correctMessage({ at, message }) {
  const { intent, marked_up: text, entity, mark } = ask("#message-dialog", () =>
    change("message", { at, intent: intent.value.trim(), marked_up: text.value }));
  intent.value = message.intent === "nlu_fallback" ? "" : message.intent;
  intent.select();
  text.value = message.marked_up;
  mark.onclick = () => {
    const selected = text.value.slice(text.selectionStart, text.selectionEnd);
    if (!selected.trim()) return text.focus();
    if (!entity.value.trim()) return entity.focus();
    text.setRangeText(selected.replace(selected.trim(), (words) => `[${words}](${entity.value.trim()})`));
    text.focus();
  };
  entity.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    mark.click();
  };
}

export function correctAction({ at }) {
  const { chosen, text } = ask("#action-dialog", () =>
    change("action", { at, action: chosen.value.trim(), text: text.value.trim() || null }));
  chosen.oninput = () => {
    const isKnown = [...$("#actions").options].some(({ value }) => value.startsWith(chosen.value.trim()));
    $("#new-response").hidden = isKnown && !text.value;
  };
  chosen.onchange = () => {
    $("#new-response").hidden = [...$("#actions").options].some(({ value }) => value === chosen.value.trim());
  };
  chosen.oninput();
}

export function saveLesson({ turns, origin }) {
  const messages = turns.map((turn) => turn.message).filter((message) => message?.intent);
  const worded = messages.filter(({ marked_up, intent }) => marked_up && intent !== "nlu_fallback");
  const rows = worded.map(({ marked_up, intent, is_taught }) =>
    exampleRow(marked_up, is_taught, el("span.muted", {}, intent)));
  $("#save-examples").replaceChildren(el("legend", {}, "Messages, as examples of their intents"), ...rows);
  $("#save-examples").hidden = !rows.length;

  const { story, test_story, story_name } = ask("#save-dialog", () => {
    const all = rows.map((row, at) => ({ marked_up: row.chosen(), intent: worded[at].intent }));
    const examples = all.filter(({ marked_up }) => marked_up);
    if (!examples.length && !story.checked && !test_story.checked) throw new Error("Tick what is to be saved.");
    return save({ examples, name: story_name.value, story: story.checked, test_story: test_story.checked });
  });
  const hasNewAction = turns.some(({ choices }) => choices.some(({ policy }) => policy === "you"));
  story.checked = hasNewAction || origin !== null || !worded.some(({ is_taught }) => is_taught);
  story_name.value = messages.slice(0, 4).map(({ intent }) => intent).join(", ");
}
