// The graph of stories, with its list, search and zoom, and the chat's path through it.

import { $, call, counted, el } from "./common.js";

const [SMALLEST, LARGEST, STEP] = [0.1, 2, 1.25];
const canvas = $("#canvas");
let [graph, chosen, zoom] = [{ html: "", routes: [], path: [] }, null, 1];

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
function choose(route) {
  chosen = route && keyOf(route);
  for (const old of canvas.querySelectorAll(".chosen")) old.classList.remove("chosen");
  for (const id of route?.cards ?? []) card(id).classList.add("chosen");
  canvas.firstChild.classList.toggle("single", Boolean(route));
  $("#shown").textContent = route ? `${route.name} (${route.place})` : "";
  $("#show-all").hidden = !route;
  for (const button of $("#routes").querySelectorAll("button")) button.ariaPressed = button.key === chosen;
}

function open(route, id) {
  choose(route);
  setZoom(1);
  if (id) reveal(card(id));
  else canvas.scrollTo(0, 0);
}

function found() {
  const words = $("#story-search").value.toLowerCase().split(/\s+/);
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const byName = graph.routes.filter(({ name }) => has(name));
  return [...new Set([...byName, ...graph.routes.filter(({ name, place, steps }) => has(`${name} ${place} ${steps}`))])];
}

function drawList() {
  const routes = found();
  $("#routes-note").textContent = `${routes.length.toLocaleString()} of ${graph.routes.length.toLocaleString()}`;
  $("#routes").replaceChildren(...routes.map((route) => {
    const properties = { key: keyOf(route), ariaPressed: keyOf(route) === chosen, onclick: () => open(route) };
    return el("li", {}, el("button", properties, route.name, el("span.place", { title: route.place }, `${route.kind} · ${route.place}`)));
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

function leg({ turn, actions, policy, source, is_off, route, lines }) {
  const reason = [!source?.match(/^(story|rule|form) /) && `by ${policy}`, source].filter(Boolean).join(", ");
  return el("li.row", {},
    el("b", {}, `Turn ${turn}`),
    actions.join(", "),
    is_off && el("span.tag", {}, "leaves the stories"),
    route === null
      ? el("span.muted", {}, reason)
      : el("button.link", { onclick: () => open(graph.routes[route], lines[0][0]) }, reason));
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
    choose(graph.routes.find((route) => keyOf(route) === chosen) ?? null);
    const turns = new Set(graph.path.map(({ turn }) => turn));
    const off = graph.path.find(({ is_off }) => is_off);
    $("#path").hidden = !turns.size;
    $("#path summary").textContent = `The chat's path, over ${counted(turns.size, "turn")}${off ? `. It first leaves the stories at turn ${off.turn}.` : ""}`;
    $("#path ol").replaceChildren(...graph.path.map(leg));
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
