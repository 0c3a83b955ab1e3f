import type { Event, EventKey } from "../backend/types";
import { Status } from "../components/Status";
import { elapsed, moment } from "../format/time";
import { eventTitle, forwardLook, SIGNATURE_LOOKS } from "./looks";

interface Props {
  event: Event;
  top: number;
  now: number;
  selected: boolean;
  onSelect: (key: EventKey) => void;
}

export function EventRow({ event, top, now, selected, onSelect }: Props) {
  const signature = SIGNATURE_LOOKS[event.signature];
  return (
    // biome-ignore lint/a11y/useFocusableInteractive: the list has the focus, and names its active row.
    <div
      id={event.key}
      role="option"
      aria-selected={selected}
      className={selected ? "row event-row selected" : "row event-row"}
      style={{ top }}
      // On the press, because a live list may have moved by the time of the release.
      onMouseDown={() => onSelect(event.key)}
    >
      <span className="dim">{moment(event.received_at, now)}</span>
      <code className="clip">{eventTitle(event)}</code>
      <span className="name clip">{event.endpoint}</span>
      <span className="event-signature" title={`Signature: ${signature.label}`}>
        {/* Valid is the rule, so it stays quiet and the exceptions stand out. */}
        <Status {...signature} tone={event.signature === "valid" ? "dim" : signature.tone} />
      </span>
      <span className="event-handler">
        <Status {...forwardLook(event, now)} />
        {event.forward === "ok" && event.answer && (
          <span className="dim"> {elapsed(event.answer.duration_ms)}</span>
        )}
      </span>
    </div>
  );
}
