import { COMMANDS, type Command, type CommandName } from "./table";

const ON_MAC = navigator.platform.startsWith("Mac");
const CAPS: Record<string, string> = { ArrowDown: "↓", ArrowUp: "↑", Escape: "Esc" };

/** A key as a keyboard shows it: "Ctrl K", "Shift R", "↓". */
export function keyCap(key: string): string {
  const chord = key.match(/^Mod\+(.)(.*)/);
  if (chord) return `${ON_MAC ? "⌘" : "Ctrl"} ${chord[1]?.toUpperCase()}${chord[2]}`;
  return CAPS[key] ?? (/^[A-Z]$/.test(key) ? `Shift ${key}` : key);
}

/** The first key of a command, if it has any. */
export function keyOf(name: CommandName): string | undefined {
  return COMMANDS[name].keys?.map(keyCap)[0];
}

export const TAKES_TEXT =
  "input:not([type=checkbox], [type=radio]), textarea, [contenteditable=true]";
const TAKES_ALL_KEYS = `${TAKES_TEXT}, select, [role=menu]`;
const TAKES_ARROWS = ".detail, [type=radio]";

/** Whether this press is the command's, and not meant for a field or a dialog. */
export function isPressed({ keys, repeats, inDialog }: Command, event: KeyboardEvent): boolean {
  const within = (selector: string) =>
    event.target instanceof Element && event.target.closest(selector) !== null;
  const chord = event.ctrlKey || event.metaKey;
  if (!keys?.includes(chord ? `Mod+${spell(event)}` : spell(event))) return false;
  if (event.defaultPrevented || event.altKey || (event.repeat && !repeats)) return false;
  if (chord && event.metaKey !== ON_MAC) return false;
  // Escape has already closed its dialog at this point, so the event's target is checked too.
  if (!inDialog && (document.querySelector(".modal") || within(".modal"))) return false;
  if (chord) return true;
  return !within(TAKES_ALL_KEYS) && !(event.key.startsWith("Arrow") && within(TAKES_ARROWS));
}

/** Shift decides a letter's case, so that Caps Lock does not turn one command into another. */
function spell({ key, shiftKey }: KeyboardEvent): string {
  if (key.length > 1) return key;
  return shiftKey ? key.toUpperCase() : key.toLowerCase();
}
