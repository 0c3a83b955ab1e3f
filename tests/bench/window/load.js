import assert from "node:assert/strict";
import { waitFor } from "../../support/wait.js";
import { checkHandled, checkStored } from "../support/checks.js";
import { range, signedEvent } from "../support/events.js";
import { MAX_PAGE, page } from "../support/hookbase.js";
import { now } from "../support/usage.js";

export const EVENTS_A_SECOND = 200;
/** One endpoint's limit allows a little less. Ten also give the window its most hints a second. */
const ENDPOINTS = 10;
const OF_THE_LOAD = "endpoint:bench-load-*";

/** A steady stream of events, which the window's engine pulls, stores and forwards. */
export class Load {
  #creel;
  #handler;
  #startedAt;
  #served = 0;

  static async connect(creel, hookbase, handler) {
    const load = new Load();
    load.#creel = creel;
    load.#handler = handler;
    // Half an hour's headers would fill this process's heap, and collecting that takes both cores.
    handler.answer = (request) => {
      Object.assign(request, { headers: undefined, rawHeaders: undefined });
      return 200;
    };
    for (const index of range(ENDPOINTS)) {
      const name = `bench-load-${index}`;
      const endpoint = hookbase.addEndpoint((position) => load.#page(position));
      await creel.addEndpoint(name, endpoint);
      await creel.json(["routes", "add", `${handler.url}/${index}`, "--endpoint", name]);
    }
    return load;
  }

  start() {
    this.#startedAt = now();
  }

  /** Checks that the engine kept up with it, and gives the number of events. */
  async finish() {
    const [served, behind] = [this.#served, this.#due() - this.#served];
    this.#startedAt = undefined;
    assert.ok(behind < 3 * EVENTS_A_SECOND, `Creel fell ${behind} events behind the load.`);
    await this.#handler.received(served);
    const isRecorded = async () =>
      (await this.#creel.find(OF_THE_LOAD, "forward:queued")).length === 0;
    await waitFor("the last answers to be recorded", isRecorded, { interval: 500 });
    checkHandled(this.#handler.requests, served);
    await checkStored(this.#creel, served, OF_THE_LOAD);
    return served;
  }

  #due() {
    return this.#startedAt ? Math.floor(((now() - this.#startedAt) * EVENTS_A_SECOND) / 1000) : 0;
  }

  #page(position) {
    const waiting = Math.max(0, Math.floor(this.#due() / ENDPOINTS) - position);
    const count = Math.min(waiting, MAX_PAGE);
    const events = range(count, this.#served).map(signedEvent);
    this.#served += count;
    return page(events, { end: position + count, done: count === waiting, rest: 1 });
  }
}
