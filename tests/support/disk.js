import { execFileSync } from "node:child_process";
import { CREEL_BIN } from "./programs.js";

/** Starts `creel` so that `limitFiles` acts as a full disk, which sends no signal. */
export function startIgnoringFileLimit(creel, args) {
  return creel.spawn("sh", ["-c", 'trap "" XFSZ; exec "$@"', "sh", CREEL_BIN, ...args]);
}

/** Past this size, the system refuses the process's writes to any file. */
export function limitFiles(process, bytes) {
  execFileSync("prlimit", ["--pid", `${process.child.pid}`, `--fsize=${bytes}:`]);
}
