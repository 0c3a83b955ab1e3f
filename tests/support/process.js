import { spawn } from "node:child_process";
import { waitFor } from "./wait.js";

/** A running program, and all that it has printed so far. */
export class Process {
  stderr = "";
  /** The exit status, or the name of the signal that ended it. Undefined while it runs. */
  status;
  #chunks = [];

  constructor(command, args, env) {
    this.child = spawn(command, args, { env });
    this.child.stdout.on("data", (chunk) => this.#chunks.push(chunk));
    this.child.stderr.setEncoding("utf8").on("data", (text) => {
      this.stderr += text;
    });
    /** Resolves to this, once the program has ended and its output is complete. */
    this.exited = new Promise((resolve, reject) => {
      this.child.on("error", reject).on("close", (code, signal) => {
        this.status = code ?? signal;
        resolve(this);
      });
    });
  }

  get bytes() {
    return Buffer.concat(this.#chunks);
  }

  get stdout() {
    return this.bytes.toString();
  }

  /** The complete lines of a run with `--json`. */
  get rows() {
    const lines = this.stdout.split("\n").slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  /** Those lines of `creel listen --json` that are of one kind. */
  lines(kind) {
    return this.rows.filter((row) => row.kind === kind);
  }

  /** Waits until `condition` holds, and fails at once if the program ends first. */
  until(what, condition, options) {
    const described = () =>
      `${what}. The program printed:\n${this.stdout.slice(-2000)}${this.stderr}`;
    const check = async () => {
      const ended = this.status !== undefined;
      const found = await condition();
      if (!found && ended) throw new Error(`Ended with ${this.status} before ${described()}`);
      return found;
    };
    return waitFor(described, check, options);
  }

  /** The first JSON line that has all of `fields`, once there is one. */
  row(fields, options) {
    const matches = (row) => Object.entries(fields).every(([name, value]) => row[name] === value);
    return this.until(
      `a line with ${JSON.stringify(fields)}`,
      () => this.rows.find(matches),
      options,
    );
  }

  signal(name) {
    this.child.kill(name);
  }

  stop(signal = "SIGTERM") {
    this.signal(signal);
    return this.exited;
  }
}
