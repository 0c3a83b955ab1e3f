import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { Notifications } from "../../support/notifications.js";
import { waitFor } from "../../support/wait.js";
import { App } from "../../window/support/app.js";
import { lookAtWindow } from "../../window/support/display.js";
import { Hookbase } from "../support/hookbase.js";
import { median, megabytes, number, progress, targets } from "../support/report.js";
import { compared, size } from "../support/sizes.js";
import { now, secondsSinceLaunch, treePss } from "../support/usage.js";
import { EVENTS_A_SECOND, Load } from "../window/load.js";
import { gapsDuring } from "../window/stalls.js";
import { pointAtList, scroll, type } from "../window/user.js";

const SECONDS = size("BENCH_WINDOW_SECONDS", 600);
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
  await pointAtList(app);
  load.start();
  const rounds = await use(app);
  return report({ events, launches, rounds, arrived: await load.finish() });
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
  const end = now() + SECONDS * 1000;
  while (now() < end) {
    const scrolling = await gapsDuring(app, () => scroll(app));
    const typing = await gapsDuring(app, () => type(app, rounds.length));
    const memory = treePss(app.pid);
    rounds.push({ scrolling, typing, memory });
    const stalls = `${number(scrolling.timer)} ms scrolling, ${number(typing.timer)} ms typing`;
    progress(`Round ${rounds.length}: ${stalls}, ${megabytes(memory)}`);
  }
  return rounds;
}

function report({ events, launches, rounds, arrived }) {
  const launch = median(launches);
  const seconds = (value) => `${number(value, 2)} s`;
  const longest = (kind, ...actions) =>
    Math.max(...rounds.flatMap((round) => actions.map((action) => round[action][kind])));
  const stall = (action) => {
    const ms = longest("timer", action);
    return [`The longest stall while ${action}`, `${number(ms)} ms`, "at most 100 ms", ms <= 100];
  };
  const tenth = Math.ceil(rounds.length / 10);
  const [start, middle, end] = [0, 0.5, 1].map((place) => {
    const first = Math.round(place * (rounds.length - tenth));
    return median(rounds.slice(first, first + tenth).map(({ memory }) => memory));
  });
  return [
    `### The window on ${number(events)} events`,
    targets([
      [
        "From launch to the first rows",
        `${seconds(launch)} (median of ${launches.map(seconds).join(", ")})`,
        "within 1.5 s",
        launch <= 1.5,
      ],
      stall("scrolling"),
      stall("typing"),
      ["The longest gap between frames", `${number(longest("frame", "scrolling", "typing"))} ms`],
      [
        "PSS at the start, the middle and the end",
        [start, middle, end].map(megabytes).join(", "),
        "level: the end at most 10% above the start",
        end <= start * 1.1,
      ],
    ]),
    `${number(arrived)} events arrived at ${EVENTS_A_SECOND} a second, during ${rounds.length} rounds of scrolling and typing.`,
  ];
}
