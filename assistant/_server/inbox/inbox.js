// The inbox polls the queue, and reads the open conversation again whenever its entry changes.

const POLL_MS = 1500;
const API = location.pathname.replace(/inbox\/?$/, "conversations"); // a proxy may add a prefix

const $ = (selector) => document.querySelector(selector);
const signIn = $("#sign-in");
const editor = $("#reply").elements.text;
const drafts = new Map(); // by conversation
const buttons = new Map(); // likewise; they are kept, so that a poll takes no click or focus away

let token = sessionStorage.getItem("token") ?? "";
let me = sessionStorage.getItem("agent");
let opened = null; // {id, version, status, agent, messages}
let work = Promise.resolve();
let isOffline = false;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function call(path, body) {
  const response = await fetch(API + path, {
    method: body ? "POST" : "GET",
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: body && JSON.stringify(body),
    cache: "no-store",
    signal: AbortSignal.timeout(30_000),
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.message), { status: response.status });
  return answer;
}

const pathOf = (id) => `/${encodeURIComponent(id)}/handoff`;

// Runs one task at a time, so that a late answer never overwrites a newer one.
function enqueue(task) {
  work = work.then(task).catch((error) => {
    isOffline = !error.status || error.status >= 500;
    $("#problem").textContent = error.status ? error.message : "The server cannot be reached.";
    if (error.status === 401) askToSignIn(true);
  });
  return work;
}

// Signing in

function nameInToken() {
  try {
    const payload = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    const bytes = Uint8Array.from(payload, (character) => character.charCodeAt(0));
    return JSON.parse(new TextDecoder().decode(bytes)).user.username;
  } catch {
    return null; // it is no JWT
  }
}

function askToSignIn(needsToken) {
  me = null;
  sessionStorage.clear();
  $("main").hidden = $("#account").hidden = true;
  signIn.hidden = false;
  signIn.elements.token.value = needsToken ? "" : token;
  signIn.elements.token.disabled = $("#token-field").hidden = !needsToken;
  noteToken();
  signIn.querySelector("input:enabled").focus();
}

function noteToken() {
  token = signIn.elements.token.value.trim();
  signIn.elements.agent.disabled = $("#name-field").hidden = Boolean(nameInToken());
}

async function enter(name) {
  const queue = await readQueue(); // which tests the token
  me = name;
  sessionStorage.setItem("token", token);
  sessionStorage.setItem("agent", ($("#me").textContent = me));
  $("#problem").textContent = "";
  $("main").hidden = $("#account").hidden = false;
  signIn.hidden = true;
  showQueue(queue);
}

async function start() {
  token = new URLSearchParams(location.search).get("token") ?? token;
  history.replaceState(null, "", location.pathname);
  try {
    await call("?status=handoff&limit=1");
  } catch (error) {
    if (token || error.status !== 401) $("#problem").textContent = error.message;
    return askToSignIn(true);
  }
  const name = nameInToken() || me;
  return name ? enter(name) : askToSignIn(false);
}

// The queue

async function readQueue() {
  const queue = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await call(`?status=handoff&limit=500&cursor=${cursor}`);
    queue.push(...page.conversations);
    cursor = page.next_cursor;
  }
  return queue;
}

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function listItem(entry) {
  const id = entry.sender_id;
  if (!buttons.has(id)) {
    const parts = [element("span", { dir: "auto" }), element("small")];
    buttons.set(id, element("li", {}, element("button", { onclick: () => open(id) }, ...parts)));
  }
  const button = buttons.get(id).firstChild;
  const minutes = Math.max(Math.floor((Date.now() / 1000 - entry.since) / 60), 0);
  const isNew = entry.unanswered && entry.agent === me;
  const details = [isNew && "Needs a reply", entry.agent !== me && entry.agent, entry.channel];
  setText(button.firstChild, entry.last_message || id);
  setText(button.lastChild, [...details, `${minutes} min`].filter(Boolean).join(" · "));
  button.classList.toggle("unanswered", entry.unanswered);
  button.ariaCurrent = String(id === opened?.id);
  return buttons.get(id);
}

function showQueue(queue) {
  const group = ({ agent }) => (agent === me ? "mine" : agent ? "others" : "waiting");
  for (const list of document.querySelectorAll("nav ul")) {
    const items = queue.filter((entry) => group(entry) === list.id).map(listItem);
    for (const gone of [...list.children].filter((item) => !items.includes(item))) gone.remove();
    items.forEach((item, at) => list.children[at] === item || list.insertBefore(item, list.children[at]));
  }
  for (const [id, item] of buttons) if (!item.isConnected) buttons.delete(id);
  const due = queue.filter((entry) => !entry.agent || (entry.agent === me && entry.unanswered));
  document.title = due.length ? `(${due.length}) Inbox` : "Inbox";
}

async function refresh() {
  if (!me) return;
  const queue = await readQueue();
  showQueue(queue);
  if (isOffline) [isOffline, $("#problem").textContent] = [false, ""];
  const shown = opened;
  const version = queue.find((entry) => entry.sender_id === shown?.id)?.latest_event_time ?? null;
  if (!shown || shown.version === version) return;
  const conversation = await call(pathOf(shown.id)).catch((error) => {
    // It has been deleted, or has gone back to the bot and is no longer an agent's to read.
    if (error.status === 403 || error.status === 404) return { status: "bot" };
    throw error;
  });
  shown.version = version;
  if (shown === opened) showConversation(conversation);
}

// The open conversation

function open(id) {
  if (opened) drafts.set(opened.id, editor.value);
  opened = id === null ? null : { id, messages: [] };
  editor.value = drafts.get(id) ?? "";
  for (const part of ["#messages", "#slots", "#facts", "#problem"]) $(part).replaceChildren();
  $("#status").textContent = "Loading…";
  $("#claim").hidden = $("#hand-back").hidden = $("#reply").hidden = true;
  $("#conversation").hidden = !opened;
  $("#nothing-open").hidden = Boolean(opened);
  $("#status").focus();
  enqueue(refresh);
}

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const clock = (time) => new Date(time * 1000).toLocaleString([], { dateStyle: "short", timeStyle: "short" });

function bubble(message) {
  const author = { user: "User", bot: "Bot" }[message.from] ?? message.agent ?? "Agent";
  const extras = ["image", "attachment", "custom"].filter((key) => message[key]);
  const lines = [
    message.text,
    message.buttons?.map((title) => `[${title}]`).join(" "),
    ...extras.map((key) => `${key}: ${asText(message[key])}`),
  ];
  return element(
    "div",
    { className: `message ${message.from}` },
    element("small", {}, `${author} · ${clock(message.time)}`),
    element("p", { dir: "auto" }, lines.filter(Boolean).join("\n")),
  );
}

function showMessages(messages) {
  const log = $("#messages");
  const keys = messages.map((message) => JSON.stringify(message));
  // Only what is new is added, so that a screen reader reads only that.
  const known = keys.lastIndexOf(opened.messages.at(-1)) + 1;
  if (!known) log.replaceChildren();
  log.append(...messages.slice(known).map(bubble));
  opened.messages = keys;
}

function showPairs(list, values) {
  const pairs = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  const row = ([name, value]) => [element("dt", {}, name), element("dd", {}, element("bdi", {}, asText(value)))];
  list.replaceChildren(...pairs.flatMap(row));
}

function showConversation({ status, agent, channel, form, requested_slot, deadline, slots, messages }) {
  const isMine = agent === me;
  const log = $("#messages");
  const wasAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40; // before the editor takes room
  const titles = { bot: "The bot has this conversation", waiting: "Waiting for a person" };
  $("#status").textContent = titles[status] ?? (isMine ? "You have this conversation" : `${agent} has this conversation`);
  $("#claim").hidden = status !== "waiting";
  $("#hand-back").hidden = !isMine;
  $("#reply").hidden = !isMine && !editor.value; // a draft stays, to be copied
  $("#delay").hidden = channel !== "rest";
  if (!messages) return;
  showPairs($("#slots"), slots);
  showPairs($("#facts"), {
    "Open form": form,
    "It asks for": requested_slot,
    Channel: channel,
    "The bot resumes by itself at": deadline && clock(deadline),
    Id: opened.id,
  });
  showMessages(messages);
  if (wasAtEnd) log.scrollTop = log.scrollHeight;
}

function act(verb, body, { done, failed } = {}) {
  const { id } = opened;
  $("#problem").textContent = "";
  enqueue(() =>
    call(`${pathOf(id)}/${verb}`, { agent: me, ...body }).catch((error) => {
      failed?.(id);
      // Unlike the message of a failed poll, this one must outlast the next poll.
      if (error.status && error.status < 500) throw error;
      throw Object.assign(new Error("That may not have gone through. Look, and try again."), { status: 400 });
    }),
  );
  enqueue(refresh).then(done);
}

$("#claim").onclick = () => act("claim", {}, { done: () => editor.focus() });
$("#hand-back").onclick = () => act("end", {}, { done: () => $("#status").focus() });
$("#back").onclick = () => open(null);
$("#sign-out").onclick = () => {
  sessionStorage.clear();
  location.reload();
};

$("#reply").onsubmit = (event) => {
  event.preventDefault();
  const text = editor.value.trim();
  if (!text) return;
  const giveBack = (id) => {
    if (id === opened?.id) editor.value = `${text}\n${editor.value}`.trim();
    else drafts.set(id, `${text}\n${drafts.get(id) ?? ""}`.trim());
  };
  editor.value = "";
  $("#messages").scrollTop = $("#messages").scrollHeight;
  act("reply", { text }, { failed: giveBack });
};

editor.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  editor.form.requestSubmit();
};

signIn.elements.token.oninput = noteToken;
signIn.onsubmit = (event) => {
  event.preventDefault();
  enqueue(() => enter(nameInToken() || signIn.elements.agent.value.trim()));
};

await enqueue(start);
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  await enqueue(refresh);
}
