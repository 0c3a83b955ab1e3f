import { Split } from "lucide-react";
import { useWorkspace } from "../app/workspace";
import { Button } from "../components/Button";
import { Empty } from "../components/Empty";
import { Screen } from "../components/Screen";
import { openAddRoute, openCheck } from "../send/open";
import { RouteCard } from "./RouteCard";

export function RoutesScreen() {
  const { routes } = useWorkspace().overview;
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
          {routes.length > 0 && add}
        </>
      }
    >
      {routes.length === 0 ? (
        <Empty icon={Split} title="No routes yet" action={add}>
          A route sends new events to your handler, signed and in order. While the handler is not
          running, they wait for it.
        </Empty>
      ) : (
        <div className="cards">
          {routes.map((route) => (
            <RouteCard key={route.id} route={route} />
          ))}
        </div>
      )}
    </Screen>
  );
}
