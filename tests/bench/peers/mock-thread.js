// A mock has a thread of its own, so that it never keeps the handler waiting.
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { range, signedEvent } from "../support/events.js";
import { now } from "../support/usage.js";
import { hookbase, hookdeck, signal, smee, stripe } from "./mocks.js";

/** Time for a contender to finish starting, which is not what is measured. */
const SETTLING_MS = 500;

async function begin() {
  await sleep(SETTLING_MS);
  parentPort.postMessage(now());
}

const { mock, count } = workerData;
const start = { hookbase, hookdeck, signal, smee, stripe }[mock];
parentPort.postMessage(await start(range(count).map(signedEvent), begin));
