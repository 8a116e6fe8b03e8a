// Opens dialogs, and saves a lesson, asking about its conflicts on the way.

import { $, change, el, tell } from "./common.js";

/**
 * Opens a dialog, and resolves to what `submit` returns, or to null if it is cancelled.
 * It stays open if `submit` fails or returns null.
 */
export function ask(id, prepare, submit) {
  const dialog = $(id);
  const form = dialog.querySelector("form");
  const error = form.querySelector(".error");
  const confirm = form.querySelector(".primary");
  let result = null;
  form.reset();
  error.textContent = "";
  form.elements.cancel.onclick = () => dialog.close();
  // What has been sent cannot be called back, so nothing may offer to.
  dialog.oncancel = (event) => {
    if (form.elements.cancel.disabled) event.preventDefault();
  };
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.elements.cancel.disabled) return;
    const label = confirm.textContent;
    [form.elements.cancel.disabled, confirm.textContent, error.textContent] = [true, "Working…", ""];
    try {
      result = await submit(form.elements);
      if (result !== null) dialog.close();
    } catch (failure) {
      error.textContent = failure.message;
    } finally {
      [form.elements.cancel.disabled, confirm.textContent] = [false, label];
    }
  };
  dialog.showModal();
  prepare(form.elements);
  return new Promise((resolve) => (dialog.onclose = () => dialog.open || resolve(result)));
}

/** Asks before the chat is replaced. */
export const mayDiscard = () => ask("#discard-dialog", () => {}, () => true);

function settle(conflicts) {
  const option = (at, value, text) =>
    el("label.row.option", {}, el("input", { type: "radio", name: `conflict${at}`, value, required: true }), text);
  const fieldsets = conflicts.map(({ reasons, replace, keep }, at) =>
    el("fieldset", {},
      el("legend", {}, reasons.map((reason) => el("p", {}, reason))),
      option(at, "replace", replace),
      option(at, "keep", keep)));
  $("#conflicts").replaceChildren(...fieldsets);
  return ask("#conflict-dialog", () => {}, (fields) =>
    Object.fromEntries(conflicts.map(({ key }, at) => [key, fields[`conflict${at}`].value])));
}

/** Resolves to true, or to null if the author turns back at a conflict. */
export async function save(lesson, decisions = {}) {
  const { conflicts, paths, notes } = await change("save", { ...lesson, decisions });
  if (conflicts) {
    const settled = await settle(conflicts);
    return settled && save(lesson, { ...decisions, ...settled });
  }
  tell(paths.length ? `Saved to ${paths.join(", ")}.` : ["No file was changed.", ...notes.slice(0, 3)].join("\n"));
  return true;
}
