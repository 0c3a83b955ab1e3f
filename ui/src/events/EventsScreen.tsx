import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { callUntil } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { SplitPane } from "../components/SplitPane";
import { Tag } from "../components/Status";
import { EventPane } from "../detail/EventPane";
import { count, plural } from "../format/amount";
import { within } from "../format/terms";
import { SearchBox } from "../search/SearchBox";
import { SearchHints } from "../search/SearchHints";
import { useSearch } from "../search/useSearch";
import { useWorkspace } from "../state/workspace";
import { EventLog } from "./EventLog";
import { EventTools } from "./EventTools";
import { TickBar } from "./TickBar";
import { Timeline } from "./Timeline";
import { useScan } from "./useScan";
import { useTicks } from "./useTicks";
import "./events.css";

const MAX_BARS = 72;

interface Props {
  /** What is in the search box. */
  text: string;
  selected: EventKey | null;
  onSelect: (key: EventKey | null) => void;
}

export function EventsScreen({ text, selected, onSelect }: Props) {
  const { overview, showEvents } = useWorkspace();
  const [typing, setTyping] = useState(false);
  const search = useSearch(text, typing);
  const { applied, mistaken, pending } = search;
  const query = applied.text;
  const scan = useScan(query);
  const { filter, stopped } = scan;
  const ticks = useTicks(filter);
  const counted = useQuery({
    queryKey: ["counts", "histogram", filter],
    queryFn: ({ signal }) => callUntil(signal, "histogram", { filter, most_bars: MAX_BARS }),
    placeholderData: keepPreviousData,
  });
  const histogram = counted.error ? undefined : counted.data;
  const outdated = pending || counted.isPlaceholderData;
  const matching = outdated ? undefined : histogram?.total;
  useCommand("narrowTime", !!matching && (() => document.getElementById("timeline")?.focus()));

  const { endpoints, events } = overview;
  const caption = (
    <span className="cluster" role="status">
      {counted.error?.message ?? (
        <Amount
          matching={query === "" && !pending ? "all" : matching}
          total={events}
          stopped={stopped}
        />
      )}
      {stopped && (
        <Button kind="link" onClick={scan.goOn}>
          Go on
        </Button>
      )}
      {!stopped && !pending && query !== "" && matching === undefined && !counted.error && (
        <span className="slow">
          <Button kind="link" onClick={scan.stop}>
            Stop
          </Button>
        </span>
      )}
      {mistaken && <span className="warning">from before the mistake</span>}
      {endpoints.length > 0 && endpoints.every(({ sandbox }) => sandbox) && <Tag>Sandbox</Tag>}
    </span>
  );

  const list = (
    <>
      {mistaken?.mistake && !typing && (
        <div className="list-notes">
          <Callout tone="bad" title={mistaken.mistake.message}>
            {mistaken.mistake.next_step}
          </Callout>
        </div>
      )}
      {!mistaken && <SearchHints query={query} />}
      {events === 0 ? (
        // The first row can come before the count does, and must not move under the pointer then.
        <div className="timeline" />
      ) : (
        <Timeline
          histogram={histogram}
          outdated={outdated}
          hasEnd={applied.terms.some(({ field, negated }) => field === "until" && !negated)}
          caption={caption}
          onNarrow={(range) => showEvents(within(applied.terms, range))}
        />
      )}
      <EventLog {...{ query, scan, pending, matching, ticks, selected, onSelect }} />
      {ticks.fetching && ticks.keys.size === 0 && (
        <div className="foot-bar dim slow" role="status">
          Ticking…
        </div>
      )}
      {ticks.keys.size > 0 && (
        <TickBar
          query={query}
          ticks={ticks}
          onDeleted={(keys) => selected && keys.includes(selected) && onSelect(null)}
        />
      )}
    </>
  );

  return (
    <>
      <header className="screen-bar events-bar">
        <SearchBox {...{ text, search, typing }} onChange={showEvents} onTyping={setTyping} />
        <EventTools
          query={text.trim()}
          usable={!mistaken}
          matching={stopped ? undefined : matching}
        />
      </header>
      <SplitPane
        list={list}
        detail={
          selected && (
            <EventPane
              eventKey={selected}
              highlights={applied.highlights}
              onClose={() => onSelect(null)}
            />
          )
        }
      />
    </>
  );
}

interface AmountProps {
  matching: number | "all" | undefined;
  total: number;
  stopped: boolean;
}

function Amount({ matching, total, stopped }: AmountProps) {
  if (stopped) return <span className="warning">Stopped, so more events may match</span>;
  if (matching === undefined) return <span className="slow">Searching…</span>;
  if (matching === "all") return plural(total, "event");
  // The two are counted a moment apart.
  return `${count(matching)} of ${plural(Math.max(matching, total), "event")}`;
}
