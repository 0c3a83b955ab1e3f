import { Split } from "lucide-react";
import { useState } from "react";
import { useWorkspace } from "../app/workspace";
import { Button } from "../components/Button";
import { Empty } from "../components/Empty";
import { Screen } from "../components/Screen";
import { RouteCard } from "./RouteCard";
import { AddRoute } from "./RouteForm";

export function RoutesScreen() {
  const { routes, endpoints } = useWorkspace().overview;
  const [adding, setAdding] = useState(false);
  const add = (
    <Button kind="primary" onClick={() => setAdding(true)}>
      Add route
    </Button>
  );
  // The usual choice leaves out the sandbox, and so would take nothing while that is all there is.
  const onlySandbox = endpoints.length > 0 && endpoints.every(({ sandbox }) => sandbox);

  return (
    <Screen title="Routes" tools={routes.length > 0 && add}>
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
      {adding && (
        <AddRoute
          endpoints={onlySandbox ? endpoints.map(({ id }) => id) : null}
          onClose={() => setAdding(false)}
        />
      )}
    </Screen>
  );
}
