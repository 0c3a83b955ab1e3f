import { Star } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { CreelError, Event, EventDetail, EventKey } from "../backend/types";
import { decode } from "../body/reading";
import { keyOf } from "../commands/keys";
import { useCommand } from "../commands/useCommand";
import { CompareMenu } from "../compare/CompareMenu";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { announce, copy, perform } from "../components/Toasts";
import { plural } from "../format/amount";
import { onlyReads } from "../looks/events";
import { openCheck, openCurl, openEdit, openReplay } from "../state/sendDialog";
import { Delete, Release } from "./EventDialogs";

/** For a dead letter, where Retry takes the place of Replay. */
export interface DeadLetterActions {
  retry: () => unknown;
  discard: () => void;
}

interface Props {
  detail: EventDetail;
  /**
   * This changes before `detail` has loaded, so that a key right after j acts on the right event.
   */
  selected: EventKey;
  deadLetter: DeadLetterActions | undefined;
  onDeleted: () => void;
}

const load = async (key: EventKey) => (await call("event", { key })).event;

export function EventActions({ detail, selected: key, deadLetter, onDeleted }: Props) {
  const [releasing, setReleasing] = useState<EventDetail | null>(null);
  const [deleting, setDeleting] = useState<Event | null>(null);
  const isFree = detail.event.hold === null;
  const canSend = isFree && !onlyReads(detail.event);
  const send = deadLetter?.retry ?? (() => replay(key));
  const edit = () => openEdit(key);
  // This is bound for a held event too, so that pressing the key shows the reason.
  useCommand("replay", send);

  return (
    <div className="cluster detail-actions">
      {isFree && !canSend && (
        <Button kind="primary" onClick={() => copyCurl(key)}>
          Copy as curl
        </Button>
      )}
      {canSend && (
        <>
          <Button kind="primary" title={`Shortcut: ${keyOf("replay")}`} onClick={send}>
            {deadLetter ? "Retry" : "Replay"}
          </Button>
          <Button command="edit" onClick={edit}>
            Edit and send
          </Button>
        </>
      )}
      {detail.releasable && (
        <Button command="release" onClick={() => call("event", { key }).then(setReleasing)}>
          Release…
        </Button>
      )}
      <CompareMenu selected={key} original={detail.original} />
      <ActionMenu
        label="Copy"
        actions={[
          { label: "Body", command: "copyBody", run: () => copyBody(key) },
          { label: "Id", command: "copyId", run: () => copyId(key) },
          isFree && { label: "As curl", command: "copyCurl", run: () => copyCurl(key) },
          isFree && {
            label: "As curl for a target…",
            command: "copyCurlTo",
            run: () => openCurl(key),
          },
        ]}
      />
      {deadLetter && (
        <Button command="discard" onClick={deadLetter.discard}>
          Discard…
        </Button>
      )}
      <ActionMenu
        compact
        label="More for the event"
        actions={[
          canSend && {
            label: "Replay to…",
            command: "replayTo",
            run: () => openReplay({ query: "", keys: [key] }),
          },
          canSend &&
            !detail.event.unverified && {
              label: "Check a handler with this event…",
              command: "checkWithEvent",
              run: () => openCheck({ event: key }),
            },
          {
            label: "Delete…",
            command: "deleteEvent",
            danger: true,
            run: () => load(key).then(setDeleting),
          },
        ]}
      />
      {deleting && (
        <Delete event={deleting} onDeleted={onDeleted} onClose={() => setDeleting(null)} />
      )}
      {releasing && <Release detail={releasing} onClose={() => setReleasing(null)} />}
    </div>
  );
}

export function StarButton({ selected, starred }: { selected: EventKey; starred: boolean }) {
  async function toggle() {
    await call("star_events", { keys: [selected], starred: !(await load(selected)).starred });
  }
  useCommand("star", toggle);
  return (
    <button
      type="button"
      className="icon-button"
      aria-label="Star"
      aria-pressed={starred}
      title={`Star. Shortcut: ${keyOf("star")}`}
      onClick={() => perform(toggle)}
    >
      <Star />
    </button>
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

async function copyId(key: EventKey) {
  await copy("the id", (await load(key)).id ?? key);
}

async function copyCurl(key: EventKey) {
  await copy("as curl", await call("curl_command", { key, target: null }));
}
