import { useEffect, useEffectEvent } from "react";

/** Every shortcut. The help lists this table, so the two cannot drift apart. */
export const SHORTCUTS = {
  next: { keys: ["j", "ArrowDown"], does: "Select the next row" },
  previous: { keys: ["k", "ArrowUp"], does: "Select the previous row" },
  newest: { keys: ["g"], does: "Go to the newest rows" },
  replay: { keys: ["r"], does: "Replay the event, or send the dead letter or delivery again" },
  mark: { keys: ["x"], does: "Tick or untick the dead letter" },
  close: { keys: ["Escape"], does: "Close the detail pane" },
  endpoints: { keys: ["1"], does: "Go to Endpoints" },
  events: { keys: ["2"], does: "Go to Events" },
  deadLetters: { keys: ["3"], does: "Go to Dead letters" },
  deliveries: { keys: ["4"], does: "Go to the Delivery log" },
  routes: { keys: ["5"], does: "Go to Routes" },
  help: { keys: ["?"], does: "Show these shortcuts" },
} satisfies Record<string, { keys: string[]; does: string }>;

export type Shortcut = keyof typeof SHORTCUTS;

const TAKES_ALL_KEYS = "input:not([type=checkbox], [type=radio]), textarea, select, [role=menu]";
const TAKES_ARROWS = ".detail, [type=radio]";

export function useShortcut(shortcut: Shortcut, action: () => void): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (!SHORTCUTS[shortcut].keys.includes(event.key) || isTaken(event)) return;
    // Holding a key may run through a list, but must not send a stream of requests.
    if (event.repeat && shortcut !== "next" && shortcut !== "previous") return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    window.addEventListener("keydown", listener);
    return () => window.removeEventListener("keydown", listener);
  }, []);
}

function isTaken(event: KeyboardEvent): boolean {
  const within = (selector: string) =>
    event.target instanceof Element && event.target.closest(selector) !== null;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return true;
  // Escape has closed its dialog by the time it gets here, so the target is asked as well.
  if (document.querySelector(".modal") || within(".modal")) return true;
  return within(TAKES_ALL_KEYS) || (event.key.startsWith("Arrow") && within(TAKES_ARROWS));
}
