// The only module that talks to Tauri.
import { invoke } from "@tauri-apps/api/core";
import { listen } from "@tauri-apps/api/event";
import { asCreelError } from "./errors";
import { CHANGE_EVENT, type Change, type Commands } from "./types";

export { writeText as writeClipboard } from "@tauri-apps/plugin-clipboard-manager";

/** Runs one of the shell's commands. It rejects with a `CreelError` and nothing else. */
export async function call<Name extends keyof Commands>(
  name: Name,
  ...[args]: Commands[Name]["args"]
): Promise<Commands[Name]["reply"]> {
  try {
    return await invoke(name, args);
  } catch (error) {
    throw asCreelError(error);
  }
}

export async function onChange(listener: (change: Change) => void): Promise<void> {
  await listen<Change>(CHANGE_EVENT, (event) => listener(event.payload));
}
