import type { ReactNode } from "react";
import type { Event, Origin } from "../backend/types";
import { Pill, Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { size } from "../format/amount";
import { elapsed, moment } from "../format/time";
import { eventTitle, passesUnverified, signatureLook } from "../looks/events";
import { DetailHeading } from "./DetailHeading";

const ORIGINS: Record<Origin, string> = {
  pulled: "Received",
  imported: "Imported",
  edited: "Edited",
  composed: "Composed",
};

interface Props {
  event: Event;
  tools: ReactNode;
  children: ReactNode;
  onClose: () => void;
}

export function EventHeading({ event, tools, children, onClose }: Props) {
  const look = signatureLook(event);
  const verdict =
    event.signature === "unsigned" || passesUnverified(event)
      ? look.label
      : `Signature ${event.signature}`;
  const marks = (
    <>
      {(!isMade(event) || passesUnverified(event)) && <Pill {...look} label={verdict} />}
      {event.origin !== "pulled" && <Tag>{ORIGINS[event.origin]}</Tag>}
      {event.stream !== "own" && <Tag>{event.stream === "thin" ? "Thin" : "Connect"}</Tag>}
      {event.sandbox && <Tag>Sandbox</Tag>}
    </>
  );
  return (
    <DetailHeading
      noun="event"
      title={eventTitle(event)}
      marks={marks}
      id={event.id ?? event.key}
      tools={tools}
      onClose={onClose}
    >
      <p className="dim">
        {describeTimes(event, useNow())} · {size(event.size)}
      </p>
      {children}
    </DetailHeading>
  );
}

/** Whether the user made it, so that no provider ever signed or served it. */
export function isMade({ origin }: Event): boolean {
  return origin === "edited" || origin === "composed";
}

function describeTimes(event: Event, now: number): string {
  const { occurred_at, received_at } = event;
  if (isMade(event)) return `${ORIGINS[event.origin]} ${moment(received_at, now)}`;
  if (!occurred_at) return `Received ${moment(received_at, now)}`;
  const delay = Date.parse(received_at) - Date.parse(occurred_at);
  // The two times come from two clocks, so the second may be the earlier.
  const received = delay >= 0 ? `${elapsed(delay)} later` : moment(received_at, now);
  const [first, second] = event.mailed ? ["In the mailbox", "pulled"] : ["Happened", "received"];
  return `${first} ${moment(occurred_at, now)} · ${second} ${received}`;
}
