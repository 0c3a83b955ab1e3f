import type { Delivery, EventDetail } from "../backend/types";
import { Callout } from "../components/Callout";
import { useNow } from "../components/useNow";
import { EventCallouts } from "../detail/EventCallouts";
import { plural } from "../format/amount";
import { age } from "../format/time";
import { nextRetry } from "../looks/deliveries";

interface Props {
  delivery: Delivery;
  /** `null` once its event has been deleted. */
  stored: EventDetail | null;
}

/** Shows its state at the provider, and then what keeps it from the local handler. */
export function DeliveryCallouts({ delivery, stored }: Props) {
  const { standing, gone_at } = delivery;
  const now = useNow();
  return (
    <>
      <AtProvider delivery={delivery} now={now} />
      {gone_at && (
        <Callout tone="dim" title="The provider no longer has it">
          Creel found that {age(gone_at, now)} ago, and keeps its copy.
          {standing === "unknown" && " How the delivery ended is unknown."}
        </Callout>
      )}
      {stored && <EventCallouts detail={stored} explainsHistory={standing !== "never_handled"} />}
    </>
  );
}

function AtProvider({ delivery, now }: { delivery: Delivery; now: number }) {
  const { standing, attempts, read_at, event } = delivery;
  const tries = attempts === null ? "" : ` after ${plural(attempts, "attempt")}`;
  if (standing === "pending") {
    const retry = nextRetry(delivery, now);
    const title = retry ? `The provider's next try is ${retry}` : "The provider has not finished";
    return (
      <Callout tone="warning" title={title}>
        As of {age(read_at, now)} ago, it is pending{attempts !== 0 && tries}.
      </Callout>
    );
  }
  if (standing === "handled_here") {
    return (
      <Callout tone="good" title="Failed there, but handled here">
        The provider gave up{tries}. Your handler has accepted it from Creel.
      </Callout>
    );
  }
  if (standing !== "never_handled") return null;
  const historic = event?.history && event.forward === "none";
  return (
    <Callout tone="bad" title="Failed there, and never handled">
      The provider gave up{tries}, and has no way to retry.
      {historic && " It is history, so Creel did not forward it by itself."}
    </Callout>
  );
}
