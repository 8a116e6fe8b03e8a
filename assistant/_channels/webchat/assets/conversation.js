// Keeps the transcript in step with the server, and sends the outbox in order.
//
// All of a site's tabs share the session and the outbox. A browser has only six connections to a
// host, so only the tab that was last used, the leader, sends messages and holds a poll open.
// Other visible tabs ask now and then, and hidden ones catch up when they are shown.

const GREETING_ID = "greeting";
const FOLLOWER_POLL_MS = 3000;

class Conversation {
  messages = [];
  #tab = randomId();
  #token = null;
  #cursor = null;
  #hasHistory = false; // from then on, a message that arrives is news
  #hasLostNetwork = !navigator.onLine;
  #sending = null; // the id of the message that is on its way, and a function to end the wait
  #isFlushing = false;
  #polls = new Backoff();
  #sends = new Backoff();
  #onChange;

  start(onChange) {
    this.#onChange = onChange;
    shared.onChange(() => this.#polls.interrupt());
    for (const type of ["online", "offline"]) {
      addEventListener(type, () => {
        this.#hasLostNetwork = type === "offline";
        this.#sends.interrupt();
        this.#polls.interrupt();
      });
    }
    addEventListener("focus", () => this.#lead());
    document.addEventListener("visibilitychange", () => {
      this.#lead();
      this.#polls.interrupt();
    });
    this.#lead();
    this.#keepPolling();
  }

  get unsent() {
    return outbox.all().filter(({ id }) => !this.messages.some((stored) => stored.id === id));
  }

  get isOffline() {
    return this.#hasLostNetwork || this.#polls.failures > 1 || this.#sends.failures > 1;
  }

  get isAwaitingReply() {
    return !this.isOffline && Boolean(this.#next);
  }

  get unread() {
    const seen = shared.get("seen") ?? -1;
    return this.messages.filter((m) => m.author !== "user" && m.position > seen).length;
  }

  markRead() {
    if (this.unread) shared.set("seen", this.#cursor.position);
  }

  send({ text, title, id = randomId() }) {
    outbox.add({ id, text, title });
    this.#lead();
    this.#sends.interrupt();
    this.#flush();
  }

  /** Has the bot speak first, if the greeting is a payload and nothing has been said. */
  greet() {
    if (!this.#hasBegun && settings.greeting.startsWith("/")) {
      this.send({ text: settings.greeting, id: GREETING_ID });
    }
  }

  startAgain() {
    // This ends any handoff, so that no agent goes on writing to nobody.
    const token = shared.get("token");
    if (token) post("send", { token, id: randomId(), text: "/restart" }).catch(() => {});
    for (const { id } of outbox.all()) outbox.remove(id);
    this.#setToken(null);
    this.#sending?.end();
    this.greet();
  }

  get #hasBegun() {
    return Boolean(shared.get("token") || outbox.all().length);
  }

  get #next() {
    return this.unsent.find(({ isRefused }) => !isRefused);
  }

  get #leads() {
    return shared.get("leader") === this.#tab;
  }

  #lead() {
    if (this.#leads || document.hidden || !this.#hasBegun) return;
    shared.set("leader", this.#tab);
    this.#polls.interrupt();
  }

  #setToken(token) {
    shared.set("seen", null);
    shared.set("token", token);
    this.#followToken();
    this.#hasHistory = Boolean(token);
    this.#polls.interrupt();
  }

  /** Drops the transcript if the session has changed, here or in another tab. */
  #followToken() {
    if (this.#token === shared.get("token")) return;
    this.#token = shared.get("token");
    this.#cursor = null;
    this.#hasHistory = false;
    this.#polls.failures = 0;
    this.messages = [];
  }

  async #keepPolling() {
    const polls = this.#polls;
    for (;;) {
      this.#followToken();
      this.#flush();
      if (!this.#token || document.hidden) {
        await polls.pause(TIMEOUT_MS);
        continue;
      }
      const { signal } = polls;
      const leads = this.#leads;
      try {
        const wait = leads && !polls.failures && !this.#hasLostNetwork;
        await this.#call("poll", { wait }, signal);
        if (polls.failures) this.#sends.interrupt();
        polls.failures = 0;
        this.#onChange();
        if (!leads && !signal.aborted) await polls.pause(FOLLOWER_POLL_MS);
      } catch {
        if (signal.aborted) continue;
        polls.failures++;
        this.#onChange();
        await polls.pause();
      }
    }
  }

  async #flush() {
    this.#onChange();
    if (this.#isFlushing) return;
    this.#isFlushing = true;
    let next;
    let endedSessions = 0;
    while (this.#leads && (next = this.#next)) {
      try {
        await this.#deliver(next);
        this.#sends.failures = 0;
      } catch (error) {
        if (error instanceof SessionEnded && !endedSessions++) continue; // in a new session
        if (error.name === "AbortError") continue; // a slow action; polls notice a dead network
        if (error instanceof Refusal) {
          if (outbox.has(next.id)) outbox.update({ ...next, isRefused: true });
        } else {
          this.#sends.failures++;
          this.#onChange();
          await this.#sends.pause();
        }
      }
      this.#onChange();
    }
    this.#isFlushing = false;
    this.#sends.failures = 0;
    this.#onChange();
  }

  /** Takes one step: starts a session if there is none, or else sends the message. */
  async #deliver({ id, text, title }) {
    this.#followToken();
    if (!this.#token) {
      const { token } = await post("start", {});
      if (!shared.get("token")) this.#setToken(token);
      return;
    }
    // A poll may bring the message back while the answer to this request is stuck.
    const ended = new Promise((end) => (this.#sending = { id, end }));
    await Promise.race([this.#call("send", { id, text, title }), ended]);
  }

  async #call(route, body, signal) {
    const [token, cursor] = [this.#token, this.#cursor];
    try {
      const update = await post(route, { ...body, token, cursor }, signal);
      this.#hasLostNetwork = false;
      if (token === shared.get("token")) this.#apply(update, cursor, body.id);
    } catch (error) {
      if (error instanceof SessionEnded && token === shared.get("token")) this.#setToken(null);
      throw error;
    }
  }

  /** Adds an update's messages. A poll and a send may both bring the same ones. */
  #apply({ cursor, messages, replaces }, askedWith, sentId) {
    const isReplaced = replaces && askedWith === this.#cursor;
    const known = isReplaced ? -1 : (this.#cursor?.position ?? -1);
    const added = messages.filter(({ position }) => position > known);
    for (const message of added) message.isNews = this.#hasHistory;
    this.messages = isReplaced ? added : [...this.messages, ...added];
    if (cursor.position > known) this.#cursor = cursor;
    this.#hasHistory = true;
    const stored = new Set([sentId, ...this.messages.map(({ id }) => id)]);
    for (const { id } of outbox.all()) if (stored.has(id)) outbox.remove(id);
    if (stored.has(this.#sending?.id)) this.#sending?.end();
  }
}
