// The only module that talks to Tauri.
import { invoke } from "@tauri-apps/api/core";
import { listen, TauriEvent } from "@tauri-apps/api/event";
import { asCreelError } from "./errors";
import {
  CHANGE_EVENT,
  type Change,
  CLICKED_EVENT,
  type Commands,
  JOB_HEADER,
  type Upload,
} from "./types";

export { writeText as writeClipboard } from "@tauri-apps/plugin-clipboard-manager";

/** Runs one of the shell's commands. It rejects with a `CreelError` and nothing else. */
export function call<Name extends keyof Commands>(
  name: Name,
  ...[args]: Commands[Name]["args"]
): Promise<Commands[Name]["reply"]> {
  return send(name, args);
}

/** A call that can be stopped: a search, a count, a check, an export or an import. */
export interface Job<Reply> {
  reply: Promise<Reply>;
  stop: () => Promise<unknown>;
  /** The events exported or imported. Null before it begins and after it ends. */
  progress: () => Promise<number | null>;
}

// The shell outlives a page that is reloaded, and remembers the names that it has stopped.
let jobsNamed = Date.now() * 1000;

export function startJob<Name extends keyof Commands>(
  command: Name,
  ...[args]: Commands[Name]["args"]
): Job<Commands[Name]["reply"]> {
  const name = String(++jobsNamed);
  return {
    reply: send(command, args, { [JOB_HEADER]: name }),
    stop: () => call("stop_job", { name }),
    progress: () => call("job_progress", { name }),
  };
}

/** A `Job` that stops when `signal` says that its answer is no longer wanted. */
export function callUntil<Name extends keyof Commands>(
  signal: AbortSignal,
  name: Name,
  ...args: Commands[Name]["args"]
): Promise<Commands[Name]["reply"]> {
  signal.throwIfAborted();
  const { reply, stop } = startJob(name, ...args);
  signal.addEventListener("abort", stop);
  return reply.finally(() => signal.removeEventListener("abort", stop));
}

async function send<Reply>(
  name: string,
  args: Record<string, unknown> | undefined,
  headers: Record<string, string> = {},
): Promise<Reply> {
  try {
    const payload = args?.upload ? await pack(args.upload as Upload<unknown>) : args;
    return await invoke(name, payload, { headers });
  } catch (error) {
    throw asCreelError(error);
  }
}

/** One line of JSON, and then the bytes of each file. The shell's `Upload` reads it. */
function pack({ details, files }: Upload<unknown>): Promise<ArrayBuffer> {
  const head = JSON.stringify([details, files.map(({ name, size }) => [name, size])]);
  return new Blob([head, "\n", ...files]).arrayBuffer();
}

/**
 * Follows files that are dragged over the window, and returns a function that stops that. Tauri
 * takes such a drag away from the page, and gives paths, so a folder or a large file works too.
 */
export function onFileDrag(
  listener: (phase: "enter" | "leave" | "drop", paths: string[]) => void,
): () => void {
  const phases = [
    ["enter", TauriEvent.DRAG_ENTER],
    ["leave", TauriEvent.DRAG_LEAVE],
    ["drop", TauriEvent.DRAG_DROP],
  ] as const;
  const stops = phases.map(([phase, name]) =>
    listen<{ paths?: string[] } | null>(name, ({ payload }) =>
      listener(phase, payload?.paths ?? []),
    ),
  );
  return () => {
    for (const stop of stops) void stop.then((unlisten) => unlisten());
  };
}

export function onChange(listener: (change: Change) => void): Promise<() => void> {
  return listen<Change>(CHANGE_EVENT, (event) => listener(event.payload));
}

interface Size {
  width: number;
  height: number;
}

export function onResize(listener: (size: Size) => void): Promise<() => void> {
  return listen<Size>(TauriEvent.WINDOW_RESIZED, (event) => listener(event.payload));
}

/**
 * A notification was clicked. The shell remembers which one, because the page may not have existed
 * yet.
 */
export function onClicked(listener: () => void): Promise<() => void> {
  return listen(CLICKED_EVENT, listener);
}
