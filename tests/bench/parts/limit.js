import assert from "node:assert/strict";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { CREEL_BIN } from "../../support/programs.js";
import { Sandbox } from "../../support/sandbox.js";
import { checkHandled, checkSigned, checkStored, outOfOrder } from "../support/checks.js";
import { message, range } from "../support/events.js";
import { handled, startQuietly } from "../support/program.js";
import { number, targets } from "../support/report.js";
import { size } from "../support/sizes.js";
import { now } from "../support/usage.js";

const EVENTS = size("BENCH_LIMIT_EVENTS", 36_000);
const POLLS_A_MINUTE = 120;

export async function measure(own) {
  const { endpoint } = own(await Sandbox.start());
  const [handler, creel] = [own(await Handler.start()), own(new Creel())];
  await endpoint.configure({ rate_limit: POLLS_A_MINUTE });
  await endpoint.publish(range(EVENTS).map(message));
  const waiting = async () => (await endpoint.inspect()).unacknowledged;
  assert.equal(await waiting(), EVENTS, "The sandbox did not take every event.");

  const launchedAt = now();
  const command = [CREEL_BIN, "listen", "--forward-to", handler.url];
  const program = own(startQuietly(creel.folder, command, { ...creel.env, ...endpoint.env }));
  await program.until("every event to be acknowledged", async () => (await waiting()) === 0, {
    interval: 200,
    timeout: 60_000 + EVENTS * 10,
  });
  const seconds = (now() - launchedAt) / 1000;
  await handled(program, handler, EVENTS);
  await program.stop();

  checkHandled(handler.requests, EVENTS);
  checkSigned(handler.requests, endpoint.signingSecret);
  assert.equal(outOfOrder(handler.requests), 0, "Events came out of order.");
  await checkStored(creel, EVENTS);

  const polls = await endpoint.polls();
  const refused = polls.filter(({ status }) => status === 429).length;
  return [
    `### ${number(EVENTS)} events at ${POLLS_A_MINUTE} polls a minute`,
    targets([
      ["Answers of 429", `${refused} in ${number(polls.length)} polls`, "none", refused === 0],
      ["All stored and acknowledged", `${number(seconds, 1)} s`, "within 190 s", seconds <= 190],
    ]),
  ];
}
