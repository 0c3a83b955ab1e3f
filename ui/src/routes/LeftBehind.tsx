import { useState } from "react";
import { call } from "../backend/tauri";
import type { Route } from "../backend/types";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { FormModal } from "../components/Modal";
import { Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { plural } from "../format/amount";
import { shortTarget } from "../format/target";
import { describeQueue, routeTitle } from "../looks/routes";
import { useWorkspace } from "../state/workspace";
import { RouteTitle } from "./RouteTitle";
import { SendNow } from "./SendNow";

/** A route whose run or replay has ended. Nothing sends for it, so it has none of a route's controls. */
export function LeftBehind({ route }: { route: Route }) {
  const { id, queued, dead_letters, for_replays, settings } = route;
  const { show } = useWorkspace();
  const now = useNow();
  const [asking, ask] = useState(false);
  const title = routeTitle(route);
  const target = shortTarget(settings.target);
  const left =
    [
      queued > 0 && plural(queued, "queued event"),
      dead_letters > 0 && plural(dead_letters, "dead letter"),
    ]
      .filter(Boolean)
      .join(" and ") || "its route";

  const actions = (
    <>
      {for_replays && queued > 0 && <SendNow route={route} />}
      {dead_letters > 0 && <Button onClick={() => show("deadLetters")}>Show dead letters</Button>}
      <Button kind="risky" command="discardQueue" subject={title} onClick={() => ask(true)}>
        Discard…
      </Button>
    </>
  );
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>
          <RouteTitle route={route} />
        </h2>
        <Tag>Left behind</Tag>
        <span className="grow clip dim">{describeQueue(route, now)}</span>
      </header>
      <Callout
        tone="warning"
        title={`${for_replays ? "A replay" : "creel listen"} ended and left ${left}.`}
        action={actions}
      >
        Nothing is being sent, and nothing is lost.{" "}
        {route.needs_secret && "Its secret and headers were not saved, so Send now asks for them."}
        {!for_replays &&
          queued > 0 &&
          "The next creel listen -f for the same endpoint takes over the queue."}
      </Callout>
      {asking && (
        <FormModal
          danger
          title="Discard what was left behind?"
          submitLabel="Discard"
          onSubmit={() => call("remove_route", { id })}
          onClose={() => ask(false)}
        >
          <p>
            This gives up {left} for <code>{target}</code>. The events themselves stay stored, and
            can be replayed.
          </p>
        </FormModal>
      )}
    </section>
  );
}
