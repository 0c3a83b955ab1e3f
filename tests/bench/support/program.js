import { join } from "node:path";
import { Process } from "../../support/process.js";

/**
 * Starts a program whose stdout goes to a file in `folder`. Read from a pipe, each line would take
 * time from the handler, and so count against whoever prints most.
 */
export function startQuietly(folder, command, env) {
  const script = 'exec "$@" </dev/null >"$0"';
  const program = new Process("/bin/sh", ["-c", script, join(folder, "stdout"), ...command], env);
  return Object.assign(program, { close: () => program.stop("SIGKILL") });
}

/** Waits for `count` requests at `handler`, and fails at once if `program` ends first. */
export function handled(program, handler, count, timeout = 120_000) {
  const isDone = () => handler.requests.length >= count;
  return program.until(`${count} requests at the handler`, isDone, { timeout }).catch((cause) => {
    throw new Error(`The handler got ${handler.requests.length} of ${count} events.`, { cause });
  });
}
