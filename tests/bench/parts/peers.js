import { Handler } from "../../support/handler.js";
import { CREEL, CREEL_UNORDERED, FLOOR, PEERS } from "../peers/contenders.js";
import { race } from "../peers/race.js";
import { median, megabytes, number, progress, table, targets } from "../support/report.js";
import { size } from "../support/sizes.js";

const EVENTS = size("BENCH_PEERS_EVENTS", 10_000);
const ROUNDS = size("BENCH_PEERS_ROUNDS", 3);
const CONTENDERS = [CREEL, ...PEERS, CREEL_UNORDERED, FLOOR];

export async function measure(own) {
  // A peer may open thousands of connections at once, and each that overflows loses a second.
  const handler = own(await Handler.start({ backlog: EVENTS }));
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
  const [rate, memory, late] = ["rate", "memory", "late"].map((field) => median(all(field)));
  const spread = `${number(Math.min(...all("rate")))} to ${number(Math.max(...all("rate")))}`;
  return { name, rate, memory, late, spread };
}

function report(resultOf) {
  const row = (contender) => {
    const { name, rate, spread, memory, late } = resultOf(contender);
    // The floor holds every event from the start, so its memory says nothing.
    return [name, number(rate), spread, contender === FLOOR ? "" : megabytes(memory), number(late)];
  };
  const creel = resultOf(CREEL);
  const [fastest] = PEERS.map(resultOf).toSorted((a, b) => b.rate - a.rate);
  const [leanest] = PEERS.map(resultOf).toSorted((a, b) => a.memory - b.memory);
  return [
    `### A backlog of ${number(EVENTS)} events of 1 KB, median of ${ROUNDS}`,
    table(
      ["program", "events a second", "range", "peak RSS", "out of order"],
      [CREEL, CREEL_UNORDERED, ...PEERS, FLOOR].map(row),
    ),
    targets([
      [
        "Creel's events a second: verified, stored and in order",
        number(creel.rate),
        `at least ${number(fastest.rate)} (${fastest.name})`,
        creel.rate >= fastest.rate,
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
