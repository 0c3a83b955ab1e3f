import { join } from "node:path";
import { CREEL_DESKTOP_BIN } from "../../support/programs.js";
import { desktopEnvironment, search, xdotool } from "./display.js";

/** A window manager, under which the app is launched as it is for a user: with no WebDriver. */
export class Desktop {
  #creel;

  static async start(creel) {
    const desktop = new Desktop();
    desktop.#creel = creel;
    const args = ["--sm-disable", "--startup", "echo ready"];
    const openbox = creel.spawn("openbox", args, desktopEnvironment(creel));
    await openbox.until("openbox to start", () => openbox.stdout.includes("ready"));
    return desktop;
  }

  launch(...args) {
    return this.#creel.spawn(CREEL_DESKTOP_BIN, args, desktopEnvironment(this.#creel));
  }

  /** The app's window if it has one, minimised or not. */
  async find(app, ...flags) {
    const named = ["--all", ...flags, "--pid", app.child.pid, "--name", "^Creel$"];
    return (await search("xdotool", "search", ...named))[0];
  }

  /** Waits for its window to be on the screen. */
  window(app) {
    return app.until("its window", () => this.find(app, "--onlyvisible"), { interval: 100 });
  }

  async close(app) {
    await xdotool("windowactivate", "--sync", await this.window(app), "key", "alt+F4");
  }

  async size(app) {
    const geometry = await xdotool("getwindowgeometry", await this.window(app));
    return geometry.match(/Geometry: (\S+)/)[1];
  }

  async hasWebProcess(app) {
    return (await search("pgrep", "--parent", app.child.pid, "WebKitWeb")).length > 0;
  }
}

export const autostartFolder = (creel) =>
  join(desktopEnvironment(creel).XDG_CONFIG_HOME, "autostart");
