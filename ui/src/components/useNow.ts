import { useSyncExternalStore } from "react";
import { repeatWhileVisible } from "../backend/visibility";

const listeners = new Set<() => void>();
let tick = 0;

repeatWhileVisible(() => {
  tick += 1;
  for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** The time. The component is drawn again every second, in step with all others that ask. */
export function useNow(): number {
  useSyncExternalStore(subscribe, () => tick);
  return Date.now();
}
