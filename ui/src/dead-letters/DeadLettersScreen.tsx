import { useQuery } from "@tanstack/react-query";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { DeadLetter, ForwardId } from "../backend/types";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { Screen } from "../components/Screen";
import { SplitPane } from "../components/SplitPane";
import { announce } from "../components/Toasts";
import { EventPane } from "../detail/EventPane";
import { count, plural } from "../format/amount";
import { DeadLetterList } from "./DeadLetterList";

const NONE: DeadLetter[] = [];

export function DeadLettersScreen() {
  const { data, error } = useQuery({
    queryKey: ["dead-letters"],
    queryFn: () => call("dead_letters"),
    // Comparing thousands of rows costs more than drawing the few in view again.
    structuralSharing: false,
  });
  const letters = data ?? NONE;
  // It outlives its row, so that the pane goes on to show how the retry fared.
  const [selected, select] = useState<DeadLetter | null>(null);
  const [ticked, setTicked] = useState<ReadonlySet<ForwardId>>(new Set());
  const chosen = letters.filter((letter) => ticked.has(letter.forward_id));
  const stillDead = letters.find((letter) => letter.forward_id === selected?.forward_id);

  function tick(some: DeadLetter[], on: boolean) {
    setTicked((before) => {
      const after = new Set(before);
      for (const { forward_id } of some) {
        if (on) after.add(forward_id);
        else after.delete(forward_id);
      }
      return after;
    });
  }

  async function retry(some: DeadLetter[]) {
    const queued = await call("retry_dead_letters", {
      ids: some.map((letter) => letter.forward_id),
    });
    tick(some, false);
    announce(`Queued ${plural(queued, "dead letter")} again`);
  }

  const list =
    letters.length > 0 ? (
      <DeadLetterList
        letters={letters}
        selected={selected?.forward_id}
        ticked={ticked}
        onSelect={select}
        onTick={tick}
        onRetry={retry}
      />
    ) : (
      data && (
        <Empty icon={CircleCheck} title="No dead letters">
          When your handler fails on an event at every attempt, Creel keeps it here for you to
          retry, and goes on with the next.
        </Empty>
      )
    );

  return (
    <Screen
      title="Dead letters"
      note={letters.length > 0 && `${count(letters.length)} in Creel`}
      tools={
        chosen.length > 0 && (
          <Button kind="primary" onClick={() => retry(chosen)}>
            Retry {count(chosen.length)} selected
          </Button>
        )
      }
    >
      <SplitPane
        list={error ? <ErrorCallout error={error} /> : list}
        detail={
          selected && (
            <EventPane
              eventKey={selected.event.key}
              onRetry={stillDead && (() => retry([stillDead]))}
              onClose={() => select(null)}
            />
          )
        }
      />
    </Screen>
  );
}
