import { useState } from "react";
import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import type { Endpoint, Period } from "../backend/types";
import { type Action, ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { Pill, Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { shortId } from "../deliveries/looks";
import { isLog } from "../deliveries/queries";
import { age, until } from "../format/time";
import { term } from "../search/terms";
import { notifyOf } from "../settings/notifications";
import { HistoryChart } from "./chart/HistoryChart";
import { EndpointDialog, type EndpointDialogName } from "./EndpointDialog";
import { EndpointFigures } from "./EndpointFigures";
import { copySecret, EndpointProblems } from "./EndpointProblems";
import { EndpointRoutes } from "./EndpointRoutes";
import { LogFigures } from "./LogFigures";
import { LogNotes } from "./LogNotes";
import { endpointLook, providerName } from "./looks";
import { PROVIDERS } from "./providers";
import "./endpoints.css";

type Open = (dialog: EndpointDialogName) => void;

export function EndpointCard({ endpoint, period }: { endpoint: Endpoint; period: Period }) {
  const { id, name, state, sandbox, saved, remote, fast_until, acknowledges } = endpoint;
  const { overview, showEvents, showDeliveries } = useWorkspace();
  const [dialog, open] = useState<EndpointDialogName | null>(null);
  const summary = summarise(endpoint, useNow());
  const muted = overview.settings.notifications.muted.includes(id);
  const paused = state === "paused";
  const polled = !paused && state !== "stopped";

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
        {polled && <Button onClick={() => call("poll_now", { id })}>Poll now</Button>}
        {paused && saved && acknowledges && (
          <Button
            command="checkBacklog"
            subject={name}
            title="Acknowledges nothing"
            onClick={() => call("check_backlog", { id })}
          >
            Check backlog
          </Button>
        )}
        {(polled || paused) && (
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
            polled && {
              label: fast_until ? "Poll at the usual pace" : "Poll faster for 10 minutes",
              run: () => call("poll_faster", { id, on: !fast_until }),
            },
            { label: `Turn ${muted ? "on" : "off"} notifications`, run: () => notifyOf(id, muted) },
            acknowledges && { label: "Rewind…", run: () => open("rewind") },
            isLog(endpoint) && saved && { label: "Choose a webhook…", run: () => open("webhook") },
            isLog(endpoint) && {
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
        {isLog(endpoint) ? (
          <LogFigures endpoint={endpoint} />
        ) : (
          <>
            <EndpointFigures endpoint={endpoint} />
            <HistoryChart endpoint={endpoint} period={period} />
          </>
        )}
      </div>
      <EndpointRoutes endpoint={endpoint} />
      {dialog && <EndpointDialog name={dialog} endpoint={endpoint} onClose={() => open(null)} />}
    </section>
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

/** The age of the last good poll comes first, where it cannot be clipped: it earns the state. */
function summarise(endpoint: Endpoint, now: number): string {
  const { state, last_page_at, next_poll_at, fast_until, problem, remote, options } = endpoint;
  const due = (state === "live" || state === "retrying") && next_poll_at;
  const fast = state === "live" && fast_until;
  return [
    last_page_at ? `Last good poll ${age(last_page_at, now)} ago` : "No good poll yet",
    problem && `failing for ${age(problem.since, now)}`,
    fast
      ? `every second for ${until(fast, now)}`
      : due && Date.parse(due) > now && `next in ${until(due, now)}`,
    !endpoint.sandbox && PROVIDERS[endpoint.provider].name,
    remote?.application,
    options.event_type && `only ${options.event_type}`,
    options.webhook && `only webhook ${shortId(options.webhook)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}
