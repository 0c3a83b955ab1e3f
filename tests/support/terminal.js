import { execFileSync } from "node:child_process";
import { Process } from "./process.js";

/** A program on a terminal of its own. All that it shows is in `stdout`, after the terminal's name. */
export class Terminal extends Process {
  constructor(command, args, env) {
    const words = [command, ...args].map((word) => `'${word}'`).join(" ");
    const options = ["--quiet", "--return", "--command", `tty; exec ${words}`, "/dev/null"];
    super("script", options, { ...env, SHELL: "/bin/sh", TERM: "xterm" });
  }

  /** Types a line, once `prompt` is on the screen. */
  async type(prompt, line) {
    await this.until(prompt, () => this.stdout.includes(prompt));
    this.child.stdin.write(`${line}\n`);
  }

  /** The same, but not before the program has turned the echo off. */
  async typeHidden(prompt, line) {
    const hidden = () => this.stdout.includes(prompt) && this.#settings().includes("-echo");
    await this.until(`a hidden prompt for "${prompt}"`, hidden);
    await this.type(prompt, line);
  }

  #settings() {
    const [device] = this.stdout.split("\r\n");
    return execFileSync("stty", ["--all", "--file", device], { encoding: "utf8" }).split(/\s/);
  }
}
