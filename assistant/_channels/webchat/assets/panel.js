// The chat's window: its header, its notices, the log, and the box to write in.

class Panel {
  #conversation;
  #log;
  #notice = element("div", { class: "notice", role: "status" });
  #input = element("textarea", {
    rows: 1,
    dir: "auto",
    maxlength: settings.max_length,
    enterkeyhint: "send",
    placeholder: words.message,
    "aria-label": words.message,
    input: () => this.#fitInput(),
    keydown: (event) => {
      // Safari ends a composition before its Enter arrives, and marks that key as 229.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      if (event.keyCode === 229) return;
      event.preventDefault();
      this.#submit();
    },
  });
  #restart = iconButton("restart", words.restart, () => this.#askToRestart(this.#question.hidden));
  #question = element(
    "div",
    { class: "question buttons", role: "group", "aria-labelledby": "question", hidden: "" },
    element("p", { id: "question" }, words.question),
    element("button", { type: "button", click: () => this.#startAgain() }, words.confirm),
    element("button", { type: "button", click: () => this.#askToRestart(false) }, words.cancel),
  );

  /** With no `onClose`, it is the page's main content, and not a dialog. */
  constructor(conversation, onClose) {
    this.#conversation = conversation;
    this.#log = new Log(conversation, (message) => this.#send(message));
    const title = element(onClose ? "h2" : "h1", { id: "title", dir: "auto" }, settings.title);
    const close = onClose && iconButton("close", words.close, onClose);
    const send = iconButton("send", words.send, () => this.#submit());
    const keydown = (event) => {
      if (event.key !== "Escape" || event.isComposing) return;
      event.preventDefault();
      if (this.#question.hidden) onClose?.();
      else this.#askToRestart(false);
    };
    this.element = element(
      onClose ? "dialog" : "main",
      { class: "panel", "aria-labelledby": "title", keydown },
      element("div", { class: "header" }, title, this.#restart, close),
      this.#question,
      this.#notice,
      this.#log.element,
      element("div", { class: "composer" }, this.#input, send),
      this.#log.announcer,
    );
  }

  render() {
    const notice = this.#conversation.isOffline ? words.offline : "";
    if (this.#notice.textContent !== notice) this.#notice.textContent = notice;
    this.#log.render();
  }

  /** On a touch screen, focus in the box would bring up a keyboard over the messages. */
  focus() {
    const target = matchMedia("(pointer: coarse)").matches ? this.#log.element : this.#input;
    target.focus({ preventScroll: true });
  }

  scrollToEnd() {
    this.#log.scrollToEnd();
  }

  #submit() {
    const text = this.#input.value.trim();
    this.#input.value = "";
    this.#input.focus();
    this.#fitInput();
    if (text) this.#conversation.send({ text });
    this.scrollToEnd();
  }

  #send(message) {
    this.focus();
    this.#conversation.send(message);
    this.scrollToEnd();
  }

  #fitInput() {
    const { style } = this.#input;
    style.height = "";
    if (this.#input.value) style.height = `${this.#input.scrollHeight + 2}px`;
  }

  #askToRestart(isAsking) {
    this.#question.hidden = !isAsking;
    (isAsking ? this.#question.lastChild : this.#restart).focus();
  }

  #startAgain() {
    this.#question.hidden = true;
    this.#input.value = "";
    this.#fitInput();
    this.#log.announcer.replaceChildren();
    this.#conversation.startAgain();
    this.focus();
  }
}
