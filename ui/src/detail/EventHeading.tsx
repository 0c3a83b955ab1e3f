import type { Event } from "../backend/types";
import { Pill, Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { eventTitle, SIGNATURE_LOOKS } from "../events/looks";
import { size } from "../format/amount";
import { elapsed, moment } from "../format/time";
import { DetailHeading } from "./DetailHeading";

export function EventHeading({ event, onClose }: { event: Event; onClose: () => void }) {
  const look = SIGNATURE_LOOKS[event.signature];
  const verdict = event.signature === "unsigned" ? look.label : `Signature ${event.signature}`;
  const marks = (
    <>
      <Pill {...look} label={verdict} />
      {event.sandbox && <Tag>Sandbox</Tag>}
    </>
  );
  return (
    <DetailHeading
      noun="event"
      title={eventTitle(event)}
      marks={marks}
      id={event.id ?? event.key}
      onClose={onClose}
    >
      <p className="dim">
        {describeTimes(event, useNow())} · {size(event.size)}
      </p>
    </DetailHeading>
  );
}

function describeTimes({ occurred_at, received_at }: Event, now: number): string {
  if (!occurred_at) return `Received ${moment(received_at, now)}`;
  const delay = Date.parse(received_at) - Date.parse(occurred_at);
  // The two times come from two clocks, so the second may be the earlier.
  const received = delay >= 0 ? `${elapsed(delay)} later` : moment(received_at, now);
  return `Happened ${moment(occurred_at, now)} · received ${received}`;
}
