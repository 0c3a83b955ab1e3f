import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { callUntil } from "../backend/tauri";
import type { TypeShape, TypeSummary } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { copy } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { count, plural } from "../format/amount";
import { moment } from "../format/time";
import { eventTitle } from "../looks/events";
import { useWorkspace } from "../state/workspace";
import { ChangesTab } from "./ChangesTab";
import { FieldsTab } from "./FieldsTab";
import { STATES } from "./looks";
import "../detail/detail.css";

interface Props {
  type: TypeSummary;
  /** What the screen is filtered by. */
  query: string;
}

export function TypePane({ type, query }: Props) {
  const { event_type } = type;
  const { data: shape, error } = useQuery({
    queryKey: ["counts", "shape", event_type, query],
    queryFn: ({ signal }) => callUntil(signal, "type_shape", { event_type, query }),
  });
  const [tab, setTab] = useState("fields");
  useCommand("showFields", () => setTab("fields"));
  useCommand("showChanges", () => setTab("changes"));

  return (
    <section className="detail type-pane" aria-label="Type">
      <div className="detail-top">
        <header className="cluster">
          <h2 className="grow clip" title={eventTitle(type)}>
            {eventTitle(type)}
          </h2>
          {shape && shape.events > 0 && <CopyMenu shape={shape} />}
        </header>
        <Counts type={type} query={query} />
        {error ? (
          <ErrorCallout error={error} />
        ) : (
          <p className={shape ? "dim" : "dim slow"}>{shape?.basis ?? "Reading its events…"}</p>
        )}
      </div>
      {shape && !error && (
        <Tabs.Root className="detail-tabs" value={tab} onValueChange={setTab}>
          <div className="tab-bar">
            <Tabs.List activateOnFocus>
              <Tabs.Tab value="fields">Fields {count(shape.fields.length)}</Tabs.Tab>
              <Tabs.Tab value="changes">What changed {count(shape.changes.length)}</Tabs.Tab>
            </Tabs.List>
          </div>
          <Tabs.Panel value="fields" className="body-panel" tabIndex={-1}>
            <FieldsTab key={type.term} shape={shape} />
          </Tabs.Panel>
          <Tabs.Panel value="changes" className="tab-panel">
            <ChangesTab key={type.term} changes={shape.changes} />
          </Tabs.Panel>
        </Tabs.Root>
      )}
    </section>
  );
}

function Counts({ type, query }: Props) {
  const { showEvents, showEvent } = useWorkspace();
  const now = useNow();
  const all = `${type.term} ${query}`.trim();
  return (
    <div className="detail-links">
      <Button kind="link" command="showTypeEvents" onClick={() => showEvents(all)}>
        {plural(type.events, "event")}
      </Button>
      {STATES.filter(({ state }) => type[state] > 0).map(({ state, word }) => (
        <Button key={state} kind="link" onClick={() => showEvents(`${all} forward:${state}`)}>
          {count(type[state])} {word}
        </Button>
      ))}
      <Button kind="link" command="showLatest" onClick={() => showEvent(type.latest)}>
        Latest event
      </Button>
      <span className="dim">
        From {moment(type.first_at, now)} to {moment(type.last_at, now)}
      </span>
    </div>
  );
}

function CopyMenu({ shape }: { shape: TypeShape }) {
  return (
    <ActionMenu
      label="Copy"
      actions={[
        {
          label: "As TypeScript",
          command: "copyTypeScript",
          run: () => copy("the TypeScript type", shape.typescript),
        },
        {
          label: "As JSON Schema",
          command: "copyJsonSchema",
          run: () => copy("the JSON Schema", shape.json_schema),
        },
      ]}
    />
  );
}
