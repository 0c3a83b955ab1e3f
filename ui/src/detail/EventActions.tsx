import { useState } from "react";
import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import type { CreelError, Event, EventDetail, EventKey } from "../backend/types";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { FormModal } from "../components/Modal";
import { useShortcut } from "../components/shortcuts";
import { announce, copy, perform } from "../components/Toasts";
import { eventTitle } from "../events/looks";
import { plural } from "../format/amount";
import { decode } from "./body/reading";

/** For a dead letter, where Retry takes the place of Replay. */
export interface DeadLetterActions {
  retry: () => unknown;
  discard: () => void;
}

interface Props {
  detail: EventDetail;
  /** Ahead of `detail` while that loads, so that j and then r at once replays the right event. */
  selected: EventKey;
  deadLetter: DeadLetterActions | undefined;
  onDeleted: () => void;
}

export function EventActions({ detail, selected, deadLetter, onDeleted }: Props) {
  const { key, id, hold } = detail.event;
  const [releasing, setReleasing] = useState<Event | null>(null);
  const [deleting, setDeleting] = useState<Event | null>(null);
  const send = deadLetter?.retry ?? (() => replay(selected));
  useShortcut("replay", () => perform(send));

  return (
    <div className="cluster">
      {hold === null && (
        <Button kind="primary" onClick={send}>
          {deadLetter ? "Retry" : "Replay"}
        </Button>
      )}
      {detail.releasable && <Button onClick={() => setReleasing(detail.event)}>Release…</Button>}
      <ActionMenu
        label="Copy"
        actions={[
          { label: "Body", run: () => copyBody(key) },
          { label: "Id", run: () => copy("the id", id ?? key) },
        ]}
      />
      <span className="grow" />
      {deadLetter && <Button onClick={deadLetter.discard}>Discard…</Button>}
      <Button kind="risky" onClick={() => setDeleting(detail.event)}>
        Delete…
      </Button>
      {deleting && (
        <Delete event={deleting} onDeleted={onDeleted} onClose={() => setDeleting(null)} />
      )}
      {releasing && <Release event={releasing} onClose={() => setReleasing(null)} />}
    </div>
  );
}

export async function replay(key: EventKey) {
  announce(`Queued on ${plural(await call("replay", { key }), "route")}`);
}

export async function copyBody(key: EventKey) {
  const { text, exact } = decode(await call("event_body", { key }));
  if (exact) return copy("the body, as it came", text);
  throw {
    code: "invalid",
    message: "This body is not UTF-8 text, so the clipboard would alter it.",
    next_step: `To get its exact bytes, run: creel events body ${key}`,
  } satisfies CreelError;
}

function Release({ event, onClose }: { event: Event; onClose: () => void }) {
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
        Creel is holding this <code>{eventTitle(event)}</code> from {event.endpoint}. Once released
        it goes out with a fresh, valid signature, and your handler will take it for authentic.
      </p>
      <p>Release it only if you know where it came from.</p>
    </FormModal>
  );
}

function Delete(props: { event: Event; onDeleted: () => void; onClose: () => void }) {
  const { event, onDeleted, onClose } = props;
  const endpoint = useWorkspace().overview.endpoints.find(({ id }) => id === event.endpoint_id);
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
      {endpoint?.log ? (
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
