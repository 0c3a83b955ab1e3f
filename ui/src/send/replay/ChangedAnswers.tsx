import { useInfiniteQuery } from "@tanstack/react-query";
import { call } from "../../backend/tauri";
import type { ForwardId, ReplayId } from "../../backend/types";
import { Button } from "../../components/Button";
import { ErrorCallout } from "../../components/Callout";
import { ChangedAnswer } from "../../components/ChangedAnswer";
import { InfoModal } from "../../components/Modal";
import { plural } from "../../format/amount";
import { shortTarget } from "../../format/target";
import { eventTitle } from "../../looks/events";
import { useWorkspace } from "../../state/workspace";

const PAGE = 25;

interface Props {
  id: ReplayId;
  changed: number;
  onClose: () => void;
}

/** Each answer of a replay that differs from the handler's previous one. */
export function ChangedAnswers({ id, changed, onClose }: Props) {
  const { showEvent } = useWorkspace();
  const { data, error, hasNextPage, fetchNextPage } = useInfiniteQuery({
    queryKey: ["changed answers", id],
    queryFn: ({ pageParam: after }) => call("changed_answers", { id, after, limit: PAGE }),
    initialPageParam: null as ForwardId | null,
    getNextPageParam: (page) => page[PAGE - 1]?.[1].id,
  });
  const rows = data?.pages.flat() ?? [];
  return (
    <InfoModal wide title={`${plural(changed, "answer")} changed`} onClose={onClose}>
      {error && <ErrorCallout error={error} />}
      {rows.map(([event, forward]) => (
        <section key={forward.id}>
          <header className="cluster">
            <h3 className="clip">{eventTitle(event)}</h3>
            <span className="grow clip dim">
              <code>{event.id ?? event.key}</code> at {shortTarget(forward.target)}
            </span>
            <Button
              kind="link"
              onClick={() => {
                onClose();
                showEvent(event.key);
              }}
            >
              Open the event
            </Button>
          </header>
          {forward.change && <ChangedAnswer change={forward.change} />}
        </section>
      ))}
      {data && !hasNextPage && rows.length < changed && (
        <p className="dim">
          {plural(changed - rows.length, "answer")} cannot be shown any more, because the events or
          their earlier answers were deleted.
        </p>
      )}
      {hasNextPage && rows.length < changed && (
        <Button onClick={() => fetchNextPage()}>Show more</Button>
      )}
    </InfoModal>
  );
}
