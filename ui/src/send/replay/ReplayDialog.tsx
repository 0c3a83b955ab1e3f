import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { call, callUntil } from "../../backend/tauri";
import type { Destination, EventFilter, ReplayPlan, Route } from "../../backend/types";
import { useFields } from "../../components/fields";
import { FormModal } from "../../components/Modal";
import { plural } from "../../format/amount";
import { shortTarget } from "../../format/target";
import { QueryField } from "../../search/QueryField";
import { IdChoice } from "../IdChoice";
import { useDestination } from "../useDestination";
import { Forecast } from "./Forecast";
import { followReplay } from "./RunningReplay";

export function ReplayDialog({ filter, onClose }: { filter: EventFilter; onClose: () => void }) {
  const single = filter.keys?.length === 1;
  const [newIds, setNewIds] = useState(false);
  const { fields, to, isComplete } = useDestination({
    label: "Send to",
    byRoutes: single ? "The routes that take it" : "The routes that take each",
  });
  return (
    <ReplayForm
      title={titleFor(filter)}
      verb="Replay"
      filter={filter}
      to={isComplete ? to : null}
      newIds={newIds}
      onClose={onClose}
    >
      {!filter.keys && filter.query.trim() && <code className="dim">{filter.query}</code>}
      {fields}
      <IdChoice several={!single} value={newIds} onChange={setNewIds} />
    </ReplayForm>
  );
}

function titleFor({ keys, query }: EventFilter): string {
  if (keys) return keys.length === 1 ? "Replay this event" : "Replay the ticked events";
  return query.trim() ? "Replay all that match" : "Replay all events";
}

export function PastDialog(props: { route: Route; added: Date; onClose: () => void }) {
  const { route, added, onClose } = props;
  const [query, setQuery] = useState("");
  return (
    <ReplayForm
      title={`Send past events to ${shortTarget(route.settings.target)}`}
      verb="Send"
      // The route has taken what came since.
      filter={{ query: `-received:${added.toISOString()} ${query}` }}
      to={{ route: route.id }}
      newIds={false}
      onClose={onClose}
    >
      <p className="dim">The route is saved, and takes new events whatever you choose here.</p>
      <QueryField
        label="Only those that match"
        hint="Such as since:24h"
        value={query}
        onChange={setQuery}
      />
    </ReplayForm>
  );
}

interface FormProps {
  title: string;
  verb: string;
  filter: EventFilter;
  /** Null while the target is not named. */
  to: Destination | null;
  newIds: boolean;
  onClose: () => void;
  children: ReactNode;
}

function ReplayForm({ title, verb, filter, to, newIds, onClose, children }: FormProps) {
  const { fields: wishes, update } = useFields({ include_made: false, release_held: false });
  const plan: ReplayPlan = { filter, to: to ?? "routes", new_ids: false, ...wishes };
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["events", "replay count", plan],
    queryFn: ({ signal }) => callUntil(signal, "count_replay", { plan }),
    placeholderData: keepPreviousData,
    enabled: to !== null,
  });
  const count = to && !error ? data : undefined;

  return (
    <FormModal
      title={title}
      submitLabel={count?.events ? `${verb} ${plural(count.events, "event")}` : verb}
      // A replay can start only after the user has seen its count.
      blocked={!count?.events || isPlaceholderData}
      onSubmit={async () =>
        followReplay(await call("start_replay", { plan: { ...plan, new_ids: newIds } }))
      }
      onClose={onClose}
    >
      {children}
      <div className="forecast stack" role="status">
        {count && <Forecast count={count} plan={plan} onWish={update} />}
        {!to && <p className="dim">Name a target to see what would be sent.</p>}
        {to && error && (
          <p>
            <b className="bad">{error.message}</b> {error.next_step}
          </p>
        )}
        {to && !error && !count && <p className="dim slow">Counting…</p>}
      </div>
    </FormModal>
  );
}
