import { Check, CircleHelp, Clock, Minus, X } from "lucide-react";
import type { Delivery, DeliveryStatus } from "../backend/types";
import type { Look } from "../components/Status";
import { until } from "../format/time";
import { forwardLook } from "./events";

export const STATUS_LOOKS: Record<DeliveryStatus, Look> = {
  pending: { tone: "warning", icon: Clock, label: "Pending" },
  delivered: { tone: "good", icon: Check, label: "Delivered" },
  failed: { tone: "bad", icon: X, label: "Failed" },
};

/** A status that the provider's docs do not list shows as it was written. */
export function statusLook({ status }: Pick<Delivery, "status">): Look {
  const known = Object.entries(STATUS_LOOKS).find(([word]) => word === status);
  return known?.[1] ?? { tone: "dim", icon: CircleHelp, label: status ?? "Unknown" };
}

/** What the handler on this computer did with it. */
export function handlerLook({ event, standing }: Delivery, now: number): Look {
  const untried = !event || event.forward === "none" || event.forward === "skipped";
  if (standing === "never_handled" && untried) {
    return { tone: "bad", icon: Minus, label: "Never handled" };
  }
  return event ? forwardLook(event, now) : { tone: "dim", icon: Minus, label: "Deleted here" };
}

type Retry = Pick<Delivery, "standing" | "next_retry_at">;

/** "in 4 m", or "due" once the time has passed and Creel has seen no attempt since. */
export function nextRetry({ standing, next_retry_at: at }: Retry, now: number): string | null {
  if (standing !== "pending" || at === null) return null;
  const time = Date.parse(at);
  if (Number.isNaN(time)) return at;
  return time > now ? `in ${until(at, now)}` : "due";
}

/** Ids that were made at about the same time differ only towards their end. */
export function shortId(id: string): string {
  return id.length > 12 ? `…${id.slice(-8)}` : id;
}
