import { call } from "../backend/tauri";
import type { DeliveryFilter, Recovered } from "../backend/types";
import { announce, warn } from "../components/Toasts";
import { count, plural } from "../format/amount";

/** Queues the matching deliveries that failed and were never handled, and reports the result. */
export async function sendToHandler(filter: DeliveryFilter): Promise<void> {
  const recovered = await call("forward_unhandled", { filter });
  const { queued, already_queued, without_route, without_payload } = recovered;
  const picked = queued + already_queued + without_route + without_payload;
  if (picked === 0) return announce("Nothing to send", "They were handled in the meantime.");
  const all = plural(picked, "delivery");
  if (queued === picked) return announce(`Queued ${all} for your handler`);
  warn(`Queued ${count(queued)} of ${all}`, describeRest(recovered));
}

function describeRest({ already_queued, without_route, without_payload }: Recovered): string {
  const have = (amount: number) => `${count(amount)} ${amount === 1 ? "has" : "have"}`;
  return [
    already_queued > 0 && `${have(already_queued)} a place in the queue already.`,
    without_route > 0 && `${have(without_route)} no route: add one, then send again.`,
    without_payload > 0 && `${have(without_payload)} a payload that was deleted or is unreadable.`,
  ]
    .filter(Boolean)
    .join(" ");
}
