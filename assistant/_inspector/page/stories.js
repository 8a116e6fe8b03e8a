// The graph of stories, with its list, search and zoom, and the chat's path through it.

import { $, call, counted, el } from "./common.js";

const [SMALLEST, LARGEST, STEP] = [0.1, 2, 1.25];
const canvas = $("#canvas");
let [graph, chosen, zoom] = [{ html: "", stories: [], path: [] }, null, 1];

const keyOf = ({ kind, name, place }) => JSON.stringify([kind, name, place]);
const card = (id) => document.getElementById(id);
const reveal = (element) => element?.scrollIntoView({ block: "center", inline: "center" });

function setZoom(wanted) {
  const middle = [canvas.scrollLeft + canvas.clientWidth / 2, canvas.scrollTop + canvas.clientHeight / 2];
  const factor = Math.min(Math.max(wanted, SMALLEST), LARGEST) / zoom;
  canvas.firstChild.style.zoom = zoom *= factor;
  canvas.scrollTo(middle[0] * factor - canvas.clientWidth / 2, middle[1] * factor - canvas.clientHeight / 2);
  $("#zoom output").textContent = `${Math.round(100 * zoom)}%`;
}

/** Shows one story or rule alone, or with null, all of them. */
function choose(story) {
  chosen = story && keyOf(story);
  for (const old of canvas.querySelectorAll(".chosen")) old.classList.remove("chosen");
  for (const id of story?.cards ?? []) card(id).classList.add("chosen");
  canvas.firstChild.classList.toggle("single", Boolean(story));
  $("#shown").textContent = story ? `${story.name} (${story.place})` : "";
  $("#show-all").hidden = !story;
  for (const button of $("#story-list").querySelectorAll("button")) button.ariaPressed = button.key === chosen;
}

function open(story, id) {
  choose(story);
  setZoom(1);
  if (id) reveal(card(id));
  else canvas.scrollTo(0, 0);
}

function found() {
  const words = $("#story-search").value.toLowerCase().split(/\s+/);
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const byName = graph.stories.filter(({ name }) => has(name));
  return [...new Set([...byName, ...graph.stories.filter(({ name, place, steps }) => has(`${name} ${place} ${steps}`))])];
}

function drawList() {
  const stories = found();
  $("#story-count").textContent = `${stories.length.toLocaleString()} of ${graph.stories.length.toLocaleString()}`;
  $("#story-list").replaceChildren(...stories.map((story) => {
    const properties = { key: keyOf(story), ariaPressed: keyOf(story) === chosen, onclick: () => open(story) };
    return el("li", {}, el("button", properties, story.name, el("span.place", { title: story.place }, `${story.kind} · ${story.place}`)));
  }));
}

function markPath() {
  const labels = new Map();
  for (const { turn, lines, is_guess } of graph.path) {
    for (const [id, line] of lines) {
      card(id).classList.add(is_guess ? "closest" : "visited");
      card(id).children[line].classList.add("ran");
      labels.set(id, new Set(labels.get(id)).add(is_guess ? `closest to turn ${turn}` : `turn ${turn}`));
    }
  }
  for (const [id, turns] of labels) card(id).prepend(el("div.visits", {}, [...turns].join(", ")));
}

function pathRow({ turn, actions, policy, source, is_off, story, lines }) {
  const reason = [!source?.match(/^(story|rule|form) /) && `by ${policy}`, source].filter(Boolean).join(", ");
  return el("li.row", {},
    el("b", {}, `Turn ${turn}`),
    actions.join(", "),
    is_off && el("span.tag", {}, "leaves the stories"),
    story === null
      ? el("span.muted", {}, reason)
      : el("button.link", { onclick: () => open(graph.stories[story], lines[0][0]) }, reason));
}

export async function showStories(_, isArriving) {
  const latest = await call("graph");
  if (JSON.stringify(latest) !== JSON.stringify(graph)) {
    graph = latest;
    // The server builds this from a tree of elements, in which all names are text.
    canvas.innerHTML = graph.html;
    canvas.firstChild.style.zoom = zoom;
    markPath();
    drawList();
    choose(graph.stories.find((story) => keyOf(story) === chosen) ?? null);
    const turns = new Set(graph.path.map(({ turn }) => turn));
    const off = graph.path.find(({ is_off }) => is_off);
    $("#path").hidden = !turns.size;
    $("#path summary").textContent = `The chat's path, over ${counted(turns.size, "turn")}${off ? `. It first leaves the stories at turn ${off.turn}.` : ""}`;
    $("#path ol").replaceChildren(...graph.path.map(pathRow));
  }
  if (isArriving) reveal(canvas.querySelector(".visited") ?? canvas.querySelector(".closest"));
}

$("#story-search").oninput = drawList;
$("#story-search").onkeydown = ({ key }) => {
  if (key === "Enter" && found().length) open(found()[0]);
};
$("#show-all").onclick = () => {
  const first = canvas.querySelector(".chosen");
  choose(null);
  reveal(first);
};
$("#zoom-in").onclick = () => setZoom(zoom * STEP);
$("#zoom-out").onclick = () => setZoom(zoom / STEP);
$("#zoom-fit").onclick = () => {
  setZoom(1);
  setZoom((0.98 * canvas.clientWidth) / canvas.scrollWidth);
};
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  setZoom(zoom * Math.exp(-event.deltaY / 500));
}, { passive: false });
canvas.onclick = (event) => {
  const link = event.target.closest("a[href]");
  if (!link) return;
  event.preventDefault(); // the address names the view
  choose(null);
  reveal($(link.hash));
};
