import { useEffect, useSyncExternalStore } from "react";
import { call } from "../backend/tauri";
import type { Overview } from "../backend/types";

function onFocusChange(listener: () => void) {
  const changes = ["focus", "blur"];
  for (const change of changes) window.addEventListener(change, listener);
  return () => {
    for (const change of changes) window.removeEventListener(change, listener);
  };
}

/** Events that arrive while the user is looking do not count as unread. */
export function useMarkRead(overview: Overview, eventsInView: boolean): void {
  const focused = useSyncExternalStore(onFocusChange, () => document.hasFocus());
  useEffect(() => {
    // Nobody asked for this, so a failure is not shown. The next overview tries again.
    if (eventsInView && focused && overview.unread > 0) call("mark_read").catch(() => {});
  }, [overview, eventsInView, focused]);
}
