import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { nameTaken } from "./session.js";
import { waitFor } from "./wait.js";

const run = promisify(execFile);

/** A real notification daemon, on the session bus and the display of `creel`'s environment. */
export class Notifications {
  static async start(creel) {
    // By default dunst folds a repeat into the first, which would hide it from a test.
    const config = join(creel.folder, "dunstrc");
    writeFileSync(config, "[global]\nstack_duplicates = false\n");
    const dunst = creel.spawn("dunst", ["-config", config], { WAYLAND_DISPLAY: undefined });
    // The bus is asked, because asking dunstctl too early would have the bus start a second dunst.
    await nameTaken(creel, dunst, "org.freedesktop.Notifications");
    return new Notifications(creel.env);
  }

  constructor(env) {
    this.env = env;
  }

  /** `{ summary, body, message }` for each so far, newest first. `message` is the markup that dunst draws. */
  async all() {
    const { env } = this;
    await run("dunstctl", ["close-all"], { env });
    const [history] = JSON.parse((await run("dunstctl", ["history"], { env })).stdout).data;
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
