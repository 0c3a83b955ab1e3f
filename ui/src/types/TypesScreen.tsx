import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Braces } from "lucide-react";
import { useEffect } from "react";
import { callUntil } from "../backend/tauri";
import type { TypeSummary } from "../backend/types";
import { Callout, ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { RowList } from "../components/list/RowList";
import { Screen } from "../components/Screen";
import { SplitPane } from "../components/SplitPane";
import { Status } from "../components/Status";
import { count, plural } from "../format/amount";
import { eventTitle } from "../looks/events";
import { createStore } from "../state/store";
import { handlerLook } from "./looks";
import { TypePane } from "./TypePane";
import "./types.css";

// Both outlast the screen, because most of its links lead to the Events screen.
const filter = createStore("");
const selectedTerm = createStore<string | null>(null);

export function TypesScreen() {
  const [query, term] = [filter.useValue(), selectedTerm.useValue()];
  const { data: list, error } = useQuery({
    queryKey: ["counts", "types", query],
    queryFn: ({ signal }) => callUntil(signal, "types", { query }),
    placeholderData: keepPreviousData,
  });
  const types = list && !error ? list.types : undefined;

  return (
    <Screen
      title="Types"
      note={types && types.length > 0 && plural(types.length, "type")}
      tools={
        <div className="field type-filter">
          <input
            aria-label="Only the events that match"
            placeholder="Filter, such as endpoint:shop since:7d"
            autoCapitalize="off"
            autoCorrect="off"
            spellCheck={false}
            value={query}
            onChange={(event) => filter.set(event.target.value)}
          />
        </div>
      }
    >
      <div className="list-notes">
        {error && <ErrorCallout error={error} tone={error.code === "invalid" ? "dim" : "bad"} />}
        {types && list && list.left_out > 0 && (
          <Callout tone="dim">
            The list leaves out {plural(list.left_out, "type")} with the fewest events. A filter
            finds them.
          </Callout>
        )}
      </div>
      {types && <Types types={types} term={term} query={query} />}
    </Screen>
  );
}

function Types(props: { types: TypeSummary[]; term: string | null; query: string }) {
  const { types, term, query } = props;
  const index = Math.max(
    types.findIndex((type) => type.term === term),
    0,
  );
  const selected = types[index];
  // A new type must not take the place of the one that is being read.
  const shownTerm = selected?.term ?? term;
  useEffect(() => selectedTerm.set(shownTerm), [shownTerm]);
  if (!selected) {
    return (
      <Empty icon={Braces} title={query.trim() ? "No event matches" : "No events yet"}>
        For each type of event, this screen shows the fields that it can have, and when the provider
        changed them.
      </Empty>
    );
  }
  return (
    <SplitPane
      isListNarrow
      list={
        <RowList
          isMain
          label="Types"
          rows={types}
          columns="type-row"
          headings={
            <>
              <span>Type</span>
              <span>Events</span>
              <span>Handler</span>
            </>
          }
          cells={(type) => (
            <>
              <span className="name clip" title={eventTitle(type)}>
                {eventTitle(type)}
              </span>
              <span className="dim">{count(type.events)}</span>
              <Status {...handlerLook(type)} />
            </>
          )}
          selected={index}
          onSelect={(next) => selectedTerm.set(types[next]?.term ?? null)}
        />
      }
      detail={<TypePane type={selected} query={query} />}
    />
  );
}
