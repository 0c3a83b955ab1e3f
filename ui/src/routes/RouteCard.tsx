import { useState } from "react";
import { call } from "../backend/tauri";
import type { HandlerSecret, Headers, Route } from "../backend/types";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Figure, TroubleFigure } from "../components/Figure";
import { Pill, Tag } from "../components/Status";
import { copy } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { count, plural } from "../format/amount";
import { age, elapsed } from "../format/time";
import { routeLook, routeTerms, routeTitle, serves, successRate } from "../looks/routes";
import { openCheck } from "../state/sendDialog";
import { useWorkspace } from "../state/workspace";
import { ChooseSecret, ClearQueue, RemoveRoute } from "./dialogs";
import { LastAnswer, QueueHead } from "./QueueHead";
import { EditRoute } from "./RouteForm";
import { RouteTitle } from "./RouteTitle";
import { SendNow } from "./SendNow";

type Dialog =
  | { kind: "edit"; headers: Headers }
  | { kind: "secrets"; secrets: HandlerSecret[] }
  | { kind: "clear" | "remove" };

export function RouteCard({ route }: { route: Route }) {
  const { id, saved, problem, failure, mismatch, warning, queued, oldest_queued_at, recent } =
    route;
  const { overview, show, showEvent } = useWorkspace();
  const now = useNow();
  const [dialog, open] = useState<Dialog | null>(null);
  const close = () => open(null);
  const title = routeTitle(route);
  const last = route.last_attempt;
  const paused = route.state === "paused";
  const [median, p95] = [recent?.median_ms ?? null, recent?.p95_ms ?? null];

  // A vendor's own secret is one that the handler has already.
  const served = overview.endpoints.filter((endpoint) => serves(route, endpoint));
  const hasOnlyVendorSecrets =
    !route.has_own_secret &&
    served.length > 0 &&
    served.every(({ reception, has_signing_secret }) => reception && !has_signing_secret);

  const resume = () => call("resume_route", { id });
  const edit = async () => open({ kind: "edit", headers: await call("route_headers", { id }) });
  const editButton = saved && <Button onClick={edit}>Edit route</Button>;

  async function copySecret() {
    const secrets = await call("handler_secrets", { id });
    const [first] = secrets;
    if (first && secrets.length === 1) await copy("the handler secret", first.secret);
    else open({ kind: "secrets", secrets });
  }

  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>
          <RouteTitle route={route} />
        </h2>
        {!saved && !route.for_replays && <Tag>From creel listen -f</Tag>}
        <Pill {...routeLook(route)} />
        <span className="grow" />
        {saved && !hasOnlyVendorSecrets && (
          <Button command="copySecret" subject={title} onClick={copySecret}>
            Copy handler secret
          </Button>
        )}
        <Button onClick={paused ? resume : () => call("pause_route", { id })}>
          {paused ? "Resume" : "Pause"}
        </Button>
        <ActionMenu
          compact
          label={`More for ${title}`}
          subject={title}
          actions={[
            saved && { label: "Edit…", run: edit },
            saved && { label: "Check its handler…", run: () => openCheck({ route: id }) },
            queued > 0 && { label: "Clear queue…", run: () => open({ kind: "clear" }) },
            { label: "Remove…", danger: true, run: () => open({ kind: "remove" }) },
          ]}
        />
      </header>
      {problem && (
        <ErrorCallout
          error={problem}
          tone={route.state === "waiting" ? "warning" : "bad"}
          action={
            route.needs_secret ? (
              <SendNow route={route} />
            ) : paused ? (
              <Button kind="primary" onClick={resume}>
                Resume and retry
              </Button>
            ) : (
              editButton
            )
          }
        />
      )}
      {failure && (
        <ErrorCallout
          error={failure}
          tone="warning"
          action={
            failure.code === "handler_failed" && last ? (
              <Button onClick={() => showEvent(last.event)}>Show the event</Button>
            ) : (
              editButton
            )
          }
        />
      )}
      {mismatch && <ErrorCallout error={mismatch} tone="warning" action={editButton} />}
      {warning && <ErrorCallout error={warning} tone="warning" action={editButton} />}
      <dl className="figures">
        <Figure
          label="Queued"
          value={count(queued)}
          note={
            oldest_queued_at
              ? `not handled yet\noldest ${age(oldest_queued_at, now)}`
              : "nothing waits"
          }
        />
        <Figure label="Forwarded" value={count(route.forwarded)} note="accepted by the handler" />
        <Figure
          label="Success rate"
          value={recent && successRate(recent)}
          note={recent ? `of the last ${plural(recent.attempts, "attempt")}` : "no attempt yet"}
        />
        <Figure
          label="Response time"
          value={median === null ? null : elapsed(median)}
          note={p95 === null ? "no answer yet" : `median\n95% within ${elapsed(p95)}`}
        />
        <TroubleFigure
          label="Dead letters"
          amount={route.dead_letters}
          note="gave up"
          tone="bad"
          onShow={() => show("deadLetters")}
        />
      </dl>
      <div className="card-strip">
        <span className="grow dim">{routeTerms(route, overview.endpoints)}</span>
      </div>
      {paused && last && !problem && !failure && <LastAnswer attempt={last} />}
      <QueueHead route={route} />

      {dialog?.kind === "edit" && (
        <EditRoute route={route} headers={dialog.headers} onClose={close} />
      )}
      {dialog?.kind === "secrets" && <ChooseSecret secrets={dialog.secrets} onClose={close} />}
      {dialog?.kind === "clear" && <ClearQueue route={route} onClose={close} />}
      {dialog?.kind === "remove" && <RemoveRoute route={route} onClose={close} />}
    </section>
  );
}
