import { useState } from "react";
import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import type { Endpoint } from "../backend/types";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { Pill, Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { age, until } from "../format/time";
import { SandboxStrip } from "../sandbox/SandboxStrip";
import { EditEndpoint, type EditFocus } from "./EditEndpoint";
import { EndpointFigures } from "./EndpointFigures";
import { EndpointProblems } from "./EndpointProblems";
import { EndpointRoutes } from "./EndpointRoutes";
import { endpointLook, PROVIDER_NAMES } from "./looks";
import { RemoveEndpoint } from "./RemoveEndpoint";

export function EndpointCard({ endpoint }: { endpoint: Endpoint }) {
  const { id, name, state, sandbox, saved } = endpoint;
  const { showEvents } = useWorkspace();
  const [editing, setEditing] = useState<EditFocus | null>(null);
  const [removing, setRemoving] = useState(false);
  const summary = summarise(endpoint, useNow());
  const paused = state === "paused";
  const polled = !paused && state !== "stopped";

  return (
    <section className="card" aria-label={name}>
      <header>
        <h2 className="clip">{name}</h2>
        {sandbox && <Tag>Sandbox</Tag>}
        {!saved && <Tag>From creel listen</Tag>}
        <Pill {...endpointLook(endpoint)} />
        <span className="grow clip dim" title={summary}>
          {summary}
        </span>
        {polled && <Button onClick={() => call("poll_now", { id })}>Poll now</Button>}
        {(polled || paused) && (
          <Button onClick={() => call(paused ? "resume_endpoint" : "pause_endpoint", { id })}>
            {paused ? "Resume" : "Pause"}
          </Button>
        )}
        <ActionMenu
          compact
          label={`More for ${name}`}
          actions={[
            { label: "Show its events", run: () => showEvents({ endpoint: id, held_only: false }) },
            saved && !sandbox && { label: "Edit…", run: () => setEditing("name") },
            { label: "Remove…", danger: true, run: () => setRemoving(true) },
          ]}
        />
      </header>
      <EndpointProblems endpoint={endpoint} onEdit={setEditing} />
      <EndpointFigures endpoint={endpoint} />
      {sandbox && <SandboxStrip />}
      <EndpointRoutes endpoint={endpoint} />
      {editing && (
        <EditEndpoint endpoint={endpoint} focus={editing} onClose={() => setEditing(null)} />
      )}
      {removing && <RemoveEndpoint endpoint={endpoint} onClose={() => setRemoving(false)} />}
    </section>
  );
}

/** The age of the last good poll comes first, where it cannot be clipped: it earns the state. */
function summarise(endpoint: Endpoint, now: number): string {
  const { state, last_page_at, next_poll_at, problem } = endpoint;
  const due = (state === "live" || state === "retrying") && next_poll_at;
  return [
    last_page_at ? `Last good poll ${age(last_page_at, now)} ago` : "No good poll yet",
    problem && `failing for ${age(problem.since, now)}`,
    due && Date.parse(due) > now && `next in ${until(due, now)}`,
    !endpoint.sandbox && PROVIDER_NAMES[endpoint.provider],
  ]
    .filter(Boolean)
    .join(" · ");
}
