import { useState } from "react";
import { notifyOf } from "../actions/notifications";
import { checkBacklog, pollNow } from "../actions/polling";
import { call } from "../backend/tauri";
import type { Endpoint, Period } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { type Action, ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { Pill, Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { isLog } from "../deliveries/queries";
import { BudgetStrip, hasBudget } from "../endpoint-forms/Budget";
import { plural } from "../format/amount";
import { term } from "../format/terms";
import { age, until } from "../format/time";
import { shortId } from "../looks/deliveries";
import { endpointLook, lastContact, providerName } from "../looks/endpoints";
import { isPulled } from "../looks/providers";
import { canConfigure, isLocal, takesVendors } from "../schemes/reception";
import { useWorkspace } from "../state/workspace";
import { SendAgain } from "../tunnel/TryVendors";
import { HistoryChart } from "./chart/HistoryChart";
import { EndpointDialog, type EndpointDialogName } from "./EndpointDialog";
import { EndpointFigures } from "./EndpointFigures";
import { copySecret, EndpointProblems } from "./EndpointProblems";
import { EndpointRoutes } from "./EndpointRoutes";
import { LocalFigures } from "./LocalFigures";
import { LogFigures } from "./LogFigures";
import { LogNotes } from "./LogNotes";
import { ReceptionStrips } from "./ReceptionStrips";
import "./endpoints.css";

type Open = (dialog: EndpointDialogName) => void;

export function EndpointCard({ endpoint, period }: { endpoint: Endpoint; period: Period }) {
  const { id, name, state, sandbox, saved, remote, fast_until, acknowledges } = endpoint;
  const { overview, showEvents, showDeliveries } = useWorkspace();
  const [dialog, open] = useState<EndpointDialogName | null>(null);
  const summary = summarise(endpoint, useNow());
  const muted = overview.settings.notifications.muted.includes(id);
  const paused = state === "paused";
  const running = !paused && state !== "stopped";
  const polled = running && isPulled(endpoint);

  return (
    <section className="card" aria-label={name}>
      <header>
        <h2 className="clip" title={name}>
          {name}
        </h2>
        {sandbox && <Tag>Sandbox</Tag>}
        {!saved && <Tag>From creel listen</Tag>}
        <Pill {...endpointLook(endpoint)} />
        {endpoint.rewinding && <Tag>Rewinding</Tag>}
        {muted && <Tag>Notifications off</Tag>}
        <span className="grow clip dim" title={summary}>
          {summary}
        </span>
        {remote && (
          <Button command="sendTestEvent" subject={name} onClick={() => open("test")}>
            Send test event
          </Button>
        )}
        {canConfigure(endpoint) && (
          <Button onClick={() => open("reception")}>
            {isLocal(endpoint) ? "Secrets and replies…" : "Secrets…"}
          </Button>
        )}
        {sandbox && isLocal(endpoint) && <SendAgain />}
        {polled && <Button onClick={() => pollNow(endpoint)}>Poll now</Button>}
        {paused && saved && acknowledges && (
          <Button
            command="checkBacklog"
            subject={name}
            title="Acknowledges nothing"
            onClick={() => checkBacklog(endpoint)}
          >
            Check backlog
          </Button>
        )}
        {(running || paused) && (
          <Button onClick={() => call(paused ? "resume_endpoint" : "pause_endpoint", { id })}>
            {paused ? "Resume" : "Pause"}
          </Button>
        )}
        <ActionMenu
          compact
          subject={name}
          label={`More for ${name}`}
          actions={[
            isLog(endpoint) && {
              label: "Show its deliveries",
              run: () => showDeliveries({ endpoint: id }),
            },
            { label: "Show its events", run: () => showEvents(term("endpoint", name)) },
            // Fast polling would use a fifth of the default budget.
            polled &&
              !hasBudget(endpoint) && {
                label: fast_until ? "Poll at the usual pace" : "Poll faster for 10 minutes",
                run: () => call("poll_faster", { id, on: !fast_until }),
              },
            { label: `Turn ${muted ? "on" : "off"} notifications`, run: () => notifyOf(id, muted) },
            acknowledges && { label: "Rewind…", run: () => open("rewind") },
            isLog(endpoint) && saved && { label: "Choose a webhook…", run: () => open("webhook") },
            endpoint.has_signing_secret &&
              !acknowledges && {
                label: "Copy handler secret",
                run: () => copySecret(endpoint, "the handler secret"),
              },
            saved && !sandbox && { label: "Edit…", run: () => open("name") },
            { label: "Remove from Creel…", danger: true, run: () => open("remove") },
            ...providerActions(endpoint, open),
          ]}
        />
      </header>
      <EndpointProblems endpoint={endpoint} open={open} />
      {isLog(endpoint) && <LogNotes endpoint={endpoint} open={open} />}
      <div className="endpoint-body">
        <Figures endpoint={endpoint} period={period} />
      </div>
      {hasBudget(endpoint) && (
        <BudgetStrip endpoint={endpoint} onAdjust={saved ? () => open("budget") : undefined} />
      )}
      {takesVendors(endpoint) && <ReceptionStrips endpoint={endpoint} />}
      <EndpointRoutes endpoint={endpoint} />
      {dialog && <EndpointDialog name={dialog} endpoint={endpoint} onClose={() => open(null)} />}
    </section>
  );
}

function Figures({ endpoint, period }: { endpoint: Endpoint; period: Period }) {
  if (isLog(endpoint)) return <LogFigures endpoint={endpoint} />;
  if (!isPulled(endpoint)) return <LocalFigures endpoint={endpoint} />;
  return (
    <>
      <EndpointFigures endpoint={endpoint} />
      <HistoryChart endpoint={endpoint} period={period} />
    </>
  );
}

function providerActions(endpoint: Endpoint, open: Open): (Action | string | false)[] {
  const { remote, saved } = endpoint;
  if (!remote) return [];
  const provider = providerName(endpoint);
  return [
    `At ${provider}`,
    { label: "Get a copy of its events here…", run: () => open("copy") },
    { label: "Subscriptions…", run: () => open("subscriptions") },
    saved && { label: "Rotate the poll token…", run: () => open("rotateToken") },
    saved && { label: "Rotate the signing secret…", run: () => open("rotateSecret") },
    { label: remote.disabled ? "Enable…" : "Disable…", run: () => open("disable") },
    { label: `Delete at ${provider}…`, danger: true, run: () => open("delete") },
  ];
}

/**
 * The age of the last good poll comes first, where it cannot be clipped, because the state depends
 * on it.
 */
function summarise(endpoint: Endpoint, now: number): string {
  const { state, next_poll_at, fast_until, problem, remote, options } = endpoint;
  const due = isPulled(endpoint) && (state === "live" || state === "retrying") && next_poll_at;
  const fast = state === "live" && fast_until;
  return [
    lastContact([endpoint], now),
    problem && `failing for ${age(problem.since, now)}`,
    fast
      ? `every second for ${until(fast, now)}`
      : due && Date.parse(due) > now && `next in ${until(due, now)}`,
    !endpoint.sandbox && PROVIDERS[endpoint.provider].name,
    remote?.application,
    options.source,
    options.app_id && `app ${options.app_id}`,
    options.accounts?.length && plural(options.accounts.length, "connected account"),
    options.thin_events && "thin events",
    options.event_type && `only ${options.event_type}`,
    options.webhook && `only webhook ${shortId(options.webhook)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
