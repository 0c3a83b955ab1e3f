import { Star } from "lucide-react";
import type { MouseEvent } from "react";
import { call } from "../backend/tauri";
import type { Event, EventKey } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { LiveList } from "../components/list/LiveList";
import { Status } from "../components/Status";
import { perform } from "../components/Toasts";
import { elapsed, moment } from "../format/time";
import { eventTitle, forwardLook, ORIGIN_LOOKS, signatureLook } from "../looks/events";
import { takesVendors } from "../schemes/reception";
import { useWorkspace } from "../state/workspace";
import { NoEvents } from "./NoEvents";
import type { Scan } from "./useScan";
import type { Ticks } from "./useTicks";

/** React skips an element that is the same as before. */
const STAR = <Star />;

interface Props {
  query: string;
  scan: Scan;
  /** Whether another query is about to take its place. */
  pending: boolean;
  /** How many match, once that is known. */
  matching: number | undefined;
  ticks: Ticks;
  selected: EventKey | null;
  onSelect: (key: EventKey) => void;
}

export function EventLog({ query, scan, pending, matching, ticks, selected, onSelect }: Props) {
  useCommand("tick", selected !== null && (() => ticks.toggle(selected)));
  useCommand("tickAll", !pending && ticks.toggleAll);
  const hasRequests = useWorkspace().overview.endpoints.some(takesVendors);
  const some = ticks.keys.size > 0;
  const all = some && matching !== undefined && ticks.keys.size >= matching;

  return (
    <LiveList
      label="Events"
      source={scan.source}
      outdated={pending}
      columns={`event-row${some ? " ticking" : ""}${hasRequests ? " with-requests" : ""}`}
      headings={
        <>
          <input
            type="checkbox"
            className={some && !all ? "partly" : undefined}
            aria-label="Tick all"
            checked={some}
            onChange={() => perform(ticks.toggleAll)}
          />
          <span />
          <span>Type</span>
          <span className="clip">{hasRequests ? "Request" : "Summary"}</span>
          <span className="event-endpoint">Endpoint</span>
          <span className="event-signature">
            <span>Signature</span>
          </span>
          <span>Handler</span>
        </>
      }
      time={(event, now) => moment(event.occurred_at ?? event.received_at, now)}
      cells={(event, now) => (
        <>
          <Marks event={event} ticks={ticks} />
          <Cells event={event} now={now} />
        </>
      )}
      empty={!scan.stopped && <NoEvents query={query} />}
      selected={selected}
      onSelect={onSelect}
      onExtend={(key) => perform(() => ticks.extend(key))}
    />
  );
}

/** For the mouse, as a list's option cannot hold controls. The keyboard has commands for both. */
function Marks({ event, ticks }: { event: Event; ticks: Ticks }) {
  const { key, starred } = event;
  const ticked = ticks.keys.has(key);
  return (
    <>
      <span
        className={ticked ? "mark checkbox checked" : "mark checkbox"}
        role="img"
        aria-label="Ticked"
        aria-hidden={!ticked}
        onMouseDown={onPress(({ shiftKey }) => (shiftKey ? ticks.extend : ticks.toggle)(key))}
      />
      <span
        className={starred ? "mark event-star starred" : "mark event-star"}
        role="img"
        aria-label="Starred"
        aria-hidden={!starred}
        onMouseDown={onPress(() => call("star_events", { keys: [key], starred: !starred }))}
      >
        {STAR}
      </span>
    </>
  );
}

/** By the time of the release, a live list may show another event in the same row. */
function onPress(action: (event: MouseEvent) => unknown) {
  return (event: MouseEvent) => event.button === 0 && perform(() => action(event));
}

function Cells({ event, now }: { event: Event; now: number }) {
  const signature = signatureLook(event);
  const origin = event.origin !== "pulled" && ORIGIN_LOOKS[event.origin];
  return (
    <>
      <code className="clip">{eventTitle(event)}</code>
      <span className="event-summary dim">
        {event.path !== null ? (
          <code className="clip" title={`${event.method} ${event.path}`}>
            <span className={event.method === "POST" ? "usual-method" : undefined}>
              {event.method}{" "}
            </span>
            {event.path}
            {event.summary && ` · ${event.summary}`}
          </code>
        ) : (
          event.summary && <code className="clip">{event.summary}</code>
        )}
        {origin && (
          <span className="event-origin" title={origin.label}>
            <Status {...origin} />
          </span>
        )}
      </span>
      <span className="event-endpoint name clip">{event.endpoint}</span>
      <span className="event-signature" title={`Signature: ${signature.label}`}>
        {/* Valid is the rule, so it stays quiet and the exceptions stand out. */}
        <Status {...signature} tone={event.signature === "valid" ? "dim" : signature.tone} />
      </span>
      <span className="event-handler" title={event.dead_target ?? undefined}>
        <Status {...forwardLook(event, now)} />
        {event.forward === "ok" && event.answer && (
          <span className="dim"> {elapsed(event.answer.duration_ms)}</span>
        )}
      </span>
    </>
  );
}
