// What the overview and Review share: the choice of a period, and waiting for the store to be read.

import { call, counted, el, route } from "./common.js";

const PRESETS = { Today: 1, "Last 7 days": 7, "Last 30 days": 30, "Last 90 days": 90 };
const [EARLIEST, LATEST] = ["1970-01-01", "9999-12-31"];
const POLL_MILLISECONDS = 1000;

function daysAgo(count) {
  const now = new Date();
  return new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - count)).toISOString().slice(0, 10);
}

export const lastDays = (count) => ({ first: daysAgo(count - 1), last: daysAgo(0) });
export const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString([], { month: "short", day: "numeric", year: "numeric" });

/** Fills `box` with the controls. Returns a function that shows a period, whose open ends are "". */
export function periodPicker(box, onchange) {
  const periods = () => ({
    ...Object.fromEntries(Object.entries(PRESETS).map(([title, count]) => [title, lastDays(count)])),
    "All time": { first: "", last: "" },
  });
  const options = Object.keys(periods()).map((title) => new Option(title));
  const preset = el("select", { ariaLabel: "Period" }, options, el("option", { hidden: true }, "Chosen days"));
  const [first, last] = ["First day", "Last day"].map((ariaLabel) => el("input", { type: "date", ariaLabel, min: EARLIEST, max: LATEST }));
  preset.onchange = () => onchange(periods()[preset.value]);
  first.onchange = last.onchange = ({ target }) => {
    // A year that is being typed is out of range, and so is a last day before the first.
    [first.max, last.min] = [last.value || LATEST, first.value || EARLIEST];
    if (target.checkValidity()) onchange({ first: first.value, last: last.value });
    else if (target.value >= EARLIEST) target.reportValidity();
  };
  box.append(preset, el("span.row.days", {}, first, "to", last));
  return (period) => {
    for (const [input, day] of [[first, period.first], [last, period.last]]) if (input.value !== day) input.value = day;
    const same = Object.entries(periods()).find(([, other]) => other.first === period.first && other.last === period.last);
    preset.value = same?.[0] ?? "Chosen days";
  };
}

export const periodBody = ({ first, last }) => ({ first: first || undefined, last: last || undefined });

function drawReading(box, { is_complete, unread, total, error }, sample) {
  box.hidden = is_complete;
  if (error) return box.replaceChildren(error);
  const shown = sample ? `these are estimates, from a sample of ${sample.toLocaleString()}` : "this is incomplete";
  const reading = `Reading ${counted(total, "conversation")}, with ${unread.toLocaleString()} to go. For now, ${shown}.`;
  const bar = el("progress", unread ? { max: total, value: total - unread } : {});
  box.replaceChildren(bar, unread ? reading : "Checking the store for changes…");
}

let latest, hasFailed;

/** Asks until the store has been read, or another question is asked. Resolves to whether it has been. */
export async function follow(name, body, box, draw) {
  const own = (latest = { view: route().view });
  for (let refresh = body.refresh || hasFailed; ; refresh = false) {
    const { reading, result } = await call(name, { ...body, refresh }).catch(({ message }) => ({ reading: { error: message } }));
    if (latest !== own || route().view !== own.view) return false;
    drawReading(box, reading, result?.sample);
    draw(result, reading);
    hasFailed = Boolean(reading.error);
    if (reading.is_complete || hasFailed) return !hasFailed;
    if (reading.unread) await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}
