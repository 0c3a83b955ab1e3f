import { fileURLToPath } from "node:url";
import { callBus } from "../../support/session.js";
import { waitFor } from "../../support/wait.js";
import { run } from "./display.js";

const WATCHER = fileURLToPath(new URL("watcher.py", import.meta.url));

/** A panel's tray, which reads the first item that registers as a real one would. */
export class Tray {
  #watcher;

  static async start(creel) {
    const tray = new Tray();
    tray.#watcher = creel.spawn("/usr/bin/python3", [WATCHER]);
    await tray.#watcher.row({ kind: "ready" });
    return tray;
  }

  stop() {
    return this.#watcher.stop();
  }

  /** Of the item's program. Undefined once that has ended. */
  async processId() {
    const { sender } = await this.#watcher.row({ kind: "item" });
    const bus = "org.freedesktop.DBus";
    const reply = callBus(
      process,
      bus,
      "/",
      `${bus}.GetConnectionUnixProcessID`,
      `string:${sender}`,
    );
    return reply.then((text) => Number(text.trim().split(" ").at(-1))).catch(() => undefined);
  }

  /** Its pixels, as text. */
  icon() {
    const get = "org.freedesktop.DBus.Properties.Get";
    return this.#call("/StatusNotifierItem", get, "org.kde.StatusNotifierItem", "IconPixmap");
  }

  /** Waits for the menu to have this label, and gives its item's id. */
  shows(label) {
    let layout;
    const look = async () => {
      layout = await this.#call("/MenuBar", "com.canonical.dbusmenu.GetLayout", 0, -1, "[]");
      return layout.match(new RegExp(`<\\((\\d+), \\{[^}]*'label': <'${label}'>`))?.[1];
    };
    return waitFor(() => `"${label}" in the tray's menu: ${layout}`, look, { interval: 100 });
  }

  async choose(label) {
    const id = await this.shows(label);
    await this.#call("/MenuBar", "com.canonical.dbusmenu.Event", id, "clicked", "<0>", 0);
  }

  async #call(path, method, ...args) {
    const { sender } = await this.#watcher.row({ kind: "item" });
    return run("gdbus", "call", "--session", "-d", sender, "-o", path, "-m", method, "--", ...args);
  }
}
