import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { CREEL_BIN } from "../../support/programs.js";
import { checkHandled, checkSigned, checkStored, outOfOrder } from "../support/checks.js";
import { idOf, range, signedEvent } from "../support/events.js";
import { Hookbase, page } from "../support/hookbase.js";
import { handled, startQuietly } from "../support/program.js";
import { number, percentile, targets } from "../support/report.js";
import { size } from "../support/sizes.js";
import { now } from "../support/usage.js";

const SAMPLES = size("BENCH_LATENCY_SAMPLES", 500);
/** An idle endpoint can afford one poll a second, so several take turns. */
const ENDPOINTS = 5;
const QUIET_MS = 1000 / ENDPOINTS;

export async function measure(own) {
  const [hookbase, handler] = [own(await Hookbase.start()), own(await Handler.start())];
  const creel = own(new Creel());
  const sentAt = new Map();
  const delays = [];
  handler.answer = ({ id }) => {
    delays.push(now() - sentAt.get(id));
    return 200;
  };

  async function nextPage(position) {
    const n = sentAt.size;
    if (n === SAMPLES) return page([], { end: position, done: true });
    const reply = page([signedEvent(n)], { end: position + 1, done: true, rest: 1 });
    await sleep(QUIET_MS);
    sentAt.set(idOf(n), now());
    return reply;
  }
  let latestPage = Promise.resolve();
  for (const index of range(ENDPOINTS)) {
    const endpoint = hookbase.addEndpoint((position) => {
      latestPage = latestPage.then(() => nextPage(position));
      return latestPage;
    });
    await creel.addEndpoint(`shop-${index}`, endpoint);
  }

  const command = [CREEL_BIN, "listen", "--forward-to", handler.url];
  const program = own(startQuietly(creel.folder, command, creel.env));
  await handled(program, handler, SAMPLES, 30_000 + 2 * SAMPLES * QUIET_MS);
  await program.stop();

  checkHandled(handler.requests, SAMPLES);
  checkSigned(handler.requests);
  assert.equal(outOfOrder(handler.requests), 0, "Events came out of order.");
  await checkStored(creel, SAMPLES);

  const delay = (rank) => `${number(percentile(delays, rank), 1)} ms`;
  return [
    `### From a page's arrival to the handler's request, ${number(SAMPLES)} samples`,
    targets([
      ["p50", delay(50)],
      ["p99", delay(99), "under 10 ms", percentile(delays, 99) < 10],
      ["The longest", delay(100)],
    ]),
  ];
}
