// The X display and the session bus that the tests run on, used as a person at the desk would.
import { execFile } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { onTestFinished } from "vitest";
import { waitFor } from "../../support/wait.js";

const FIND_WINDOW = ["search", "--onlyvisible", "--name", "^Creel$"];

/** Gives what a command printed. */
export async function run(command, ...args) {
  return (await promisify(execFile)(command, args.map(String))).stdout.trim();
}

/** The numbers that a search prints. It fails with status 1 when there are none. */
export async function search(...command) {
  const found = await run(...command).catch((error) => {
    if (error.code !== 1) throw error;
  });
  return found ? found.split("\n").map(Number) : [];
}

export const xdotool = (...args) => run("xdotool", ...args);

/** Turns the wheel "up" or "down", as fast as a hand can. */
export function wheel(direction, clicks) {
  return xdotool("click", "--repeat", clicks, "--delay", 25, direction === "up" ? 4 : 5);
}

/** Moves the pointer to the middle of the element that matches. */
export async function pointAt(app, selector) {
  const centre = await app.browser.execute((one) => {
    const { x, y, width, height } = document.querySelector(one).getBoundingClientRect();
    return [x + width / 2, y + height / 2].map(Math.round);
  }, selector);
  await xdotool(...FIND_WINDOW, "mousemove", "--window", "%1", ...centre);
}

/** Needs a window manager. Returns the function that restores the window. */
export async function minimise(app) {
  const window = await xdotool(...FIND_WINDOW);
  await xdotool("windowminimize", "--sync", window);
  await waitFor("the page to be hidden", () => app.browser.execute(() => document.hidden));
  return () => xdotool("windowactivate", "--sync", window);
}

/** Or the window would open on the developer's own desktop and use their folders. */
export const desktopEnvironment = ({ folder }) => ({
  GDK_BACKEND: "x11",
  HOME: folder,
  XDG_CONFIG_HOME: join(folder, "xdg-config"),
  XDG_DATA_HOME: join(folder, "xdg-data"),
  XDG_CACHE_HOME: join(folder, "xdg-cache"),
});

/** Waits for a notification to be on the screen, and clicks it. */
export async function clickNotification() {
  const isShown = async () => (await run("dunstctl", "count", "displayed")) !== "0";
  await waitFor("a notification", isShown, { interval: 200 });
  await run("dunstctl", "action", 0);
}

/** Gives the focus to the root window. It is given to Creel's first, so that the change shows. */
export async function lookAway(creel) {
  await lookAtWindow(creel);
  const [root] = await search("xdotool", "search", "--maxdepth", 0, "--name", "");
  // A window under the pointer would keep it.
  await xdotool("mousemove", 1919, 1199, "windowfocus", root);
  onTestFinished(() => xdotool("mousemove", 960, 600));
  await waitFor("Creel to know that it has lost the focus", () => !knowsOfFocus(creel));
}

export async function lookAtWindow(creel) {
  await xdotool(...FIND_WINDOW, "windowfocus");
  await waitFor("Creel to know that it has the focus", () => knowsOfFocus(creel));
}

/** The engine holds a lock for as long as its window has the focus. */
function knowsOfFocus({ dataDir }) {
  const lock = statSync(join(dataDir, "locks/focus"), { throwIfNoEntry: false });
  return lock && new RegExp(`WRITE .*:${lock.ino} `).test(readFileSync("/proc/locks", "utf8"));
}
