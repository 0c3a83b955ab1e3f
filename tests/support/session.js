import { execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);

/** A desktop session for one test: a home folder, and a bus that starts no service by itself. */
export class Session {
  #creel;
  #servers = [];

  static async start(creel) {
    const session = new Session(creel);
    const home = creel.folder;
    for (const name of Object.keys(creel.env)) {
      if (/^(XDG_|GNOME_KEYRING_|(WAYLAND_)?DISPLAY$)/.test(name)) delete creel.env[name];
    }
    const runtime = join(home, "run");
    mkdirSync(runtime, { mode: 0o700 });
    Object.assign(creel.env, { HOME: home, XDG_RUNTIME_DIR: runtime });

    const config = join(home, "bus.conf");
    writeFileSync(
      config,
      `<busconfig>
        <type>session</type>
        <listen>unix:dir=${runtime}</listen>
        <policy context="default">
          <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
        </policy>
      </busconfig>`,
    );
    const args = ["--nofork", "--print-address", `--config-file=${config}`];
    creel.env.DBUS_SESSION_BUS_ADDRESS = await session.#serve("dbus-daemon", args);
    return session;
  }

  constructor(creel) {
    this.#creel = creel;
  }

  async addDisplay() {
    const args = ["-displayfd", "1", "-nolisten", "tcp", "-noreset"];
    this.#creel.env.DISPLAY = `:${await this.#serve("Xvfb", args)}`;
  }

  /** Gently, so that Xvfb removes its socket. */
  close() {
    return Promise.all(this.#servers.map((server) => server.stop()));
  }

  /** Starts a server, and gives the address that it prints. */
  #serve(command, args) {
    const server = this.#creel.spawn(command, args);
    this.#servers.push(server);
    return server.until(`the address of ${command}`, () => server.stdout.match(/^(.+)\n/)?.[1]);
  }
}

/** Calls a method on `creel`'s session bus, and gives the reply as text. */
export async function callBus({ env }, destination, path, method, ...args) {
  const call = ["--session", "--print-reply", `--dest=${destination}`, path, method, ...args];
  return (await run("dbus-send", call, { env })).stdout;
}

/** Waits until the process `service` has taken `name` on that bus. */
export function nameTaken(creel, service, name) {
  const bus = "org.freedesktop.DBus";
  return service.until(`${name} on the bus`, async () => {
    const owner = callBus(creel, bus, "/", `${bus}.GetConnectionUnixProcessID`, `string:${name}`);
    return (await owner.catch(() => "")).trim().endsWith(` ${service.child.pid}`);
  });
}
