import {
  CREEL,
  CREEL_UNORDERED,
  FIRST_RELEASE,
  FLOOR,
  NODE_CLIENT,
  PEERS,
} from "../peers/contenders.js";
import { race } from "../peers/race.js";
import { QuickHandler } from "../support/quick-handler.js";
import { median, megabytes, number, progress, table, targets } from "../support/report.js";
import { size } from "../support/sizes.js";

const EVENTS = size("BENCH_PEERS_EVENTS", 10_000);
const ROUNDS = size("BENCH_PEERS_ROUNDS", 5);
const CONTENDERS = [CREEL, CREEL_UNORDERED, FIRST_RELEASE, ...PEERS, FLOOR, NODE_CLIENT];

export async function measure(own) {
  // A peer may open thousands of connections at once, and each that overflows loses a second.
  const handler = own(await QuickHandler.start({ backlog: EVENTS }));
  // Or whoever went first would meet a handler that Node has yet to compile.
  await race(FLOOR, handler, EVENTS);

  const turns = new Map(CONTENDERS.map((contender) => [contender, []]));
  for (let round = 1; round <= ROUNDS; round++) {
    for (const contender of CONTENDERS) {
      const turn = await race(contender, handler, EVENTS).catch((cause) => {
        throw new Error(`${contender.name} did not do the work.`, { cause });
      });
      progress(`Round ${round}: ${contender.name}, ${number(turn.rate)} a second`);
      turns.get(contender).push(turn);
    }
  }
  return report((contender) => summary(contender, turns.get(contender)));
}

function summary({ name }, turns) {
  const all = (field) => turns.map((turn) => turn[field]);
  const [rate, memory, cpu, late] = ["rate", "memory", "cpu", "late"].map((field) =>
    median(all(field)),
  );
  const spread = `${number(Math.min(...all("rate")))} to ${number(Math.max(...all("rate")))}`;
  return { name, rate, memory, cpu, late, spread };
}

const microseconds = (time) => `${number(time)} µs`;

function report(resultOf) {
  const row = (contender) => {
    const { name, rate, spread, memory, cpu, late } = resultOf(contender);
    const costs = contender.isPrepared ? ["", ""] : [microseconds(cpu), megabytes(memory)];
    return [name, number(rate), spread, ...costs, number(late)];
  };
  const [creel, firstRelease] = [CREEL, FIRST_RELEASE].map(resultOf);
  const [fastest] = PEERS.map(resultOf).toSorted((a, b) => b.rate - a.rate);
  const [leanest] = PEERS.map(resultOf).toSorted((a, b) => a.memory - b.memory);
  return [
    `### A backlog of ${number(EVENTS)} events of 1 KB, median of ${ROUNDS}`,
    table(
      ["program", "events a second", "range", "CPU for each", "peak RSS", "out of order"],
      CONTENDERS.map(row),
    ),
    targets([
      [
        "Creel's events a second: verified, stored and in order",
        number(creel.rate),
        `at least ${number(fastest.rate)} (${fastest.name})`,
        creel.rate >= fastest.rate,
      ],
      [
        "Creel's CPU for each event, from its start to its exit",
        microseconds(creel.cpu),
        `at most ${microseconds(firstRelease.cpu / 2)} (half of its first release)`,
        creel.cpu <= firstRelease.cpu / 2,
      ],
      [
        "Creel's peak RSS",
        megabytes(creel.memory),
        `at most ${megabytes(leanest.memory / 4)} (a quarter of ${leanest.name})`,
        creel.memory <= leanest.memory / 4,
      ],
    ]),
    "The mocks are unthrottled. A poller's live delay is its interval, which push tools do not have.",
  ];
}
