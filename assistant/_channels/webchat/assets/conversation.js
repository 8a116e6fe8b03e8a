// Keeps the transcript in step with the server, and sends the outbox in order.
// All of a site's tabs share the session's token and the outbox.

const GREETING_ID = "greeting";

class Conversation {
  messages = [];
  #token = null;
  #cursor = null;
  #hasHistory = false; // from then on, a message that arrives is news
  #hasLostNetwork = !navigator.onLine;
  #sending = null; // the id of the message that is on its way, and a function to end the wait
  #isFlushing = false;
  #polls = new Pacer();
  #sends = new Pacer();
  #onChange;

  start(onChange) {
    this.#onChange = onChange;
    shared.onChange(["token", "lease"], () => this.#polls.interrupt());
    shared.onChange(["outbox", "seen"], () => this.#flush());
    for (const type of ["online", "offline"]) {
      addEventListener(type, () => {
        this.#hasLostNetwork = type === "offline";
        this.#sends.interrupt();
        this.#resume();
      });
    }
    addEventListener("pagehide", () => lease.release());
    document.addEventListener("visibilitychange", () => this.#resume());
    this.#resume();
    this.#keepPolling();
  }

  /** The messages that the server is not known to have. */
  get outbox() {
    const stored = new Set(this.messages.map(({ id }) => id));
    return (shared.get("outbox") ?? []).filter(({ id }) => !stored.has(id));
  }

  get isOffline() {
    return this.#hasLostNetwork || this.#polls.failures > 1 || this.#sends.failures > 1;
  }

  get isAwaitingReply() {
    return !this.isOffline && this.outbox.some(({ isRefused }) => !isRefused);
  }

  get unread() {
    const seen = shared.get("seen") ?? -1;
    return this.messages.filter((m) => m.author !== "user" && m.position > seen).length;
  }

  markRead() {
    if (this.unread) shared.set("seen", this.#cursor.position);
  }

  /** Queues a message. One with the id of a refused message takes its place at the end. */
  send({ text, title, id = randomId() }) {
    shared.set("outbox", [...this.outbox.filter((m) => m.id !== id), { id, text, title }]);
    const isHeldElsewhere = !lease.isAvailable();
    lease.take();
    if (isHeldElsewhere) this.#polls.interrupt();
    this.#sends.interrupt();
    this.#flush();
  }

  /** Has the bot speak first, if the greeting is a payload and nothing has been said. */
  greet() {
    const isNew = !shared.get("token") && !this.outbox.length;
    if (isNew && settings.greeting.startsWith("/")) {
      this.send({ text: settings.greeting, id: GREETING_ID });
    }
  }

  startAgain() {
    shared.set("outbox", null);
    this.#setToken(null);
    this.#sending?.end();
    this.greet();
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

  #resume() {
    if (document.hidden) lease.release();
    else if (shared.get("token") || this.outbox.length) lease.take();
    this.#polls.interrupt();
  }

  async #keepPolling() {
    const polls = this.#polls;
    for (;;) {
      this.#followToken();
      this.#flush();
      if (!this.#token || document.hidden) {
        await polls.pause(LEASE_MS);
        continue;
      }
      const { signal } = polls;
      const leads = lease.isAvailable();
      if (leads) lease.take();
      try {
        const wait = leads && !polls.failures && !this.#hasLostNetwork;
        await this.#call("poll", { wait }, signal);
        if (polls.failures) this.#sends.interrupt();
        polls.failures = 0;
        this.#onChange();
        if (!leads && !signal.aborted) await polls.pause(LEASE_MS);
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
    while ((next = this.outbox.find(({ isRefused }) => !isRefused)) && lease.isAvailable()) {
      try {
        await this.#deliver(next);
        this.#sends.failures = 0;
      } catch (error) {
        if (error instanceof SessionEnded && !endedSessions++) continue; // in a new session
        if (error.name === "AbortError") continue; // a slow action; polls notice a dead network
        if (error instanceof Refusal) {
          const mark = (m) => (m.id === next.id ? { ...m, isRefused: true } : m);
          shared.set("outbox", this.outbox.map(mark));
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
  async #deliver(message) {
    this.#followToken();
    if (!this.#token) {
      const { token } = await post("start", {});
      if (!shared.get("token")) this.#setToken(token);
      return;
    }
    // A poll may bring the message back while the answer to this request is stuck.
    const ended = new Promise((end) => (this.#sending = { id: message.id, end }));
    await Promise.race([this.#call("send", message), ended]);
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
    const unsent = this.outbox.filter(({ id }) => id !== sentId);
    if (unsent.length < shared.get("outbox")?.length) shared.set("outbox", unsent);
    if (!unsent.some(({ id }) => id === this.#sending?.id)) this.#sending?.end();
  }
}
