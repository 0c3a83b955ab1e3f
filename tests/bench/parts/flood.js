import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { Creel } from "../../support/creel.js";
import { reservePort } from "../../support/ports.js";
import { CREEL_BIN } from "../../support/programs.js";
import { checkHandled, checkSigned, checkStored } from "../support/checks.js";
import { withCleanup } from "../support/cleanup.js";
import { range, SECRET } from "../support/events.js";
import { handled, startQuietly } from "../support/program.js";
import { QuickHandler } from "../support/quick-handler.js";
import { median, number, progress, targets } from "../support/report.js";
import { size } from "../support/sizes.js";

const EVENTS = size("BENCH_FLOOD_EVENTS", 10_000);
const CONNECTIONS = 50;
const ROUNDS = 3;

const node = (creel, script, ...args) =>
  creel.spawn(process.execPath, [fileURLToPath(new URL(script, import.meta.url)), ...args]);

export async function measure(own) {
  const [handler, tools] = [own(await QuickHandler.start()), own(new Creel())];
  const server = node(tools, "../flood/bare-server.js");
  await server.until("its address", () => server.stdout.includes("\n"));
  const bare = () => flood(tools, server.stdout.trim());
  // Or the first round would meet servers that Node has yet to compile.
  await bare();
  await flood(tools, handler.url);

  const ways = {
    bare,
    storing: () => storing(),
    forwarding: () => forwarding(handler),
    busy: () => whileBusy(() => forwarding(handler)),
  };
  const rounds = [];
  for (const n of range(ROUNDS, 1)) {
    const round = {};
    for (const [name, way] of Object.entries(ways)) {
      round[name] = await way();
      progress(`Round ${n}: ${name}, ${number(round[name].rate)} a second`);
    }
    rounds.push(round);
  }
  return report((way, figure) => median(rounds.map((round) => round[way][figure])));
}

async function flood(creel, url) {
  const senders = node(creel, "../flood/senders.js", url, `${EVENTS}`, `${CONNECTIONS}`);
  const { status, stdout, stderr } = await senders.exited;
  assert.equal(status, 0, `Not every POST was accepted: ${stderr}`);
  const { beganAt, endedAt } = JSON.parse(stdout);
  return { rate: (1000 * EVENTS) / (endedAt - beganAt), endedAt };
}

/** Starts `creel listen` on a new folder, with a local endpoint that answers with receipts. */
async function listen(own, flags) {
  const [creel, port] = [own(new Creel()), await reservePort()];
  const add = ["endpoints", "add", "inbox", "--provider", "local", "--url", `${port}`];
  await creel.json(add, { CREEL_SIGNING_SECRET: SECRET });
  const program = own(startQuietly(creel.folder, [CREEL_BIN, "listen", ...flags], creel.env));
  await program.until("its port", () => program.stderr.includes("takes POSTs"));
  return { creel, program, url: `http://127.0.0.1:${port}/` };
}

/** Creel is killed after the last answer, and must have every event. */
function storing() {
  return withCleanup(async (own) => {
    const { creel, program, url } = await listen(own, []);
    const { rate } = await flood(creel, url);
    await program.close();
    const stored = await creel.json(["events", "list", "--limit", "0", "signature:valid"]);
    assert.equal(new Set(stored.map(({ id }) => id)).size, EVENTS, "An answered event was lost.");
    return { rate };
  });
}

function forwarding(handler) {
  return withCleanup(async (own) => {
    handler.requests = [];
    const { creel, program, url } = await listen(own, ["--forward-to", handler.url]);
    const { rate, endedAt } = await flood(creel, url);
    await handled(program, handler, EVENTS);
    await program.stop();

    checkHandled(handler.requests, EVENTS);
    checkSigned(handler.requests);
    await checkStored(creel, EVENTS);
    return { rate, share: handler.requests.filter(({ at }) => at <= endedAt).length / EVENTS };
  });
}

/** With a program on every core that never rests. */
function whileBusy(work) {
  return withCleanup((own) => {
    const others = own(new Creel());
    for (const _ of range(availableParallelism()))
      others.spawn("sh", ["-c", "while :; do :; done"]);
    return work();
  });
}

function report(middle) {
  const rate = (what, way) => {
    const ratio = middle(way, "rate") / middle("bare", "rate");
    const figure = `${number(middle(way, "rate"))} (${number(ratio, 2)} times)`;
    return [what, figure, "at least 0.25 times", ratio >= 0.25];
  };
  const share = (what, way) => {
    const figure = middle(way, "share");
    return [what, number(figure, 2), "at least 0.5", figure >= 0.5];
  };
  return [
    `### ${number(EVENTS)} POSTs over ${CONNECTIONS} connections, median of ${ROUNDS}`,
    targets([
      ["A bare Node server, POSTs a second", number(middle("bare", "rate"))],
      rate("Creel, which verifies and syncs each", "storing"),
      ["The same, while it forwards them", number(middle("forwarding", "rate"))],
      share("The share that it has forwarded by the last answer", "forwarding"),
      ["On a busy machine: POSTs a second, while it forwards them", number(middle("busy", "rate"))],
      share("On a busy machine: the share forwarded", "busy"),
    ]),
  ];
}
