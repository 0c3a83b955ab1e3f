import { setTimeout as sleep } from "node:timers/promises";

/**
 * Asks `condition` until it gives something truthy, and returns that.
 * `what` finishes the sentence "Gave up waiting for …". It may be a function, to describe the end state.
 * For long work, `timeout` starts again whenever `progress` gives a new value.
 */
export async function waitFor(what, condition, { timeout = 20_000, interval = 20, progress } = {}) {
  let deadline = Date.now() + timeout;
  let reached = progress?.();
  for (;;) {
    const found = await condition();
    if (found) return found;
    if (progress && progress() !== reached) {
      reached = progress();
      deadline = Date.now() + timeout;
    }
    if (Date.now() > deadline) {
      throw new Error(`Gave up waiting for ${typeof what === "function" ? what() : what}`);
    }
    await sleep(interval);
  }
}
