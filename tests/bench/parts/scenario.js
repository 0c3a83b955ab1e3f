import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { CREEL_BIN } from "../../support/programs.js";
import { checkHandled, checkSigned, outOfOrder } from "../support/checks.js";
import { event, range, SECRET } from "../support/events.js";
import { handled, startQuietly } from "../support/program.js";
import { median, number, targets } from "../support/report.js";
import { size } from "../support/sizes.js";
import { now } from "../support/usage.js";

const EVENTS = size("BENCH_SCENARIO_EVENTS", 1000);
const ROUNDS = 7;
/** The first rounds run before Node has compiled the handler's code. */
const WARM_UP = 2;
const CLIENT_WARM_UP = 10_000;
const LOOP = new URL("../peers/node-client.js", import.meta.url).pathname;

export async function measure(own) {
  const [handler, starter] = [own(await Handler.start()), own(await Handler.start())];
  const creel = own(new Creel());
  const scenario = writeScenario(join(creel.folder, "scenario"));
  let latest;
  handler.answer = () => {
    latest = now();
    return { status: 200, body: '{"received":true}' };
  };

  /** From just before its first request to the arrival of its last. Its events are signed already. */
  async function bareLoop() {
    let start;
    starter.answer = () => {
      starter.requests.length = 0;
      start = now();
      return 200;
    };
    const command = [
      process.execPath,
      LOOP,
      handler.url,
      `${EVENTS}`,
      `127.0.0.1:${starter.port}`,
      `${CLIENT_WARM_UP}`,
    ];
    const program = own(startQuietly(creel.folder, command, creel.env));
    await handled(program, handler, EVENTS);
    await program.close();
    return latest - start;
  }

  /** The whole process: it reads the files, signs, compares each answer and prints its report. */
  async function creelTest() {
    const command = [CREEL_BIN, "test", scenario, "-f", handler.url];
    const start = now();
    const program = startQuietly(creel.folder, command, {
      ...creel.env,
      CREEL_FORWARD_SECRET: SECRET,
    });
    const { status, stderr } = await own(program).exited;
    const time = now() - start;
    assert.equal(status, 0, `creel test failed: ${stderr}`);
    return time;
  }

  const times = { bareLoop: [], creelTest: [] };
  for (const round of range(WARM_UP + ROUNDS)) {
    for (const way of [bareLoop, creelTest]) {
      const time = await way();
      const requests = handler.requests.splice(0);
      checkHandled(requests, EVENTS);
      checkSigned(requests);
      assert.equal(outOfOrder(requests), 0, "The events came out of order.");
      if (round >= WARM_UP) times[way.name].push(time);
    }
  }

  const [bare, whole] = [median(times.bareLoop), median(times.creelTest)];
  return [
    `### A scenario of ${number(EVENTS)} events, the median of ${ROUNDS} rounds`,
    targets([
      ["A bare loop", `${number(bare)} ms`],
      ["`creel test`", `${number(whole)} ms`],
      ["The ratio", number(whole / bare, 2), "under 3", whole < 3 * bare],
    ]),
  ];
}

function writeScenario(folder) {
  mkdirSync(folder);
  const requests = range(EVENTS).map((n) => {
    const { id, body } = event(n);
    writeFileSync(join(folder, `${n}.json`), body);
    return `[[request]]\nbody = "${n}.json"\nid = "${id}"\nexpect_status = 200\nexpect_body = '{"received":true}'\n`;
  });
  writeFileSync(join(folder, "scenario.toml"), `scheme = "standard"\n\n${requests.join("\n")}`);
  return folder;
}
