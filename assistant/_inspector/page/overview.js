// How the live bot is doing, as charts. Each figure is a link to its conversations in Review.

import { $, address, complain, counted, el, route } from "./common.js";
import { dayName, follow, lastDays, periodBody, periodPicker } from "./period.js";

const FALLBACK = { kind: "trouble", name: "fallback" };
const HANDOFF = { kind: "handoff" };
let period;

const toReview = (filter) => address("review", { ...period, ...filter });
const number = (count) => count.toLocaleString();

function percent(part, whole) {
  const share = whole ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.05) return `<${(0.1).toLocaleString()}%`;
  return `${share.toLocaleString([], { maximumFractionDigits: share < 10 || share > 99 ? 1 : 0 })}%`;
}

function sized(element, side, share) {
  element.style[side] = `${100 * share}%`;
  return element;
}

const inUnits = (title, unit) => [title, el("span.muted", {}, unit)];
const figure = (title, ...content) => el("figure.panel", {}, el("figcaption", {}, title), ...content);

function tile(title, big, small, filter, sample) {
  return el("a.panel.tile", { href: toReview(filter) }, el("span.muted", {}, title), el("b", {}, sample && "≈", big), el("span.muted", {}, small));
}

/** A column for each day. `read` gives its value and its words, and `format` writes the axis. */
function columns(title, colour, days, filter, read, format) {
  const top = Math.max(...days.map((day) => read(day)[0])) || 1;
  const bars = days.map((day) => {
    const [value, words] = read(day);
    const title = `${dayName(day.day)}: ${words}`;
    const href = toReview({ ...filter, first: day.day, last: day.day });
    const label = days.length <= 14 && value > 0 && el("i", {}, format(value));
    return el(value ? "a" : "div", { href, title, ariaLabel: title }, sized(el(`span.${colour}`, {}, label), "height", value / top));
  });
  const ends = [...new Set([days[0].day, days.at(-1).day])].map((day) => el("span", {}, dayName(day)));
  return figure(title, el("div.plot", {},
    el("div.axis.muted", {}, el("span", {}, format(top)), el("span", {}, "0")),
    el("div.columns", {}, bars),
    el("div.ends.muted", {}, ends)));
}

function shares(title, colour, days, filter, key) {
  const read = (day) => [day[key] / Math.max(day.conversations, day[key], 1), `${number(day[key])} of ${counted(day.conversations, "conversation")}`];
  return columns(title, colour, days, filter, read, (share) => percent(share, 1));
}

/** A bar for each [name, count]. */
function ranking(items, colour, filterOf, empty, top = items[0]?.[1]) {
  const bar = ([name, count]) =>
    el("a.ranked", { href: toReview(filterOf(name)), title: name },
      el("span", { dir: "auto" }, name || "before any question"),
      el("span.track", {}, sized(el(`span.${colour}`), "width", count / top)),
      el("span.number", {}, number(count)));
  return items.length ? items.map(bar) : empty && el("p.muted", {}, empty);
}

function form({ name, started, finished, gave_up, open, questions }) {
  const outcomes = [["finished", finished, "good"], ["gave up", gave_up, "bad"], ["open", open, "idle"]].filter(([, count], at) => count || at < 2);
  const words = (kind, count) => `${number(count)} ${kind === "open" ? "still open" : kind} (${percent(count, started)})`;
  const part = ([kind, count, colour]) =>
    count && sized(el(`a.${colour}`, { href: toReview({ kind, name }), title: words(kind, count), tabIndex: -1, ariaHidden: "true" }), "width", count / started);
  return figure(inUnits(name, "in runs of the form"),
    el("div.row.legend", {},
      el("a", { href: toReview({ kind: "started", name }) }, `${number(started)} started`),
      outcomes.map(([kind, count, colour]) => el("a", { href: toReview({ kind, name }) }, el(`span.${colour}`), words(kind, count)))),
    el("div.stack", {}, outcomes.map(part)),
    questions.length && el("p.muted", {}, "Gave up when asked for"),
    ranking(questions, "bad", (detail) => ({ kind: "gave up", name, detail })));
}

function charts({ totals, days, intents, misses, forms, sample }) {
  const all = totals.conversations;
  const daily = days.reduce((sum, day) => sum + day.conversations, 0) / days.length;
  const perDay = (day) => [day.conversations, counted(day.conversations, "conversation")];
  return [
    el("div.tiles", {},
      tile("Conversations", number(all), `${daily.toLocaleString([], { maximumFractionDigits: daily < 10 ? 1 : 0 })} a day`, {}, sample),
      tile("With a fallback", percent(totals.fallback, all), counted(totals.fallback, "conversation"), FALLBACK, sample),
      tile("With a handoff", percent(totals.handoff, all), counted(totals.handoff, "conversation"), HANDOFF, sample)),
    columns("Conversations a day", "accent", days, {}, perDay, number),
    el("div.pair", {},
      shares("Share with a fallback", "bad", days, FALLBACK, "fallback"),
      totals.handoff || sample
        ? shares("Share with a handoff", "warn", days, HANDOFF, "handoff")
        : figure("Share with a handoff", el("p.muted", {}, "No conversation was handed off.")),
      figure(inUnits("Commonest intents", "in messages"), ranking(intents, "accent", (name) => ({ kind: "intent", name }), !sample && "None was understood.")),
      figure(inUnits("Commonest misses", "in messages"), ranking(misses, "bad", (name) => ({ kind: "miss", name }), !sample && "Every message was understood."))),
    el("h2", {}, "Forms"),
    forms.length ? el("div.pair", {}, forms.map(form)) : el("p.muted", {}, sample ? "The sample has none." : "No form was started."),
  ];
}

let drawn;

function draw(result, { is_complete, total }) {
  const wanted = JSON.stringify([result, period, is_complete && !result?.totals.conversations]);
  if (wanted === drawn) return;
  drawn = wanted;
  const all = total > 0 && el("a", { href: address("overview", { first: "", last: "" }) }, "Show all time.");
  const nothing = is_complete ? [el("p.muted", {}, "No conversation is in this period. ", all)] : [];
  $("#charts").replaceChildren(...(result?.totals.conversations ? charts(result) : nothing));
}

const showPeriod = periodPicker($("#overview .period"), (chosen) => (location.hash = address("overview", chosen)));

export async function showOverview({ first, last }, refresh) {
  period = first === undefined ? lastDays(7) : { first, last: last ?? "" };
  showPeriod(period);
  await follow("overview", { ...periodBody(period), refresh }, $("#overview .reading"), draw);
}

$("#overview .refresh").onclick = () => showOverview(route().parameters, true).catch(complain);
