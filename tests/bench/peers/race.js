import assert from "node:assert/strict";
import { once } from "node:events";
import { networkInterfaces } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { Creel } from "../../support/creel.js";
import { checkHandled, checkSigned, checkStored, outOfOrder } from "../support/checks.js";
import { withCleanup } from "../support/cleanup.js";
import { handled, startQuietly } from "../support/program.js";
import { cpuSeconds, cpuSecondsOfEndedChildren, peakRss } from "../support/usage.js";

/** One contender's turn: from its mock's first event to the handler's last request. */
export function race(contender, handler, count) {
  checkOffline();
  return withCleanup(async (own) => {
    const mock = own(await startMock(contender.mock, count));
    handler.requests = [];

    // Its folder is the throwaway home of a peer too, which inherits nothing from this environment.
    const creel = own(new Creel());
    const { command, env } = contender.launch(mock.address, handler.url, count);
    const home = { HOME: creel.folder, CREEL_DATA_DIR: creel.dataDir };
    const program = own(startQuietly(creel.folder, command, { ...home, ...env }));
    await handled(program, handler, count);
    await untilAtRest(program.child.pid);
    const [memory, cpuBefore] = [peakRss(program.child.pid), cpuSecondsOfEndedChildren()];
    await (contender.stores ? program.stop() : program.close());
    const cpu = (1e6 * (cpuSecondsOfEndedChildren() - cpuBefore)) / count;

    checkHandled(handler.requests, count);
    checkSigned(handler.requests);
    const late = outOfOrder(handler.requests);
    if (contender.keepsOrder) assert.equal(late, 0, `${late} events came out of order.`);
    if (contender.stores) await checkStored(creel, count);
    const endedAt = handler.requests.at(-1).at;
    return { rate: (1000 * count) / (endedAt - (await mock.beganAt)), memory, cpu, late };
  });
}

/** What a program does after its last request, such as indexing, counts towards its memory. */
async function untilAtRest(pid) {
  for (let before = -1; cpuSeconds(pid) - before > 0.02; await sleep(500)) before = cpuSeconds(pid);
}

function checkOffline() {
  const addresses = Object.values(networkInterfaces()).flat();
  assert.ok(
    addresses.every(({ internal }) => internal),
    "The peers run only where there is no network but loopback. Use scripts/bench.",
  );
}

async function startMock(mock, count) {
  const thread = new Worker(new URL("mock-thread.js", import.meta.url), {
    workerData: { mock, count },
  });
  const message = async () => (await once(thread, "message"))[0];
  return { address: await message(), beganAt: message(), close: () => thread.terminate() };
}
