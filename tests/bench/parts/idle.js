import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { CREEL_BIN } from "../../support/programs.js";
import { Sandbox } from "../../support/sandbox.js";
import { checkHandled, checkStored } from "../support/checks.js";
import { withCleanup } from "../support/cleanup.js";
import { message, range } from "../support/events.js";
import { handled, startQuietly } from "../support/program.js";
import { megabytes, number, targets } from "../support/report.js";
import { size } from "../support/sizes.js";
import { cpuSeconds, now, rss } from "../support/usage.js";

const ENDPOINTS = size("BENCH_IDLE_ENDPOINTS", 50);
const SECONDS = size("BENCH_IDLE_SECONDS", 60);
/** What Hookbase suggests, and so the sandbox. */
const INTERVAL_SECONDS = 5;

export async function measure() {
  const many = await withCleanup((own) => atRest(own, ENDPOINTS));
  const one = await withCleanup((own) => atRest(own, 1));
  const share = ({ percent }, limit) => [
    `${number(percent, 3)}%`,
    `under ${limit}%`,
    percent < limit,
  ];
  return [
    `### \`creel listen\` at rest, for ${SECONDS} s`,
    targets([
      [`${ENDPOINTS} endpoints: the share of a core`, ...share(many, 0.5)],
      ["The same: the highest RSS", megabytes(many.memory), "under 40 MB", many.memory < 40e6],
      ["The same: polls", number(many.polls)],
      ["One endpoint: the share of a core", ...share(one, 0.1)],
    ]),
  ];
}

async function atRest(own, count) {
  const [sandbox, handler] = [own(await Sandbox.start()), own(await Handler.start())];
  const creel = own(new Creel());
  const endpoints = [];
  for (const n of range(count)) {
    const endpoint = await sandbox.addEndpoint();
    await creel.addEndpoint(`shop-${n}`, endpoint);
    // With one event each, whatever Creel sets up on first use is in the figures.
    await endpoint.publish(message(n));
    endpoints.push(endpoint);
  }

  const command = [CREEL_BIN, "listen", "--forward-to", handler.url];
  const program = own(startQuietly(creel.folder, command, creel.env));
  await handled(program, handler, count);
  await sleep(3 * INTERVAL_SECONDS * 1000);
  const since = Date.now();
  const { percent, memory } = await watch(program.child.pid);
  const until = Date.now();
  await program.stop();

  checkHandled(handler.requests, count);
  await checkStored(creel, count);
  let polls = 0;
  for (const endpoint of endpoints) polls += await checkedPolls(endpoint, since, until);
  return { percent, memory, polls };
}

async function watch(pid) {
  const [startedAt, cpuBefore] = [now(), cpuSeconds(pid)];
  let memory = rss(pid);
  for (const _ of range(SECONDS)) {
    await sleep(1000);
    memory = Math.max(memory, rss(pid));
  }
  const seconds = (now() - startedAt) / 1000;
  return { percent: (100 * (cpuSeconds(pid) - cpuBefore)) / seconds, memory };
}

/** A program that had stopped polling would be idle too. */
async function checkedPolls(endpoint, since, until) {
  const counts = ({ at, status }) =>
    status === 200 && Date.parse(at) >= since && Date.parse(at) <= until;
  const polls = (await endpoint.polls()).filter(counts).length;
  const least = Math.max(1, Math.floor(SECONDS / INTERVAL_SECONDS) - 1);
  assert.ok(polls >= least, `An endpoint was polled ${polls} times in ${SECONDS} s.`);
  return polls;
}
