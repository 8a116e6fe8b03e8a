// The state of training, and whether the bot has learned each saved lesson.

import { $, change, complain, counted, el } from "./common.js";

const STATES = {
  ready: ["tag good", "Model is current"],
  stale: ["tag", "Files are newer than the model"],
  training: ["tag", "Training…"],
  failed: ["tag bad", "Training failed"],
  gone: ["tag bad", "Not connected"],
};

export function drawStatus({ state, log = "", progress }) {
  const [className, text] = STATES[state];
  if ($("#state").textContent !== text) Object.assign($("#state"), { className, textContent: text });
  $("#retrain").disabled = state === "training";
  $("#progress").hidden = state !== "training";
  const done = progress?.done.length ? ` · done: ${progress.done.join(", ")}` : "";
  $("#progress span").textContent = progress ? `${progress.seconds} s${done}` : "";
  const hasFailed = state === "failed";
  const warnings = log.split("\n").filter((line) => line.startsWith("warning: "));
  const shown = hasFailed ? log : warnings.join("\n");
  if ($("#log pre").textContent === shown) return;
  Object.assign($("#log"), { hidden: !shown, open: hasFailed, className: hasFailed ? "bad" : "" });
  $("#log summary").textContent = hasFailed ? "The old model stays until this is mended" : "Warnings from training";
  $("#log pre").textContent = shown;
}

function verdict({ faults, has_actions }, state) {
  if (faults === null) return state === "failed" ? el("span.tag.bad", {}, "Not trained") : el("span.tag", {}, "Waiting for training");
  if (faults.length) return el("span.tag.bad", {}, "The bot does not do this");
  return el("span.tag.good", {}, has_actions ? "The bot does this" : "The bot understands this");
}

function lesson(saved, state) {
  const { title, paths, notes, faults } = saved;
  return el("li", {},
    el("div.row", {},
      verdict(saved, state),
      el("b", {}, title),
      el("span.muted", {}, paths.length ? `saved to ${paths.join(", ")}` : "no file was changed")),
    (faults ?? []).map((fault) => el("p.fault", {}, fault)),
    notes.map((note) => el("p.muted", {}, note)));
}

let drawn;

export function drawLessons({ lessons, state }) {
  const wanted = JSON.stringify([lessons, state === "failed"]);
  if (wanted === drawn) return;
  drawn = wanted;
  const unlearned = lessons.filter(({ faults }) => faults?.length).length;
  $("#lessons").hidden = !lessons.length;
  $("#lessons").open ||= unlearned > 0;
  $("#lessons summary").textContent = counted(lessons.length, "lesson") + (unlearned ? `, ${unlearned} not learned` : "");
  $("#lessons ol").replaceChildren(...lessons.map((saved) => lesson(saved, state)));
}

$("#retrain").onclick = () => change("train").catch(complain);
$("#lessons button").onclick = () => change("clear").catch(complain);
