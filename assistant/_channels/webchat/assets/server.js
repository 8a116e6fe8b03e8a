// Calls the server's private routes, and paces the attempts that follow a failure.

const TIMEOUT_MS = 35_000; // longer than the server holds a poll
const PASSING_STATUSES = [408, 429, 502, 503, 504];

/** The server has answered, and would answer the same again. */
class Refusal extends Error {}
class SessionEnded extends Refusal {}

async function post(route, body, signal) {
  const request = new AbortController();
  const abort = () => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MS);
  signal?.addEventListener("abort", abort);
  try {
    // As plain text, the request needs no preflight.
    const options = { method: "POST", body: JSON.stringify(body), signal: request.signal };
    const response = await fetch(`${serverUrl}_${route}`, options);
    if (response.ok) return await response.json();
    if (PASSING_STATUSES.includes(response.status)) throw new Error(response.statusText);
    const { message, reason } = await response.json().catch(() => ({}));
    console.warn(`The chat's server answered ${response.status}.`, message ?? "");
    throw reason === "NotAuthenticated" ? new SessionEnded(message) : new Refusal(message);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}

/** Counts the failures in a row, and makes pauses that can be cut short. */
class Backoff {
  failures = 0;
  #interruption = new AbortController();

  get signal() {
    return this.#interruption.signal;
  }

  interrupt() {
    this.#interruption.abort();
    this.#interruption = new AbortController();
  }

  /** Waits for `ms`, or by default for longer the more failures there have been. */
  pause(ms = Math.min(200 * 2 ** this.failures, 6000) * (0.5 + Math.random() / 2)) {
    const { signal } = this;
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        signal.removeEventListener("abort", end);
        resolve();
      };
      const timer = setTimeout(end, ms);
      signal.addEventListener("abort", end);
    });
  }
}
