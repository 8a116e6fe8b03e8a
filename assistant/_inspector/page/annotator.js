// An editable message whose entities are marked by selecting words.
// A text area takes the typing and selecting, and a copy behind it has the highlights.

import { current, el } from "./common.js";

const IN_WORD = /^\p{Cased_Letter}{2}$/u; // scripts without spaces are left as selected

// The server counts code points, and a text area counts UTF-16 units.
const toUnits = (text, at) => [...text].slice(0, at).join("").length;
const toPoints = (text, at) => [...text.slice(0, at)].length;
const converted = (marks, text, to) => marks.map((mark) => ({ ...mark, start: to(text, mark.start), end: to(text, mark.end) }));

/** The selection as whole words, or null. */
function selectedWords({ value: text, selectionStart: start, selectionEnd: end }) {
  while (start < end && /\s/.test(text[start])) start += 1;
  while (start < end && /\s/.test(text[end - 1])) end -= 1;
  if (start === end) return null;
  while (start > 0 && IN_WORD.test(text.slice(start - 1, start + 1))) start -= 1;
  while (IN_WORD.test(text.slice(end - 1, end + 1))) end += 1;
  return { start, end };
}

/** The marks after an edit. One that the edit cuts into is dropped. */
function moved(marks, before, after) {
  const shortest = Math.min(before.length, after.length);
  let [start, tail] = [0, 0];
  while (start < shortest && before[start] === after[start]) start += 1;
  while (start + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail += 1;
  const [end, shift] = [before.length - tail, after.length - before.length];
  return marks.flatMap((mark) => {
    if (mark.end <= start) return [mark];
    if (mark.start >= end) return [{ ...mark, start: mark.start + shift, end: mark.end + shift }];
    const isInside = mark.start <= start && end <= mark.end && mark.end + shift > mark.start;
    return isInside ? [{ ...mark, end: mark.end + shift, value: undefined }] : [];
  });
}

function highlighted(text, spans) {
  let position = 0;
  const pieces = [...spans].sort((one, other) => one.start - other.start).flatMap(({ start, end, entity }) => {
    const before = text.slice(position, start);
    position = end;
    return [before, el(entity ? "mark" : "mark.selected", {}, text.slice(start, end))];
  });
  return [...pieces, `${text.slice(position)} `];
}

/** Returns the element. Its `labelled()` gives the text and the marks, and it fires "input" as they change. */
export function annotator(labelled, label) {
  let { text } = labelled;
  let marks = converted(labelled.marks, text, toUnits);
  let selection = null;
  const field = el("textarea", { defaultValue: text, rows: 1, dir: "auto", ariaLabel: label, spellcheck: false });
  const backdrop = el("div", { dir: "auto", ariaHidden: "true" });
  const chips = el("div.row");
  const entity = el("input", { type: "text", list: "entities", ariaLabel: "Entity", placeholder: "Entity, old or new", autocomplete: "off" });
  const details = { role: el("select", { ariaLabel: "Role" }), group: el("select", { ariaLabel: "Group" }) };
  const value = el("input", { type: "text", ariaLabel: "Value", placeholder: "Value, if it differs", autocomplete: "off" });
  const button = el("button", { type: "button", onclick: mark });
  const picker = el("div.row.picker", {}, entity, Object.values(details), value, button);
  const root = el("div.annotator.grow", {}, el("div.sheet", {}, backdrop, field), picker, chips);
  const others = () => marks.filter(({ start, end }) => !selection || end <= selection.start || start >= selection.end);

  function chip(shown) {
    const words = text.slice(shown.start, shown.end);
    const remove = { type: "button", ariaLabel: `Unmark ${words}`, onclick: () => update(marks.filter((other) => other !== shown)) };
    const meaning = [shown.entity, shown.role, shown.group].filter(Boolean).join(" · ");
    return el("span.tag", {}, `${words}: ${meaning}${shown.value ? ` = ${shown.value}` : ""} `, el("button.link", remove, "×"));
  }

  function draw() {
    backdrop.replaceChildren(...highlighted(text, selection ? [...others(), selection] : marks));
    chips.replaceChildren(...marks.map(chip));
    picker.hidden = !selection;
    if (selection) button.textContent = `Mark “${text.slice(selection.start, selection.end).slice(0, 30)}”`;
  }

  function drawDetails() {
    for (const [kind, select] of Object.entries(details)) {
      const names = current.entities[entity.value.trim()]?.[`${kind}s`] ?? [];
      select.replaceChildren(new Option(`No ${kind}`, ""), ...names.map((name) => new Option(name)));
      select.hidden = !names.length;
    }
  }

  function update(changed) {
    [marks, selection, entity.value, value.value] = [changed, null, "", ""];
    drawDetails();
    field.setSelectionRange(field.selectionEnd, field.selectionEnd);
    field.focus();
    draw();
    root.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function mark() {
    if (!entity.value.trim()) return entity.focus();
    const given = Object.entries({ entity, value, ...details }).map(([key, input]) => [key, input.value.trim() || undefined]);
    update([...others(), { ...selection, ...Object.fromEntries(given) }].sort((one, other) => one.start - other.start));
  }

  field.oninput = () => {
    [marks, text, selection] = [moved(marks, text, field.value), field.value, null];
    draw();
  };
  field.onselect = field.onkeyup = field.onpointerup = field.onclick = () => {
    const words = selectedWords(field);
    if (JSON.stringify(words) === JSON.stringify(selection)) return;
    selection = words;
    draw();
  };
  entity.oninput = drawDetails;
  root.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || event.target.matches("button")) return;
    event.preventDefault();
    if (selection) mark();
    else field.form.requestSubmit();
  };
  root.labelled = () => ({ text, marks: converted(marks, text, toPoints) });
  /** Marks words whose entity was typed but not confirmed, which would otherwise be lost. */
  root.finish = () => selection && entity.value.trim() && mark();
  drawDetails();
  draw();
  return root;
}

/** A line with a tick and an editable example. `chosen()` gives the example if it is ticked. */
export function exampleRow(labelled, isTicked, ...after) {
  const tick = el("input", { type: "checkbox", defaultChecked: isTicked, ariaLabel: `Add ${labelled.text}` });
  const editor = annotator(labelled, "Example");
  const row = el("div.row.example", {}, tick, editor, ...after);
  row.draft = () => ({ labelled: editor.labelled(), isTicked: tick.checked });
  row.chosen = () => {
    editor.finish();
    return tick.checked ? editor.labelled() : null;
  };
  return row;
}
