import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import type { EventFilter, EventKey } from "../backend/types";
import { Screen } from "../components/Screen";
import { SplitPane } from "../components/SplitPane";
import { Tag } from "../components/Status";
import { EventPane } from "../detail/EventPane";
import { count } from "../format/amount";
import { EventLog } from "./EventLog";

interface Props {
  filter: EventFilter;
  opensWith: EventKey | undefined;
}

export function EventsScreen({ filter, opensWith }: Props) {
  const { overview } = useWorkspace();
  const [selected, select] = useState(opensWith ?? null);
  const filtered = filter.query !== "";
  const { data: matching } = useQuery({
    queryKey: ["events", "count", filter],
    queryFn: () => call("count_events", { filter }),
    enabled: filtered,
  });

  const shown = overview.endpoints.filter(({ id }) => (filter.endpoint ?? id) === id);
  const total = `${count(overview.events)} stored`;
  const note = (
    <>
      {shown.every(({ sandbox }) => sandbox) && <Tag>Sandbox</Tag>}
      {filtered ? matching !== undefined && `${count(matching)} of ${total}` : total}
    </>
  );
  return (
    <Screen title="Events" note={note}>
      <SplitPane
        list={
          // Another filter is another list, which starts at its top.
          <EventLog
            key={JSON.stringify(filter)}
            filter={filter}
            selected={selected}
            onSelect={select}
          />
        }
        detail={selected && <EventPane eventKey={selected} onClose={() => select(null)} />}
      />
    </Screen>
  );
}
