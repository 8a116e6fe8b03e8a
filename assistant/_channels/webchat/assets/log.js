// Shows the transcript and the outbox, and tells screen readers what is new.

class Log {
  #conversation;
  #onSend;
  #rows = new Map();
  #anchor = null; // the first row of the latest news, which scrolling must not push out of view
  #scrolledTo = 0;
  #list = element("div", { class: "rows" });
  #typing = element(
    "div",
    { class: "typing bubble", role: "img", "aria-label": words.typing },
    ...[1, 2, 3].map(() => element("i", {})),
  );
  // The log itself is silent, or else a reload would read out the whole history.
  announcer = element("div", { class: "unseen", "aria-live": "polite" });
  element = element(
    "div",
    { class: "log", role: "log", "aria-live": "off", "aria-label": words.log, tabindex: 0 },
    this.#list,
    this.#typing,
  );

  constructor(conversation, onSend) {
    this.#conversation = conversation;
    this.#onSend = onSend;
    // Images load, and a phone's keyboard opens, after the rows are there.
    const observer = new ResizeObserver(() => this.#follow());
    for (const target of [this.element, this.#list]) observer.observe(target);
  }

  render() {
    const rows = new Map();
    const news = [];
    for (const message of this.#messages()) {
      const key = message.id ?? JSON.stringify([message.position, message.parts]);
      const row = rows.get(key) ?? this.#rows.get(key) ?? this.#row(message);
      if (message.isNews && message.author !== "user" && !this.#rows.has(key)) news.push(row);
      if (message.author === "user") this.#showState(row, message.unsent);
      rows.set(key, row);
    }
    // Rows stay where they are, so that focus, selections and a screen reader's place do too.
    for (const [key, row] of this.#rows) if (!rows.has(key)) row.remove();
    let next = this.#list.firstChild;
    for (const row of rows.values()) {
      if (row === next) next = row.nextSibling;
      else this.#list.insertBefore(row, next);
    }
    this.#rows = rows;
    this.#typing.hidden = !this.#conversation.isAwaitingReply;
    if (news.length) this.#anchor = news[0];
    for (const row of news) this.#announce(spoken(row));
    this.#follow();
  }

  scrollToEnd() {
    this.#anchor = null;
    this.#scrolledTo = 0;
    this.#follow();
  }

  #messages() {
    const { messages, unsent: queued } = this.#conversation;
    const { greeting } = settings;
    const hasText = greeting && !greeting.startsWith("/");
    const first = hasText ? [{ author: "bot", parts: [{ text: greeting }] }] : [];
    const last = queued.map((unsent) => {
      const parts = [{ text: unsent.title ?? unsent.text }];
      return { author: "user", id: unsent.id, parts, unsent };
    });
    return [...first, ...messages, ...last].filter(({ id }) => id !== GREETING_ID);
  }

  #row({ author, name, parts }) {
    const label = author === "agent" ? "author" : "unseen";
    const row = element("div", { class: `row ${author}` });
    row.append(element("div", { class: label }, element("bdi", {}, name ?? words[author])));
    for (const { text, image: address, buttons } of parts) {
      const lang = settings.language;
      const content = text && (author === "user" ? [text] : lines(text));
      const shown = [
        text && element("p", { class: "bubble", dir: "auto", lang }, ...content),
        address && image(address, text),
        buttons && element("div", { class: "buttons", lang }, ...buttons.map(this.#button)),
      ];
      row.append(...shown.filter(Boolean));
    }
    return row;
  }

  #button = ({ title, payload, url }) => {
    if (url) return link(url, title) ?? element("span", {}, title);
    const click = () => this.#onSend({ text: payload, title });
    return element("button", { type: "button", dir: "auto", click }, title);
  };

  #showState(row, unsent) {
    const isWaiting = unsent && this.#conversation.isOffline;
    const state = unsent?.isRefused ? "refused" : isWaiting ? "waiting" : "";
    if (state === (row.dataset.state ?? "")) return;
    row.dataset.state = state;
    row.querySelector(".state")?.remove();
    if (!state) return;
    const click = () => this.#onSend(unsent);
    const retry = unsent.isRefused && element("button", { type: "button", click }, words.retry);
    row.append(element("div", { class: "state" }, words[state], retry));
    if (retry) this.#announce(words.refused);
  }

  #announce(text) {
    if (!this.element.clientHeight) return; // the chat is closed
    const line = element("p", {}, text);
    this.announcer.append(line);
    setTimeout(() => line.remove(), 10_000);
  }

  /** Scrolls down to what is new, unless the visitor has scrolled up to read. */
  #follow() {
    const log = this.element;
    const end = log.scrollHeight - log.clientHeight;
    if (log.scrollTop < Math.min(this.#scrolledTo, end) - 40) return;
    const wanted = this.#anchor?.isConnected ? this.#anchor.offsetTop - 64 : end;
    if (wanted > log.scrollTop) log.scrollTop = wanted;
    this.#scrolledTo = log.scrollTop;
  }
}

function spoken(row) {
  const pieces = row.querySelectorAll("bdi, p, img, .buttons > *");
  const [author, ...rest] = [...pieces].map((piece) => piece.alt ?? piece.textContent);
  return `${author}: ${rest.join("\n")}`;
}
