import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useState } from "react";
import { call, callUntil } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { CompareDialog } from "../compare/CompareDialog";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { count } from "../format/amount";
import { DeleteEvents } from "../settings/DeleteEvents";
import { openReplay, openSaveScenario } from "../state/sendDialog";
import { exportEvents } from "../transfer/work";
import { listKeys, type Ticks } from "./useTicks";

interface Props {
  query: string;
  ticks: Ticks;
  onDeleted: (keys: EventKey[]) => void;
}

/** What can be done with the ticked events. One that no longer matches the query is left out. */
export function TickBar({ query, ticks, onDeleted }: Props) {
  const filter = { query, keys: [...ticks.keys] };
  const [asked, ask] = useState<{ to: "compare" | "delete"; keys: EventKey[] } | null>(null);
  const { data: tally } = useQuery({
    queryKey: ["events", "ticked", filter],
    async queryFn({ signal }) {
      const amount = (query: string) =>
        callUntil(signal, "count_events", { filter: { ...filter, query } });
      return { all: await amount(query), starred: await amount(`${query} is:starred`) };
    },
    placeholderData: keepPreviousData,
  });
  const { all, starred } = tally ?? { all: ticks.keys.size, starred: 0 };
  const listed = () => listKeys(filter, "newest", ticks.keys.size);
  const open = async (to: "compare" | "delete") => ask({ to, keys: await listed() });
  const close = () => ask(null);
  const [newer, older] = asked?.keys ?? [];

  function forget(keys: EventKey[]) {
    onDeleted(keys);
    ticks.clear();
  }

  return (
    <div className="foot-bar tick-bar" role="toolbar" aria-label="Ticked events">
      <span className="tick-count">{count(all)} ticked</span>
      {all > 0 && (
        <>
          <Button kind="primary" command="replayTicked" onClick={() => openReplay(filter)}>
            Replay…
          </Button>
          {all === 2 && (
            <Button command="compareTicked" onClick={() => open("compare")}>
              Compare
            </Button>
          )}
          <ActionMenu
            label="Save"
            actions={[
              {
                label: "Save as scenario…",
                command: "saveTicked",
                run: () => openSaveScenario(filter),
              },
              {
                label: "Export as JSON Lines",
                command: "exportTicked",
                run: () => exportEvents(filter, all),
              },
            ]}
          />
          <Button
            command="starTicked"
            onClick={async () =>
              call("star_events", { keys: await listed(), starred: starred < all })
            }
          >
            {starred < all ? "Star" : "Unstar"}
          </Button>
          <Button kind="risky" command="deleteEvents" onClick={() => open("delete")}>
            Delete…
          </Button>
        </>
      )}
      <button
        type="button"
        className="icon-button"
        aria-label="Untick all"
        title="Untick all"
        onClick={ticks.clear}
      >
        <X />
      </button>
      {asked?.to === "compare" && older && newer && (
        <CompareDialog left={older} right={newer} onClose={close} />
      )}
      {asked?.to === "delete" && (
        <DeleteEvents
          title="Delete the ticked events?"
          filter={filter}
          onDeleted={() => forget(asked.keys)}
          onClose={close}
        />
      )}
    </div>
  );
}
