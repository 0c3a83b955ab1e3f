// What a process costs, from /proc. Memory is in bytes.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** Linux shows every program the same tick, whatever the kernel's own. */
const TICKS_A_SECOND = 100;

/** In milliseconds, and the same in every thread and process. */
export const now = () => Number(process.hrtime.bigint()) / 1e6;

export const rss = (pid) => memory(pid, "status", "VmRSS");

export const peakRss = (pid) => memory(pid, "status", "VmHWM");

/** Of a process and all below it. Unlike RSS, this counts the pages that they share once. */
export const treePss = (pid) => treeTotal(pid, "Pss");

/** The part of that which is not files, so that the system cannot drop it and read it again. */
export const treeAnonymous = (pid) => treeTotal(pid, "Pss_Anon");

export function cpuSeconds(pid) {
  const { userTicks, systemTicks } = stat(pid);
  return (userTicks + systemTicks) / TICKS_A_SECOND;
}

/** Of the processes that it has started and that still run. */
export const childrenCpuSeconds = (pid) =>
  childrenOf(pid).reduce((sum, child) => sum + cpuSeconds(child), 0);

/** Waits, and gives the percentage of a core by which `readCpuSeconds` rose meanwhile. */
export async function shareOfCore(readCpuSeconds, seconds) {
  const [startedAt, before] = [now(), readCpuSeconds()];
  await sleep(seconds * 1000);
  return (100 * (readCpuSeconds() - before)) / ((now() - startedAt) / 1000);
}

/** It rises by all that a child of this process has used, at the moment when that child ends. */
export function cpuSecondsOfEndedChildren() {
  return stat(process.pid).endedChildrenTicks / TICKS_A_SECOND;
}

export function secondsSinceLaunch(pid) {
  const uptime = Number.parseFloat(readFileSync("/proc/uptime", "utf8"));
  return uptime - stat(pid).startTicks / TICKS_A_SECOND;
}

function treeTotal(pid, field) {
  const own = memory(pid, "smaps_rollup", field);
  return childrenOf(pid).reduce((sum, child) => sum + treeTotal(child, field), own);
}

function memory(pid, file, field) {
  const text = readFileSync(`/proc/${pid}/${file}`, "utf8");
  const found = text.match(new RegExp(`^${field}:\\s+(\\d+) kB`, "m"));
  if (!found) throw new Error(`Process ${pid} ended before its ${field} was read.`);
  return Number(found[1]) * 1024;
}

function stat(pid) {
  const text = readFileSync(`/proc/${pid}/stat`, "utf8");
  // Numbered as in proc(5). The second field is a name, which may hold spaces.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  const field = (number) => Number(fields[number - 3]);
  return {
    isZombie: fields[0] === "Z",
    parent: field(4),
    userTicks: field(14),
    systemTicks: field(15),
    endedChildrenTicks: field(16) + field(17),
    startTicks: field(22),
  };
}

function childrenOf(pid) {
  const isChild = (other) => {
    try {
      const { parent, isZombie } = stat(other);
      return parent === pid && !isZombie;
    } catch (error) {
      if (error.code === "ENOENT" || error.code === "ESRCH") return false;
      throw error;
    }
  };
  return readdirSync("/proc").map(Number).filter(Boolean).filter(isChild);
}
