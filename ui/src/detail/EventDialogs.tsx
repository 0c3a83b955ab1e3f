import { call } from "../backend/tauri";
import type { Event, EventDetail } from "../backend/types";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";
import { plural } from "../format/amount";
import { eventTitle } from "../looks/events";
import { useEndpoint } from "./useEndpoint";

export function Release({ detail, onClose }: { detail: EventDetail; onClose: () => void }) {
  const { event } = detail;
  async function release() {
    const routes = await call("release", { key: event.key });
    announce(
      "Released",
      routes > 0 ? `Queued on ${plural(routes, "route")}.` : "No route takes it.",
    );
  }
  return (
    <FormModal
      danger
      title="Release this event?"
      submitLabel="Release and forward"
      onSubmit={release}
      onClose={onClose}
    >
      <p>
        Creel {event.hold ? "is holding" : "has not verified"} this <code>{eventTitle(event)}</code>{" "}
        from {event.endpoint}. {describeRelease(detail)}
      </p>
      <p>Release it only if you know where it came from.</p>
    </FormModal>
  );
}

function describeRelease({ event, scheme }: EventDetail): string {
  if (!scheme.signs) {
    return `Once released it goes out with the route's headers. Only ${scheme.name} can sign it, so its signature stays as it came.`;
  }
  return event.posted
    ? "Once released it goes out with the route's headers. If Creel has the right secret it also signs it, and your handler will take it for authentic."
    : "Once released it goes out with a fresh, valid signature, and your handler will take it for authentic.";
}

export function Delete(props: { event: Event; onDeleted: () => void; onClose: () => void }) {
  const { event, onDeleted, onClose } = props;
  const endpoint = useEndpoint(event);
  async function remove() {
    const deleted = await call("delete_events", { keys: [event.key] });
    announce(`Deleted ${plural(deleted, "event")}`);
    onDeleted();
  }
  return (
    <FormModal
      danger
      title="Delete this event?"
      submitLabel="Delete event"
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        This deletes <code>{eventTitle(event)}</code> from this computer, with its attempts.
        {event.forward === "queued" && " It is still queued, and will not be sent."}
      </p>
      {event.origin !== "pulled" ? (
        <p>It was {event.origin} here, so no rewind can restore it.</p>
      ) : endpoint?.log ? (
        <p>Its row stays in the delivery log, without the payload.</p>
      ) : (
        <p>
          A rewind of {event.endpoint} can restore the event, if Creel has a position from before it
          arrived and the provider still keeps it.
        </p>
      )}
    </FormModal>
  );
}
