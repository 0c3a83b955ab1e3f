// What one event and each bulk job cost, in a folder with a backlog.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Handler } from "../../support/handler.js";
import { range, SECRET } from "../support/events.js";
import { median, progress } from "../support/report.js";
import { cpuSeconds, now } from "../support/usage.js";
import { Inbox } from "./inbox.js";

const WRONG_SECRET = `whsec_${Buffer.from("not the secret of the sender").toString("base64")}`;
const SAMPLES = 200;
/** Long enough for `creel listen` to print each event by itself. */
const SAMPLE_GAP_MS = 30;
const PROBE_GAP_MS = 5;

export async function measureBacklog(own, size) {
  const inbox = own(new Inbox());
  const { creel } = inbox;
  const stoppedHandler = await Handler.start();
  await stoppedHandler.close();
  const target = stoppedHandler.url;
  await inbox.addEndpoint("shop");
  await inbox.addEndpoint("probe", SECRET);
  progress(`Storing ${size} events`);
  await inbox.start("shop");
  await inbox.fill("shop", size);

  const jobs = {};
  const run = async (name, args, env) => {
    progress(`${name}, with ${size} events`);
    const { rows, ...figures } = await whileProbing(inbox, () => creel.json(args, env));
    jobs[name] = figures;
    return rows[0];
  };
  const setSecret = (name, secret) =>
    run(name, ["endpoints", "edit", "shop"], { CREEL_SIGNING_SECRET: secret });

  const { held: heldCount } = await setSecret("Set a wrong secret", WRONG_SECRET);
  assert.ok(heldCount >= size, `Only ${heldCount} events are held.`);
  await creel.json(["routes", "add", target, "--endpoint", "shop"]);
  const held = await sampleEvents(inbox, true);
  const starts = [];
  for (const _ of range(3)) {
    await inbox.stop();
    starts.push(await inbox.start("shop"));
  }

  const { released } = await setSecret("Correct the secret", SECRET);
  assert.ok(released >= size, `Only ${released} events were released.`);
  const queued = await sampleEvents(inbox, false);

  await inbox.stop();
  inbox.save();
  await inbox.start("probe");
  const { skipped } = await run("Clear the queue", ["routes", "clear", target]);
  assert.ok(skipped >= size, `Only ${skipped} events were skipped.`);
  const { deleted } = await run("Delete by query", ["events", "delete", "endpoint:shop", "--yes"]);
  assert.ok(deleted >= size, `Only ${deleted} events were deleted.`);

  await startOver(inbox);
  await run("Remove the route", ["routes", "remove", target, "--yes"]);
  assert.deepEqual(await creel.find("forward:queued"), [], "Events are still queued.");
  const limited = await run("Set a size limit", ["settings", "set", "--keep-mb", "5", "--yes"]);
  assert.ok(inbox.bytes < 2 ** 25, `${inbox.bytes} bytes are left after ${limited.deleted} went.`);

  await startOver(inbox);
  await run("Remove the endpoint", ["endpoints", "remove", "shop", "--yes"]);
  assert.deepEqual(await creel.find("-endpoint:probe"), [], "Events of the endpoint are left.");
  return { held, queued, start: median(starts), jobs };
}

async function startOver(inbox) {
  await inbox.stop();
  await inbox.restore();
  await inbox.start("probe");
}

/** In milliseconds: the median time of a POST, and the processor time that each event took. */
async function sampleEvents(inbox, areHeld) {
  // It has caught up with printing the backlog once it leaves the processor mostly idle.
  const used = () => cpuSeconds(inbox.program.child.pid);
  let before;
  do {
    before = used();
    await sleep(500);
  } while (used() - before > 0.2);

  const times = [];
  before = used();
  for (const _ of range(SAMPLES)) {
    const { stored, held, milliseconds } = await inbox.post("shop");
    assert.deepEqual({ stored, held }, { stored: true, held: areHeld });
    times.push(milliseconds);
    await sleep(SAMPLE_GAP_MS);
  }
  return { answer: median(times), processor: ((used() - before) * 1000) / SAMPLES };
}

/** Posts to another endpoint for as long as `job` takes. */
async function whileProbing(inbox, job) {
  const figures = { longestWait: 0, refused: 0 };
  let isOver = false;
  const probe = async () => {
    while (!isOver) {
      const { stored, milliseconds } = await inbox.post("probe");
      figures.longestWait = Math.max(figures.longestWait, milliseconds);
      figures.refused += stored ? 0 : 1;
      await sleep(PROBE_GAP_MS);
    }
  };
  const work = async () => {
    const began = now();
    const rows = await job().finally(() => (isOver = true));
    return { rows, seconds: (now() - began) / 1000 };
  };
  const [result] = await Promise.all([work(), probe()]);
  return { ...result, ...figures };
}
