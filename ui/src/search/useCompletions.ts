import { useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, useEffect, useState } from "react";
import { callUntil } from "../backend/tauri";
import type { Completion } from "../backend/types";

const MOVES: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** What could go at the cursor. Nothing is chosen until an arrow says so, or Tab takes the first. */
export function useCompletions(
  text: string,
  cursor: number,
  open: boolean,
  onAccept: (completion: Completion) => void,
) {
  const { data, isPlaceholderData, isPending } = useQuery({
    queryKey: ["query", "completions", text, cursor],
    queryFn: ({ signal }) => callUntil(signal, "complete_query", { text, cursor }),
    placeholderData: (previous) => previous,
    enabled: open,
  });
  const offered = (open && data) || [];
  const outdated = isPlaceholderData || isPending;

  const here = `${open} ${cursor} ${text}`;
  const [choice, choose] = useState({ at: "", index: -1, accepted: false });
  const active = choice.at === here ? choice.index : -1;
  const accept = (index: number) => choose({ at: here, index, accepted: true });

  // A quick Tab can come before the completions that it is meant for.
  useEffect(() => {
    if (!choice.accepted || outdated) return;
    const completion = offered[active];
    choose({ at: "", index: -1, accepted: false });
    if (completion) onAccept(completion);
  });

  /** Says whether the key was one of its own. */
  function take({ key, shiftKey }: KeyboardEvent): boolean {
    const move = MOVES[key];
    const begun = /\S$/.test(text.slice(0, cursor));
    const tab = key === "Tab" && !shiftKey;
    if (move && offered.length > 0) {
      const index = (Math.max(active, move < 0 ? 0 : -1) + move + offered.length) % offered.length;
      choose({ at: here, index, accepted: false });
    } else if (active >= 0 && (tab || key === "Enter")) {
      accept(active);
    } else if (tab && open && begun && (outdated || offered.length > 0)) {
      accept(0);
    } else {
      return false;
    }
    return true;
  }

  return { offered, active, accept, take };
}
