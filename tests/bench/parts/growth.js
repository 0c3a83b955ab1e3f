import { measureBacklog } from "../growth/backlog.js";
import { importWithOneId, searchManyTypes } from "../growth/imports.js";
import { LIMIT_MB, measureSizeLimit } from "../growth/size-limit.js";
import { withCleanup } from "../support/cleanup.js";
import { megabytes, number, table, verdict } from "../support/report.js";
import { size } from "../support/sizes.js";

const EVENTS = size("BENCH_GROWTH_EVENTS", 20_000);
const LINES = Math.ceil(EVENTS / 40);
const STEADY_EVENTS = Math.ceil(EVENTS / 10);

/** How much a figure may grow when the database is ten times as large. */
const LEVEL = 2;
const IN_STEP = 15;
const LONGEST_WAIT_MS = 250;
const MOST_BYTES = 1.5 * LIMIT_MB * 2 ** 20;

export async function measure() {
  const backlogs = await atBothSizes(measureBacklog, EVENTS);
  const imports = await atBothSizes(importWithOneId, LINES);
  const searches = await atBothSizes(searchManyTypes, EVENTS);
  const limits = await atBothSizes(measureSizeLimit, STEADY_EVENTS);

  const rows = [
    growth(
      "A held POST: its answer",
      backlogs.map(({ held }) => held.answer),
      LEVEL,
    ),
    growth(
      "A held POST: processor time",
      backlogs.map(({ held }) => held.processor),
      LEVEL,
    ),
    growth(
      "A start with held events",
      backlogs.map(({ start }) => start),
      LEVEL,
    ),
    growth(
      "A queued POST: its answer",
      backlogs.map(({ queued }) => queued.answer),
      LEVEL,
    ),
    growth(
      "A queued POST: processor time",
      backlogs.map(({ queued }) => queued.processor),
      LEVEL,
    ),
    growth(`Importing ${number(LINES)} lines with one id`, imports, IN_STEP),
    growth("A path search, with a type for each event", searches, IN_STEP),
    ...Object.keys(backlogs[0].jobs).map((name) =>
      bulkJob(
        name,
        backlogs.map(({ jobs }) => jobs[name]),
      ),
    ),
    [
      `A limit of ${LIMIT_MB} MB and ${number(STEADY_EVENTS)} events: the largest size`,
      ...limits.map(({ bytes }) => megabytes(bytes)),
      `at most ${megabytes(MOST_BYTES)}`,
      limits.every(({ bytes }) => bytes <= MOST_BYTES),
    ],
    [
      "The same: the slowest POST",
      ...limits.map(({ longestWait }) => `${number(longestWait)} ms`),
      `under ${LONGEST_WAIT_MS} ms`,
      limits.every(({ longestWait }) => longestWait < LONGEST_WAIT_MS),
    ],
  ];
  if (rows.some((row) => !row.at(-1))) process.exitCode = 1;
  return [
    "### As the database grows",
    table(
      ["measure", `${number(EVENTS)} events`, "ten times as many", "target", "met"],
      rows.map((row) => row.with(-1, verdict(row.at(-1)))),
    ),
  ];
}

async function atBothSizes(measureAt, usual) {
  const at = (amount) => withCleanup((own) => measureAt(own, amount));
  return [await at(usual), await at(usual * 10)];
}

function growth(what, [usual, tenfold], factor) {
  const figures = [usual, tenfold].map((milliseconds) => `${number(milliseconds, 1)} ms`);
  return [what, ...figures, `at most ${factor} times`, tenfold <= usual * factor];
}

function bulkJob(name, runs) {
  const figures = runs.map(({ longestWait, seconds, refused }) => {
    const refusals = refused > 0 ? `, and ${refused} refused` : "";
    return `${number(longestWait)} ms in ${number(seconds, 1)} s${refusals}`;
  });
  const isMet = runs.every(({ longestWait, refused }) => longestWait < LONGEST_WAIT_MS && !refused);
  return [`${name}: the slowest POST meanwhile`, ...figures, `under ${LONGEST_WAIT_MS} ms`, isMet];
}
