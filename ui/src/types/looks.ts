import { Check, Clock, Minus, Pause, X } from "lucide-react";
import type { TypeSummary } from "../backend/types";
import type { Look } from "../components/Status";
import { count } from "../format/amount";

/** The forwarding states, from the one that needs attention most. */
export const STATES = [
  { state: "dead", word: "dead", tone: "bad", icon: X },
  { state: "held", word: "held", tone: "warning", icon: Pause },
  { state: "queued", word: "queued", tone: "dim", icon: Clock },
  { state: "ok", word: "accepted", tone: "good", icon: Check },
] as const;

export function handlerLook(type: TypeSummary): Look {
  const worst = STATES.find(({ state }) => type[state] > 0);
  if (!worst) return { tone: "dim", icon: Minus, label: "Not sent" };
  return { tone: worst.tone, icon: worst.icon, label: `${count(type[worst.state])} ${worst.word}` };
}
