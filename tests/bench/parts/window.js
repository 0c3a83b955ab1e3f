import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { Notifications } from "../../support/notifications.js";
import { waitFor } from "../../support/wait.js";
import { App, LIST } from "../../window/support/app.js";
import { lookAtWindow, pointAt } from "../../window/support/display.js";
import { Hookbase } from "../support/hookbase.js";
import { median, megabytes, number, progress, targets } from "../support/report.js";
import { compared, size } from "../support/sizes.js";
import { now, secondsSinceLaunch, treeAnonymous, treePss } from "../support/usage.js";
import { compareLargeBodies } from "../window/comparison.js";
import { EVENTS_A_SECOND, Load } from "../window/load.js";
import { whileMinimised } from "../window/minimised.js";
import { gapsDuring, MAX_STALL_MS } from "../window/stalls.js";
import { scroll, type } from "../window/user.js";

const SECONDS = size("BENCH_WINDOW_SECONDS", 1800);
const LAUNCHES = 3;

export async function measure(own) {
  const [hookbase, handler] = [own(await Hookbase.start()), own(await Handler.start())];
  const creel = own(new Creel());
  // Xvfb has no GPU, and within minutes WebKit's compositor can crash in Mesa's stand-in for one.
  creel.env.WEBKIT_DISABLE_COMPOSITING_MODE = "1";
  const events = await copyAtRest(process.env.BENCH_WINDOW_DATA, creel);
  compared("the number of stored events", events, Math.max(events, 1_000_000));
  await Notifications.start(creel);
  const app = own(await App.start(creel));

  const launches = [await secondsToFirstRows(app)];
  while (launches.length < LAUNCHES) {
    await quit(app);
    launches.push(await secondsToFirstRows(app));
  }

  const load = await Load.connect(creel, hookbase, handler);
  await lookAtWindow(creel);
  await pointAt(app, LIST);
  load.start();
  const rounds = await use(app);
  const comparisons = await compareLargeBodies(app, creel, hookbase);
  const hidden = await whileMinimised(app, creel);
  return report({ events, launches, rounds, comparisons, hidden, arrived: await load.finish() });
}

/** Gives its number of events. Nothing in the copy may poll or send, as it is thrown away. */
async function copyAtRest(folder, creel) {
  execFileSync("cp", ["--recursive", "--dereference", "--preserve=mode", folder, creel.dataDir]);
  for (const { name } of await creel.json(["endpoints", "list"])) {
    await creel.json(["endpoints", "pause", name]);
  }
  for (const { target } of await creel.json(["routes", "list"])) {
    await creel.json(["routes", "remove", target, "--yes"]);
  }
  // Or Creel's first synced write would wait for the copy to reach the disk.
  execFileSync("sync", ["--file-system", creel.dataDir]);
  const [{ events }] = await creel.json(["settings", "show"]);
  return events;
}

async function secondsToFirstRows(app) {
  await app.open();
  await app.browser.executeAsync((done) => {
    const look = () => requestAnimationFrame(document.querySelector("[role=option]") ? done : look);
    look();
  });
  return secondsSinceLaunch(app.pid);
}

/** To its very end, or the next launch would hand over to it. */
async function quit(app) {
  const { pid } = app;
  await app.close();
  await waitFor("the window's process to end", () => !existsSync(`/proc/${pid}`));
}

/** Scrolls and types by turns. Memory is read between them, with the same thing on the screen. */
async function use(app) {
  const rounds = [];
  const startedAt = now();
  const elapsed = () => (now() - startedAt) / 1000;
  while (elapsed() < SECONDS) {
    const scrolling = await gapsDuring(app, () => scroll(app));
    const typing = await gapsDuring(app, () => type(app, rounds.length));
    const [memory, anonymous] = [treePss(app.pid), treeAnonymous(app.pid)];
    rounds.push({ scrolling, typing, memory, anonymous, at: elapsed() });
    const stalls = `${number(scrolling.timer)} ms scrolling, ${number(typing.timer)} ms typing`;
    progress(`Round ${rounds.length}: ${stalls}, ${megabytes(memory)}`);
  }
  return rounds;
}

function report({ events, launches, rounds, comparisons, hidden, arrived }) {
  const launch = median(launches);
  const seconds = (value) => `${number(value, 2)} s`;
  const gaps = {
    scrolling: rounds.map((round) => round.scrolling),
    typing: rounds.map((round) => round.typing),
    "comparing two 5 MB bodies": comparisons,
  };
  const stalls = Object.entries(gaps).map(([action, all]) => {
    const times = all.map(({ timer }) => timer);
    const longest = Math.max(...times);
    const figure = `${number(longest)} ms (${number(median(times))} ms in the median round)`;
    return [
      `The longest stall while ${action}`,
      figure,
      `at most ${MAX_STALL_MS} ms`,
      longest <= MAX_STALL_MS,
    ];
  });
  const frameGaps = Object.values(gaps).flatMap((all) => all.map(({ frame }) => frame));
  return [
    `### The window on ${number(events)} events`,
    targets([
      [
        "From launch to the first rows",
        `${seconds(launch)} (median of ${launches.map(seconds).join(", ")})`,
        "within 1.5 s",
        launch <= 1.5,
      ],
      ...stalls,
      ["The longest gap between frames", `${number(Math.max(...frameGaps))} ms`],
      ...memoryRows(rounds),
      [
        "Minimised: queries, hints, timers and frames",
        number(hidden.work),
        "none",
        hidden.work === 0,
      ],
      ["Minimised: WebKit's share of a core", `${number(hidden.percent, 2)}%`],
      ["From being shown again to the newest rows", `${number(hidden.catchUpMs)} ms`],
    ]),
    `${number(arrived)} events arrived at ${EVENTS_A_SECOND} a second, during ${rounds.length} rounds of scrolling and typing, and the rest.`,
  ];
}

/** Memory swings with the collection of garbage, so a level is the median of the nearest rounds. */
function memoryRows(rounds) {
  const levelAt = (seconds, kind = "memory") => {
    const distance = ({ at }) => Math.abs(at - seconds);
    const nearest = rounds.toSorted((a, b) => distance(a) - distance(b));
    return median(nearest.slice(0, Math.ceil(rounds.length / 15)).map((round) => round[kind]));
  };
  const after = (seconds) => `after ${Number((seconds / 60).toFixed(1))} minutes`;
  const [early, end] = [levelAt(SECONDS / 6), levelAt(SECONDS)];
  const change = end / early - 1;
  const percent = `${change < 0 ? "−" : "+"}${number(100 * Math.abs(change), 1)}%`;
  return [
    [`PSS ${after(SECONDS / 6)}`, megabytes(early)],
    [`PSS ${after(SECONDS)}`, megabytes(end), "under 500 MB", end < 500e6],
    ["The change between those", percent, "within 10%", Math.abs(change) <= 0.1],
    [
      "Of those two, not files",
      [SECONDS / 6, SECONDS].map((seconds) => megabytes(levelAt(seconds, "anonymous"))).join(", "),
    ],
    ["The highest PSS of any round", megabytes(Math.max(...rounds.map(({ memory }) => memory)))],
  ];
}
