import { call } from "../backend/tauri";
import type { Event, EventFilter, EventKey } from "../backend/types";
import { LiveList } from "../components/list/LiveList";
import type { RowSource } from "../components/list/useRowWindow";
import { Status } from "../components/Status";
import { elapsed, moment } from "../format/time";
import { eventTitle, forwardLook, SIGNATURE_LOOKS } from "./looks";
import { NoEvents } from "./NoEvents";
import "./events.css";

interface Props {
  filter: EventFilter;
  selected: EventKey | null;
  onSelect: (key: EventKey) => void;
}

export function EventLog({ filter, ...selection }: Props) {
  return (
    <LiveList
      label="Events"
      source={eventSource(filter)}
      columns="event-row"
      headings={
        <>
          <span>Type</span>
          <span>Endpoint</span>
          <span className="event-signature">
            <span>Signature</span>
          </span>
          <span>Handler</span>
        </>
      }
      time={(event, now) => moment(event.received_at, now)}
      cells={(event, now) => <Cells event={event} now={now} />}
      empty={<NoEvents filter={filter} />}
      {...selection}
    />
  );
}

function eventSource(filter: EventFilter): RowSource<Event> {
  return {
    queryKey: ["events", filter],
    page: (before, limit) =>
      call("events", { filter, seek: before ? { before } : "newest", limit }),
    // A seek leaves out the row that it starts from, so that one is reached from below.
    async find(key, below) {
      const above = await call("events", { filter, seek: { after: below }, limit: 1 });
      return above.find((event) => event.key === key);
    },
    countNewer: (key) => call("count_events_after", { filter, key }),
  };
}

function Cells({ event, now }: { event: Event; now: number }) {
  const signature = SIGNATURE_LOOKS[event.signature];
  return (
    <>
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
    </>
  );
}
