import { skipToken, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { callUntil, startJob } from "../backend/tauri";
import type { Deletion, EventFilter } from "../backend/types";
import { Callout, ErrorCallout } from "../components/Callout";
import { FormModal } from "../components/Modal";
import { announce, perform } from "../components/Toasts";
import { count, plural } from "../format/amount";
import { QueryField } from "../search/QueryField";
import { follow } from "../transfer/work";

export const PROTECTED = "starred, queued, held, a dead letter or still pending at its provider";

interface Props {
  title: string;
  /** `null` until the user has said which. */
  filter: EventFilter | null;
  /** A field that changes the filter, and shows its mistakes. */
  field?: ReactNode;
  onDeleted?: () => void;
  onClose: () => void;
}

/** Counts, asks, and then deletes in the background. Every way to delete many events ends here. */
export function DeleteEvents({ title, filter, field, onDeleted, onClose }: Props) {
  const { data, error } = useQuery({
    queryKey: ["counts", "deletion", filter],
    queryFn: filter ? ({ signal }) => callUntil(signal, "count_deletion", { filter }) : skipToken,
  });
  const counted = error ? undefined : data;

  async function begin() {
    if (filter && counted) void perform(() => deleteMatching(filter, counted).then(onDeleted));
  }
  return (
    <FormModal
      danger
      title={title}
      submitLabel={counted?.events ? `Delete ${plural(counted.events, "event")}` : "Delete"}
      blocked={!counted?.events}
      onSubmit={begin}
      onClose={onClose}
    >
      {field}
      <div role="status">
        {error && !(field && error.code === "invalid") ? (
          <ErrorCallout error={error} />
        ) : (
          <Forecast
            counted={counted}
            waiting={filter && !error ? "Counting…" : "Waiting for a valid query"}
          />
        )}
      </div>
      <p>
        Creel deletes them from this computer, with their attempts. It may hold the only copy, and
        this cannot be undone.
      </p>
    </FormModal>
  );
}

function Forecast({ counted, waiting }: { counted: Deletion | undefined; waiting: string }) {
  const title = counted ? `${plural(counted.events, "event")} will be deleted` : waiting;
  return (
    <Callout tone={counted?.events ? "warning" : "dim"} title={title}>
      {counted?.protected
        ? `${count(counted.protected)} protected will stay`
        : "Protected events stay"}
      : what is {PROTECTED}.
    </Callout>
  );
}

export function DeleteByQuery({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const field = (
    <QueryField
      label="Events that match"
      placeholder="type:ping until:30d"
      hint="A query, as in the search box. until:now matches every event so far."
      value={query}
      onChange={setQuery}
    />
  );
  // Otherwise Enter in the empty field would delete everything.
  const filter = query.trim() ? { query } : null;
  return <DeleteEvents title="Delete events" filter={filter} field={field} onClose={onClose} />;
}

async function deleteMatching(filter: EventFilter, counted: Deletion): Promise<void> {
  const job = startJob("delete_matching", { filter });
  // The engine's progress counts those that it spares too.
  const total = counted.events + counted.protected;
  const cancelled = await follow(job, { doing: "Deleting: at", noun: "matching event", total });
  const deleted = plural(await job.reply, "event");
  announce(cancelled ? `Stopped after deleting ${deleted}` : `Deleted ${deleted}`);
}
