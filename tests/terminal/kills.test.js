import { createHash } from "node:crypto";
import http from "node:http";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";
import { serve } from "../support/server.js";

const KILLS = 20;
const EVENTS = 5000;
const BATCH = EVENTS / KILLS;
const MOST_REPEATS_A_KILL = 20;
const SEED = Number(process.env.KILL_SEED ?? 1);

test(`${KILLS} SIGKILLs over ${EVENTS} events lose none (KILL_SEED=${SEED})`, {
  timeout: 240_000,
}, async ({ creel, endpoint, handler }) => {
  const below = seededRandom(SEED);
  const tap = await Tap.before(endpoint.url);
  const env = { ...endpoint.env, HOOKBASE_POLL_URL: tap.url };
  const args = ["listen", "--interval", "2s", "-f", handler.url];
  const messages = numbered(EVENTS);
  const seen = new Set();

  const repeatsOfLastRun = () => {
    const requests = handler.requests.splice(0);
    expect(idsOf(requests.filter((request) => !request.verified))).toEqual([]);
    const before = seen.size;
    for (const { id } of requests) seen.add(id);
    return requests.length - (seen.size - before);
  };

  for (let kill = 0; kill < KILLS; kill++) {
    // Each run has three pages or more to pull, and so always has work of both kinds.
    const published = (kill + 1) * BATCH;
    await endpoint.publish(messages.slice(published - BATCH, published));
    const listen = creel.start(args, env);
    const killWithin = (ms) => setTimeout(() => listen.signal("SIGKILL"), below(ms));

    const whilePolling = kill % 2 === 0;
    if (whilePolling) {
      // The kill falls while a page is read, stored, or about to be acknowledged.
      tap.passOnly(1 + below(2), () => killWithin(40));
    } else {
      const last = 1 + below(BATCH - 50);
      handler.answer = () => {
        if (handler.requests.length === last) killWithin(3);
        return 200;
      };
    }
    expect((await listen.exited).status, listen.stderr).toBe("SIGKILL");
    tap.passAll();
    handler.answer = 200;

    expect(repeatsOfLastRun()).toBeLessThanOrEqual(MOST_REPEATS_A_KILL);
    expect(seen.size).toBeLessThan(published);
    if (whilePolling) expect((await endpoint.inspect()).unacknowledged).toBeGreaterThan(0);
  }

  const last = await creel.run([...args, "--drain"], env);
  expect(last.status, last.stderr).toBe(0);
  expect(repeatsOfLastRun()).toBeLessThanOrEqual(MOST_REPEATS_A_KILL);
  expect([...seen]).toEqual(idsOf(messages));
  expect(idsOf(await creel.json(["events", "list", "--limit", "0"])).reverse()).toEqual(
    idsOf(messages),
  );
  expect(await endpoint.inspect()).toMatchObject({ unacknowledged: 0 });
});

/** Stands between Creel and the sandbox, to see the moment at which a page is handed over. */
class Tap {
  static async before(pollUrl) {
    const tap = new Tap();
    const server = http.createServer((request, response) => tap.#relay(pollUrl, request, response));
    tap.url = (await serve(server)) + new URL(pollUrl).pathname;
    tap.passAll();
    return tap;
  }

  /** Lets this many polls through, calls `then`, and leaves later ones unanswered. */
  passOnly(polls, then) {
    Object.assign(this, { left: polls, afterLast: then });
  }

  passAll() {
    this.passOnly(Number.POSITIVE_INFINITY);
  }

  async #relay(pollUrl, request, response) {
    if (this.left === 0) return;
    const afterwards = --this.left === 0 ? this.afterLast : undefined;
    const headers = { authorization: request.headers.authorization };
    const reply = await fetch(new URL(request.url, pollUrl), { headers });
    const page = Buffer.from(await reply.arrayBuffer());
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(page, afterwards);
  }
}

/** A function that gives whole numbers below its argument, the same ones for the same seed. */
function seededRandom(seed) {
  let draws = 0;
  return (limit) =>
    createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % limit;
}
