// Keeps values in the browser's storage, or in memory where that is blocked or full.

const script = document.currentScript;
const serverUrl = new URL(".", script.src).href;

class SavedValues {
  #area;
  #prefix = `assistant-chat ${serverUrl} `;
  #unsaved = new Map();

  constructor(area) {
    this.#area = area;
  }

  get(key) {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key);
    try {
      return JSON.parse(window[this.#area].getItem(this.#prefix + key));
    } catch {
      return null;
    }
  }

  set(key, value) {
    try {
      if (value === null) window[this.#area].removeItem(this.#prefix + key);
      else window[this.#area].setItem(this.#prefix + key, JSON.stringify(value));
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, value);
    }
  }

  keys() {
    const keys = new Set(this.#unsaved.keys());
    try {
      for (const key of Object.keys(window[this.#area])) {
        if (key.startsWith(this.#prefix)) keys.add(key.slice(this.#prefix.length));
      }
    } catch {
      // the storage is blocked
    }
    return [...keys];
  }

  /** Calls `listener` when another tab changes a value, or clears the storage. */
  onChange(listener) {
    addEventListener("storage", ({ key }) => {
      if (key === null || key.startsWith(this.#prefix)) listener();
    });
  }
}

const shared = new SavedValues("localStorage");
const thisTab = new SavedValues("sessionStorage");

function randomId() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("-");
}
