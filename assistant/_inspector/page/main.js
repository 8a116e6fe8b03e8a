// Switches between the views, and keeps the page in step with the server.

import { drawChat } from "./chat.js";
import { $, call, complain, current, el, refresh, route } from "./common.js";
import { showOverview } from "./overview.js";
import { showReview } from "./review.js";
import { drawLessons, drawStatus } from "./status.js";
import { showStories } from "./stories.js";

const POLL_MILLISECONDS = 500;
const VIEWS = { chat: () => $("#composer input").focus({ preventScroll: true }), overview: showOverview, review: showReview, stories: showStories };

function draw() {
  $("#project").textContent = current.project;
  document.title = `${current.project} · Inspector`;
  const names = { intents: current.intents, entities: Object.keys(current.entities), actions: current.actions };
  for (const [kind, values] of Object.entries(names)) {
    // An open list of suggestions closes if it is drawn again.
    const isSame = [...$(`#${kind}`).options].map(({ value }) => value).join() === values.join();
    if (!isSame) $(`#${kind}`).replaceChildren(...values.map((value) => el("option", { value })));
  }
  drawStatus(current);
  drawLessons(current);
  drawChat(current);
  if (route().view === "stories") showStories().catch(complain);
}

async function poll() {
  try {
    const status = await call("status");
    if (status.revision !== current.revision || current.state === "gone") await refresh();
    else drawStatus(status);
  } catch {
    drawStatus(Object.assign(current, { state: "gone" }));
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

let shown;

async function show() {
  const { view, parameters } = route();
  const isArriving = view !== shown;
  shown = view;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
  await VIEWS[view](parameters, isArriving);
}

document.addEventListener("refreshed", draw);
addEventListener("hashchange", () => show().catch(complain));
show().catch(complain);
poll();
