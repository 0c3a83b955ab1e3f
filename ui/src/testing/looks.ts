import { Check, CircleSlash, Clock, Play, X } from "lucide-react";
import type { SentRequest, TestStatus } from "../backend/types";
import type { Look } from "../components/Status";

export type Standing = "waiting" | "running" | "passed" | "failed" | "stopped";

export const STANDINGS: Record<Standing, Look> = {
  waiting: { tone: "dim", icon: Clock, label: "Waiting" },
  running: { tone: "warning", icon: Play, label: "Running" },
  passed: { tone: "good", icon: Check, label: "Passed" },
  failed: { tone: "bad", icon: X, label: "Failed" },
  stopped: { tone: "dim", icon: CircleSlash, label: "Stopped" },
};

/** Where each scenario of the run stands. They are tested one at a time, in order. */
export function standings({ scenarios, activity }: TestStatus): Standing[] {
  const current = scenarios.findIndex(({ passed }) => passed === null);
  return scenarios.map(({ passed }, index) => {
    if (passed !== null) return passed ? "passed" : "failed";
    if (!activity) return "stopped";
    return index === current ? "running" : "waiting";
  });
}

/** Without a verdict from the engine, an answer is good if it is a complete 2xx. */
export function answerLook(request: SentRequest, isGood = isAccepted(request)): Look {
  const label = String(request.status ?? "No answer");
  return isGood ? { tone: "good", icon: Check, label } : { tone: "bad", icon: X, label };
}

export function isAccepted({ status, fault }: SentRequest): boolean {
  return fault === null && status !== null && status >= 200 && status < 300;
}

export const nameOf = ({ event_type, id }: SentRequest) => event_type ?? id;
