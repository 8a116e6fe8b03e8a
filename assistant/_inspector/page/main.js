// Switches between the views, and keeps the page in step with the server.

import { drawChat } from "./chat.js";
import { $, call, change, complain, el } from "./common.js";
import { drawReview } from "./review.js";
import { saveLesson } from "./teach.js";

const POLL_MILLISECONDS = 500;
const STATES = {
  ready: ["tag good", "Model is current"],
  stale: ["tag", "Files are newer than the model"],
  training: ["tag", "Training…"],
  failed: ["tag bad", "Training failed"],
  gone: ["tag bad", "Not connected"],
};

let current = { revision: -1 };
const view = () => ({ "#stories": "stories", "#review": "review" })[location.hash] ?? "chat";

function drawStatus({ state, log = "" }) {
  const [className, text] = STATES[state];
  if ($("#state").textContent !== text) Object.assign($("#state"), { className, textContent: text });
  $("#retrain").disabled = state === "training";
  const hasFailed = state === "failed";
  const warnings = log.split("\n").filter((line) => line.startsWith("warning: "));
  const shown = hasFailed ? log : warnings.join("\n");
  if ($("#log pre").textContent === shown) return;
  Object.assign($("#log"), { hidden: !shown, open: hasFailed, className: hasFailed ? "bad" : "" });
  $("#log summary").textContent = hasFailed ? "The old model stays until this is mended" : "Warnings from training";
  $("#log pre").textContent = shown;
}

async function drawGraph() {
  // The server builds this from a tree of elements, in which all names are text.
  $("#stories").innerHTML = (await call("graph")).html;
}

async function refresh() {
  const latest = await call("chat");
  if (latest.revision < current.revision && current.state !== "gone") return;
  current = latest;
  $("#project").textContent = current.project;
  document.title = `${current.project} · Inspector`;
  for (const kind of ["intents", "entities", "actions"]) {
    $(`#${kind}`).replaceChildren(...current[kind].map((value) => el("option", { value })));
  }
  drawStatus(current);
  drawChat(current);
  if (view() === "stories") await drawGraph();
}

async function poll() {
  try {
    const { revision } = await call("status");
    if (revision !== current.revision || current.state === "gone") await refresh();
  } catch {
    drawStatus((current = { ...current, state: "gone" }));
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

async function show() {
  if (location.hash.startsWith("#checkpoint-")) return;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== view();
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view()}` ? "page" : null;
  if (view() === "chat") $("#composer input").focus();
  if (view() === "review") await drawReview();
  if (view() === "stories") {
    await drawGraph();
    $("#stories .visited")?.scrollIntoView({ block: "center", inline: "nearest" });
  }
}

$("#retrain").onclick = () => call("train", {}).catch(complain);
$("#save").onclick = () => saveLesson(current);
document.addEventListener("changed", () => refresh().catch(complain));
addEventListener("hashchange", () => show().catch(complain));
show().catch(complain);
poll();
