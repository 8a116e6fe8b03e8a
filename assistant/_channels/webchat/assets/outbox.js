// Saves the messages that the server is not known to have.
// Each has a key of its own, so that two tabs cannot overwrite each other's changes.

const outbox = {
  all() {
    const saved = shared.keys().filter((key) => key.startsWith("unsent "));
    return saved.flatMap((key) => shared.get(key) ?? []).sort((a, b) => a.order - b.order);
  },

  /** Puts a message at the end, in place of any with its id. */
  add(message) {
    this.update({ ...message, order: (this.all().at(-1)?.order ?? 0) + 1 });
  },

  update(message) {
    shared.set(`unsent ${message.id}`, message);
  },

  has(id) {
    return Boolean(shared.get(`unsent ${id}`));
  },

  remove(id) {
    shared.set(`unsent ${id}`, null);
  },
};
