import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { reservePort } from "../../support/ports.js";
import { CREEL_BIN } from "../../support/programs.js";
import { checkHandled, checkSigned, checkStored } from "../support/checks.js";
import { range, SECRET, signedEvent } from "../support/events.js";
import { startQuietly } from "../support/program.js";
import { median, number, percentile, targets } from "../support/report.js";
import { size } from "../support/sizes.js";
import { now } from "../support/usage.js";

const SAMPLES = size("BENCH_LIVE_SAMPLES", 500);
/** The first pairs open the connections, and run before Node has compiled its own code. */
const WARM_UP = 20;
/** So that what Creel does after an answer does not slow the next request, on either way. */
const QUIET_MS = 20;

export async function measure(own) {
  const [handler, creel] = [own(await Handler.start()), own(new Creel())];
  handler.answer = ({ id }) => ({ status: 201, body: `handled ${id}` });
  const port = await reservePort();
  const target = `http://127.0.0.1:${handler.port}`;
  const command = [CREEL_BIN, "listen", "--port", `${port}`, "--forward-to", target];
  const env = { ...creel.env, CREEL_SECRET_STANDARD: SECRET };
  const program = own(startQuietly(creel.folder, command, env));
  await program.until("its port", () => program.stderr.includes("takes requests"));

  const ways = [
    ["straight", target],
    ["through", `http://127.0.0.1:${port}`],
  ];
  const agent = new http.Agent({ keepAlive: true });
  own({ close: () => agent.destroy() });
  const count = WARM_UP + SAMPLES;
  const pairs = [];
  for (const n of range(count)) {
    const [event, pair] = [signedEvent(n), {}];
    for (const [way, origin] of n % 2 ? ways : ways.toReversed()) {
      await sleep(QUIET_MS);
      pair[way] = await timeOf(`${origin}/${way}`, event, agent);
    }
    if (n >= WARM_UP) pairs.push(pair);
  }
  await program.stop();

  const forwarded = handler.requests.filter(({ path }) => path === "/through");
  checkHandled(forwarded, count);
  checkSigned(forwarded);
  await checkStored(creel, count);

  const added = pairs.map(({ straight, through }) => through - straight);
  const ms = (time) => `${number(time, 1)} ms`;
  return [
    `### What Creel adds to a live request, ${number(SAMPLES)} samples`,
    targets([
      ["Straight to the handler, p50", ms(median(pairs.map((pair) => pair.straight)))],
      ["Through Creel, p50", ms(median(pairs.map((pair) => pair.through)))],
      ["Added, p50", ms(median(added)), "under 5 ms", median(added) < 5],
      ["Added, p99", ms(percentile(added, 99))],
    ]),
  ];
}

/** A receipt would come sooner than the handler's answer, so it must not count. */
async function timeOf(url, { id, body, headers }, agent) {
  const start = now();
  const request = http.request(url, { method: "POST", headers, agent }).end(body);
  const [reply] = await once(request, "response");
  const text = Buffer.concat(await reply.toArray()).toString();
  const time = now() - start;
  const answer = `${reply.statusCode} ${text}`;
  assert.equal(answer, `201 handled ${id}`, `The answer to ${id} was not the handler's: ${answer}`);
  return time;
}
