import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";
import { autostartFolder } from "./support/desktop.js";
import { clickNotification, desktopEnvironment, run, search, xdotool } from "./support/display.js";
import { connect, test } from "./support/fixtures.js";
import { Tray } from "./support/tray.js";

test("with a tray, Creel works on without its window, and can always be reached", async ({
  creel,
  desktop,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  let tray = await Tray.start(creel);
  const app = desktop.launch();
  async function closed() {
    await app.until("the window to go", async () => !(await desktop.find(app)));
    await app.until("its web process to go", async () => !(await desktop.hasWebProcess(app)));
  }
  await tray.shows("Live");
  const icons = new Set([await tray.icon()]);
  await app.until("a web process", () => desktop.hasWebProcess(app));
  await xdotool("windowsize", "--sync", await desktop.window(app), 1000, 700);
  await desktop.close(app);
  await closed();

  await endpoint.publish(numbered(2));
  await handler.received(2);
  await tray.shows("2 unread events");
  await clickNotification();
  // A new window may show at the default size for a moment, before it is given the saved one.
  await app.until("the saved size", async () => (await desktop.size(app)) === "1000x700");
  await tray.shows("No unread events");
  await desktop.close(app);
  await closed();

  await tray.choose("Pause all");
  await tray.shows("Polling is paused");
  icons.add(await tray.icon());
  expect(await creel.state()).toBe("paused");
  await endpoint.rotateToken();
  await tray.choose("Resume all");
  await tray.shows("An endpoint needs attention");
  expect(icons.add(await tray.icon()).size).toBe(3);

  await tray.stop();
  await app.until("a window in the tray's place", () => desktop.find(app));
  tray = await Tray.start(creel);
  await closed();

  await tray.choose("Open Creel");
  await desktop.window(app);
  await tray.choose("Quit");
  expect((await app.exited).status).toBe(0);
  expect(readdirSync(join(creel.dataDir, "logs"))).not.toEqual([]);
});

test("a second launch raises the first, unless it is for another folder", async ({
  creel,
  desktop,
}) => {
  const first = desktop.launch();
  const window = await desktop.window(first);
  await xdotool("windowminimize", "--sync", window);
  symlinkSync(creel.folder, join(creel.folder, "link"));
  const second = desktop.launch("--data-dir", join(creel.folder, "link/data/"));
  expect((await second.exited).status).toBe(0);
  expect(await desktop.window(first)).toBe(window);

  const other = desktop.launch("--data-dir", join(creel.folder, "other"));
  expect(await desktop.window(other)).not.toBe(window);
  expect((await other.stop("SIGINT")).status).toBe(0);
});

test.for(["closing the window", "SIGTERM"])(
  "with no tray, %s quits once the request in flight has its answer",
  async (way, { creel, desktop, endpoint, handler }) => {
    await connect(creel, endpoint, handler);
    const app = desktop.launch();
    await desktop.window(app);
    handler.answer = async () => {
      await (way === "SIGTERM" ? app.signal(way) : desktop.close(app));
      await waitFor("the window to go", async () => !(await desktop.find(app)));
      return 200;
    };
    await endpoint.publish(numbered(1));
    expect((await app.exited).status).toBe(0);

    handler.answer = 200;
    await creel.drain([]);
    expect(handler.ids).toEqual(["m0"]);
  },
);

test("at login it starts in the tray, on the same folder however that is named", async ({
  app,
  creel,
}) => {
  const ask = (command, args = {}) =>
    app.browser.execute((...call) => window.__TAURI_INTERNALS__.invoke(...call), command, args);
  const folder = join(creel.folder, 'my "$HOME" 100% \\data');
  await app.open("--data-dir", folder);
  expect(await ask("desktop")).toEqual({ tray: false, starts_at_login: false });
  await ask("set_start_at_login", { on: true });
  const first = app.pid;
  await app.close();
  // Otherwise the launch below could hand over to it.
  await waitFor("it to end", () => !existsSync(`/proc/${first}`));

  const tray = await Tray.start(creel);
  const [entry] = readdirSync(autostartFolder(creel));
  creel.spawn("gio", ["launch", join(autostartFolder(creel), entry)], desktopEnvironment(creel));
  await tray.shows("No endpoints yet");
  const pid = await tray.processId();
  onTestFinished(() => run("kill", "-KILL", pid).catch(() => "It has quit."));
  expect(await run("ps", "-ww", "-o", "args=", pid)).toContain(`--data-dir ${folder}`);
  expect(await search("pgrep", "--parent", pid, "WebKitWeb")).toEqual([]);
  await tray.choose("Quit");
  await waitFor("it to end", async () => !(await tray.processId()));

  await app.open("--data-dir", folder);
  expect(await ask("desktop")).toEqual({ tray: true, starts_at_login: true });
  await ask("set_start_at_login", { on: false });
  expect(readdirSync(autostartFolder(creel))).toEqual([]);
});
