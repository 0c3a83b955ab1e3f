import { Split } from "lucide-react";
import { Button } from "../components/Button";
import { Empty } from "../components/Empty";
import { Screen } from "../components/Screen";
import { openAddRoute, openCheck } from "../state/sendDialog";
import { useWorkspace } from "../state/workspace";
import { LeftBehind } from "./LeftBehind";
import { RouteCard } from "./RouteCard";
import { RunCard } from "./RunCard";

export function RoutesScreen() {
  const { routes, runs } = useWorkspace().overview;
  const empty = routes.length + runs.length === 0;
  const add = (
    <Button kind="primary" onClick={openAddRoute}>
      Add route
    </Button>
  );

  return (
    <Screen
      title="Routes"
      tools={
        <>
          <Button onClick={openCheck}>Check a handler</Button>
          {!empty && add}
        </>
      }
    >
      {empty ? (
        <Empty icon={Split} title="No routes yet" action={add}>
          A route sends new events to your handler, signed and in order. While the handler is not
          running, they wait for it.
        </Empty>
      ) : (
        <div className="cards">
          {runs.map((run) => (
            <RunCard key={`${run.process_id} ${run.started_at}`} run={run} />
          ))}
          {routes.map((route) =>
            route.left_behind ? (
              <LeftBehind key={route.id} route={route} />
            ) : (
              <RouteCard key={route.id} route={route} />
            ),
          )}
        </div>
      )}
    </Screen>
  );
}
