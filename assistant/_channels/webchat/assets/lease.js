// Lets one tab at a time hold a request open, since a browser has only six connections to a host.
// That tab renews the lease after each poll, which tells the others to fetch what is new.

const LEASE_MS = 25_000;

const lease = {
  tab: randomId(),

  isAvailable() {
    const held = shared.get("lease");
    return !held || held.tab === this.tab || Math.abs(Date.now() - held.time) > LEASE_MS;
  },

  take() {
    shared.set("lease", { tab: this.tab, time: Date.now() });
  },

  release() {
    if (shared.get("lease")?.tab === this.tab) shared.set("lease", null);
  },
};
