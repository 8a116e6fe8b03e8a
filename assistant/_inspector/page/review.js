// Real users' conversations, with search and paging.

import { startChat } from "./chat.js";
import { $, address, complain, counted, el, route, troubleTag } from "./common.js";
import { drawGroups } from "./groups.js";
import { follow, periodBody, periodPicker } from "./period.js";

const TYPING_MILLISECONDS = 300;
const FILTERS = {
  trouble: ({ name }) => `With the trouble “${name}”`,
  handoff: () => "Handed off",
  intent: ({ name }) => `With the intent ${name}`,
  miss: ({ name }) => `With the miss “${name.length > 80 ? `${name.slice(0, 80)}…` : name}”`,
  started: ({ name }) => `Started ${name}`,
  finished: ({ name }) => `Finished ${name}`,
  open: ({ name }) => `Still in ${name}`,
  "gave up": ({ name, detail }) => `Gave up on ${name}${detail ? ` when asked for ${detail}` : ""}`,
};

const changed = (parameters) => address("review", { ...route().parameters, page: null, ...parameters });

function conversation({ sender, updated, turns, troubles, turn, quote }) {
  const when = new Date(1000 * updated).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return el("li", {}, el("button.panel", { onclick: () => startChat(sender, turn).catch(complain) },
    quote && el("p", {}, el("q", { dir: "auto" }, quote)),
    el("span.row", {},
      troubles.map(([name, count]) => troubleTag(name, count)),
      el("span.muted", {}, `${sender} · ${counted(turns, "turn")} · ${when}`))));
}

function pager(page, pages) {
  const link = (title, to) => (to !== page && to >= 0 && to < pages ? el("a", { href: changed({ page: to }) }, title) : el("span.muted", {}, title));
  const position = el("span.grow", {}, `Page ${(page + 1).toLocaleString()} of ${pages.toLocaleString()}`);
  return pages > 1 ? [link("First", 0), link("Previous", page - 1), position, link("Next", page + 1), link("Last", pages - 1)] : [];
}

let drawn;

function draw(result) {
  const { total = 0, page = 0, page_size = 1, rows = [] } = result ?? {};
  const wanted = JSON.stringify([result, location.hash]);
  if (wanted === drawn) return;
  drawn = wanted;
  $("#review-note").textContent = result ? `${counted(total, "conversation")}. ${total ? "Open one to see why, and to teach from it." : ""}` : "";
  $("#conversations").replaceChildren(...rows.map(conversation));
  $("#pager").replaceChildren(...pager(page, Math.ceil(total / page_size)));
}

const showPeriod = periodPicker($("#review .period"), (chosen) => (location.hash = changed(chosen)));
let groupedPeriod, typing;

export async function showReview(parameters, refresh) {
  const { first = "", last = "", kind, name, detail, search = "", order = "troubled" } = parameters;
  const [period, page] = [periodBody({ first, last }), Math.max(parseInt(parameters.page) || 0, 0)];
  showPeriod({ first, last });
  if (!typing && $("#search").value !== search) $("#search").value = search;
  $("#order").value = order;
  $("#filter").hidden = !Object.hasOwn(FILTERS, kind);
  $("#filter span").textContent = FILTERS[kind]?.(parameters) ?? "";
  const selection = { ...period, kind, name, detail, search, page, newest_first: order === "newest", refresh };
  const isRead = await follow("conversations", selection, $("#review .reading"), draw);
  if (!isRead) groupedPeriod = null;
  else if (refresh || JSON.stringify(period) !== groupedPeriod) {
    await drawGroups(period);
    groupedPeriod = JSON.stringify(period);
  }
}

$("#search").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => {
    typing = null;
    if (route().view === "review") location.replace(changed({ search: $("#search").value || null }));
  }, TYPING_MILLISECONDS);
};
$("#order").onchange = () => (location.hash = changed({ order: $("#order").value }));
$("#filter button").onclick = () => (location.hash = changed({ kind: null, name: null, detail: null }));
$("#pager").onclick = ({ target }) => {
  if (target.href) $("#review").scrollTo(0, 0);
};
$("#review .refresh").onclick = () => showReview(route().parameters, true).catch(complain);
