import { setTimeout as sleep } from "node:timers/promises";

/**
 * Asks `condition` until it gives something truthy, and returns that.
 * `what` finishes the sentence "Gave up waiting for …". It may be a function, to describe the end state.
 */
export async function waitFor(what, condition, { timeout = 30_000, interval = 20 } = {}) {
  const deadline = Date.now() + timeout;
  for (;;) {
    const found = await condition();
    if (found) return found;
    if (Date.now() > deadline) {
      throw new Error(`Gave up waiting for ${typeof what === "function" ? what() : what}`);
    }
    await sleep(interval);
  }
}
