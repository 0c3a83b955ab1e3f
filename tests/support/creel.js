import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reservePort } from "./ports.js";
import { Process } from "./process.js";
import { CREEL_BIN, cleanEnvironment } from "./programs.js";
import { Terminal } from "./terminal.js";

/** Instead of the 5 seconds that the sandbox suggests. */
const BRISKLY = ["--interval", "100ms"];

/** The program `creel`, with a data folder of its own. */
export class Creel {
  /** For files that a test makes. The data folder is inside it. */
  folder = mkdtempSync(join(tmpdir(), "creel-test-"));
  dataDir = join(this.folder, "data");
  /** Also what `creel-desktop` needs to work on the same data. */
  env = {
    ...cleanEnvironment(),
    CREEL_DATA_DIR: this.dataDir,
    CREEL_KEY_STORE: "file",
    // Agreements to a project file are kept there.
    XDG_CONFIG_HOME: join(this.folder, "xdg-config"),
  };
  /** Every process started so far. */
  processes = [];

  /** Starts any command in this environment, plus `env`. */
  spawn(command, args, env = {}) {
    const process = new Process(command, args, { ...this.env, ...env });
    this.processes.push(process);
    return process;
  }

  /** Starts `creel`, with no terminal and nothing to read. */
  start(args, env) {
    const process = this.spawn(CREEL_BIN, args, env);
    process.child.stdin.end();
    return process;
  }

  /** The same, but the system ends it past that much memory, or 30 s of a processor's time. */
  startCapped(megabytes, args, env) {
    const caps = [`--data=${megabytes * 2 ** 20}`, "--cpu=30", "--core=0"];
    // Each thread's stack counts as memory, and their number would follow the machine's cores.
    const threads = { TOKIO_WORKER_THREADS: "2" };
    const process = this.spawn("prlimit", [...caps, CREEL_BIN, ...args], { ...threads, ...env });
    process.child.stdin.end();
    return process;
  }

  startOnTerminal(args, env) {
    return this.startOnTerminalIn(".", args, env);
  }

  /** The same, in another working folder. */
  startOnTerminalIn(folder, args, env) {
    const all = ["--chdir", folder, CREEL_BIN, ...args];
    const terminal = new Terminal("env", all, { ...this.env, ...env });
    this.processes.push(terminal);
    return terminal;
  }

  /** Runs `creel` to its end, whatever its status. */
  run(args, env) {
    return this.start(args, env).exited;
  }

  /** The same, in another working folder. */
  runIn(folder, args, env) {
    const process = this.spawn("env", ["--chdir", folder, CREEL_BIN, ...args], env);
    process.child.stdin.end();
    return process.exited;
  }

  /** The same, with `input` on its stdin. */
  pipe(input, args, env) {
    const process = this.spawn(CREEL_BIN, args, env);
    process.child.stdin.end(input);
    return process.exited;
  }

  /** The ids of the events that match `query`, newest first. */
  async find(...query) {
    return (await this.json(["events", "list", "--", ...query])).map((event) => event.id);
  }

  /** Runs a command that must succeed, and gives its JSON lines. */
  async json(args, env) {
    const { status, stderr, rows } = await this.run(["--json", ...args], env);
    if (status !== 0) throw new Error(`creel ${args.join(" ")} ended with ${status}:\n${stderr}`);
    return rows;
  }

  /** Starts `creel listen --json`, polling briskly, and waits until it is ready. */
  async listen(args, env) {
    const process = this.start(["listen", "--json", ...BRISKLY, ...args], env);
    await process.row({ kind: "ready" });
    return process;
  }

  /** Runs `creel listen --json --drain` to its end, whatever its status. */
  drain(args = [], env = {}) {
    return this.run(["listen", "--json", ...BRISKLY, "--drain", ...args], env);
  }

  /** Saves one of the sandbox's endpoints under `name`. */
  async addEndpoint(name, { url, token, signingSecret }) {
    const args = ["endpoints", "add", name, "--provider", "hookbase", "--url", url];
    const [row] = await this.json(args, {
      CREEL_TOKEN: token,
      CREEL_SIGNING_SECRET: signingSecret,
    });
    return row;
  }

  /** Saves `endpoint` as "shop", and pulls `messages` through it. */
  async stock(endpoint, messages) {
    await this.addEndpoint("shop", endpoint);
    await endpoint.publish(messages);
    await this.drain([]);
  }

  /** Saves the sandbox's delivery log under `name`. Creel makes the signing secret. */
  async addLog(name, { url, key }, flags = []) {
    const args = ["endpoints", "add", name, "--provider", "delivery-log", "--url", url, ...flags];
    const [row] = await this.json(args, { CREEL_TOKEN: key });
    return row;
  }

  /** Saves a local endpoint on a free port as "inbox", and gives its URL. */
  async addLocal(env) {
    const add = [
      "endpoints",
      "add",
      "inbox",
      "--provider",
      "local",
      "--url",
      `${await reservePort()}`,
    ];
    return (await this.json(add, env))[0].url;
  }

  /** Connects the sandbox's account. */
  async connect({ url, key }) {
    const [row] = await this.json(["account", "connect", "--url", url], { HOOKBASE_API_KEY: key });
    return row;
  }

  /** The `state` of the only endpoint, as another process sees it. */
  async state() {
    const [endpoint] = await this.json(["endpoints", "list"]);
    return endpoint.state;
  }

  /** The text of its log files. */
  log() {
    const folder = join(this.dataDir, "logs");
    const files = readdirSync(folder).toSorted();
    return files.map((name) => readFileSync(join(folder, name), "utf8")).join("");
  }

  async close() {
    await Promise.allSettled(this.processes.map((process) => process.stop("SIGKILL")));
    rmSync(this.folder, { recursive: true, force: true });
  }
}
