import { useState } from "react";
import type { DeliveryFilter, DeliveryKey } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { Screen } from "../components/Screen";
import { SplitPane } from "../components/SplitPane";
import { Tag } from "../components/Status";
import { ViewSwitch } from "../components/ViewSwitch";
import { DeliveryPane } from "./DeliveryPane";
import { Filters } from "./Filters";
import { LogView } from "./LogView";
import { LookUp } from "./LookUp";
import { NoLog } from "./NoDeliveries";
import { useLogs } from "./queries";
import { RangeForm } from "./reconcile/RangeForm";
import { Report } from "./reconcile/Report";
import "./deliveries.css";

type View = "log" | "reconcile";

const VIEWS: [View, string][] = [
  ["log", "Deliveries"],
  ["reconcile", "Reconcile"],
];

export function DeliveriesScreen({ opensWith }: { opensWith: DeliveryFilter | undefined }) {
  const logs = useLogs();
  const [view, setView] = useState<View>("log");
  const [wanted, setFilter] = useState(opensWith ?? {});
  const [selected, select] = useState<DeliveryKey | null>(null);
  const [lookingUp, setLookingUp] = useState(false);
  useCommand("reconcile", logs.length > 0 && (() => setView("reconcile")));
  if (logs.length === 0) {
    return (
      <Screen title="Delivery log">
        <NoLog />
      </Screen>
    );
  }

  // An endpoint can be removed from the command line while the filter names it.
  const named = logs.filter(({ id }) => id === wanted.endpoint);
  const filter = { ...wanted, endpoint: named[0]?.id ?? null };
  const shown = named.length > 0 ? named : logs;
  const selection = { selected, onSelect: select };

  const note = <ViewSwitch views={VIEWS} value={view} onChange={setView} />;
  const tools = (
    <>
      {shown.every(({ sandbox }) => sandbox) && <Tag>Sandbox</Tag>}
      <Button command="lookUp" onClick={() => setLookingUp(true)}>
        Look up an id…
      </Button>
    </>
  );
  return (
    <Screen title="Delivery log" note={note} tools={tools}>
      {view === "log" ? (
        <Filters filter={filter} onChange={setFilter} />
      ) : (
        <RangeForm suggested={filter.endpoint} />
      )}
      <SplitPane
        list={
          view === "log" ? (
            <LogView logs={shown} filter={filter} onFilter={setFilter} {...selection} />
          ) : (
            <Report {...selection} />
          )
        }
        detail={selected && <DeliveryPane deliveryKey={selected} onClose={() => select(null)} />}
      />
      {lookingUp && (
        <LookUp suggested={filter.endpoint} onFound={select} onClose={() => setLookingUp(false)} />
      )}
    </Screen>
  );
}
