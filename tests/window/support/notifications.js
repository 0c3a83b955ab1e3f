import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { waitFor } from "../../support/wait.js";

const run = promisify(execFile);

/** A real notification daemon, on the session bus that `dbus-run-session` made for the tests. */
export class Notifications {
  static async start(creel) {
    const dunst = creel.spawn("dunst", ["-config", "/dev/null"], { WAYLAND_DISPLAY: undefined });
    // The bus is asked, because asking dunstctl too early would have the bus start a second dunst.
    await dunst.until("dunst to take its name on the bus", async () => {
      const { stdout } = await run("dbus-send", [
        "--print-reply",
        "--dest=org.freedesktop.DBus",
        "/",
        "org.freedesktop.DBus.GetConnectionUnixProcessID",
        "string:org.freedesktop.Notifications",
      ]).catch(() => ({ stdout: "" }));
      return stdout.trim().endsWith(` ${dunst.child.pid}`);
    });
    return new Notifications();
  }

  /** `{ summary, body, message }` for each so far. `message` is the markup that dunst draws. */
  async all() {
    await run("dunstctl", ["close-all"]);
    const [history] = JSON.parse((await run("dunstctl", ["history"])).stdout).data;
    return history.map(({ summary, body, message }) => ({
      summary: summary.data,
      body: body.data,
      message: message.data,
    }));
  }

  /** Waits for one whose drawn text matches `pattern`. */
  async find(pattern) {
    let all = [];
    const look = async () => {
      all = await this.all();
      return all.find(({ message }) => pattern.test(message));
    };
    return waitFor(() => `a notification with ${pattern} among ${JSON.stringify(all)}`, look, {
      interval: 200,
    });
  }
}
