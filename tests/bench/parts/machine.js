import { execFileSync } from "node:child_process";
import { availableParallelism, cpus, loadavg, release, tmpdir, totalmem } from "node:os";
import { CREEL_BIN } from "../../support/programs.js";
import { number, table } from "../support/report.js";

const printed = (command, ...args) => execFileSync(command, args, { encoding: "utf8" }).trim();

export function measure() {
  const fileSystem = printed("df", "--output=fstype", tmpdir()).split("\n").at(-1);
  if (["tmpfs", "ramfs"].includes(fileSystem)) {
    throw new Error(`${tmpdir()} is in memory. Set CARGO_TARGET_DIR to a folder on a disk.`);
  }
  const machine = {
    processor: `${availableParallelism()} cores of ${cpus()[0].model}`,
    memory: `${number(totalmem() / 1e9, 1)} GB`,
    system: `Linux ${release()}, ${fileSystem}`,
    programs: `${printed(CREEL_BIN, "--version")}, Node ${process.versions.node}`,
    "load average at the start": number(loadavg()[0], 2),
  };
  return ["### The machine", table(Object.keys(machine), [Object.values(machine)])];
}
