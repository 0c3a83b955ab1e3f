import { CircleCheck, Inbox, Scale } from "lucide-react";
import { useState } from "react";
import { call } from "../../backend/tauri";
import type { DeliveryFilter, ReportFormat, Reread, Standing } from "../../backend/types";
import { ActionMenu } from "../../components/ActionMenu";
import { announceExport } from "../../components/announceExport";
import { Button } from "../../components/Button";
import { Callout, ErrorCallout } from "../../components/Callout";
import { Empty } from "../../components/Empty";
import type { Tone } from "../../components/Status";
import { useNow } from "../../components/useNow";
import { count, plural } from "../../format/amount";
import { age, period } from "../../format/time";
import { serves } from "../../looks/routes";
import { AddRoute } from "../../routes/RouteForm";
import { useWorkspace } from "../../state/workspace";
import { DeliveryList, type Selection } from "../DeliveryList";
import { ReadingProgress } from "../FirstSync";
import { PartialCopy } from "../PartialCopy";
import { type Log, useLogs, useSummary } from "../queries";
import { sendToHandler } from "../recovery";
import { cancel, type Reading, readOn, useReading } from "./reading";
import "./report.css";

const GROUPS: { standing: Standing; label: string; tone?: Tone }[] = [
  { standing: "delivered", label: "Delivered by the provider" },
  { standing: "pending", label: "Still pending" },
  { standing: "handled_here", label: "Failed there, handled here" },
  { standing: "never_handled", label: "Failed there, never handled", tone: "bad" },
  { standing: "unknown", label: "Outcome unknown", tone: "warning" },
];

export function Report(selection: Selection) {
  const reading = useReading();
  const log = useLogs().find(({ id }) => id === reading?.step.endpoint);
  if (!reading || !log) {
    return (
      <Empty icon={Scale} title="What failed, and was never handled?">
        Choose a time range. Creel reads it again, and compares the provider's status with what your
        handler did. This changes nothing at the provider.
      </Empty>
    );
  }
  const { step } = reading;
  if (!step.done) return <Unfinished log={log} reading={reading} />;
  return <Groups key={step.began_at} log={log} step={step} {...selection} />;
}

function describeRange({ name }: Log, { since, until }: Reread, now: number): string {
  return `${name}, ${period(since, until, now)}`;
}

/** It shows no counts, because those of a partly read range would look like the final report. */
function Unfinished({ log, reading }: { log: Log; reading: Reading }) {
  const { step, stopped } = reading;
  const range = describeRange(log, step, useNow());
  const action = stopped ? (
    <Button onClick={() => void readOn(step)}>Continue</Button>
  ) : (
    <Button onClick={() => cancel(reading)}>Cancel</Button>
  );
  return (
    <div className="list-notes stack">
      <Callout
        tone="dim"
        title={`${stopped ? "Stopped reading" : "Reading"} ${range}`}
        action={action}
      >
        <ReadingProgress progress={step.progress} />
      </Callout>
      {stopped && stopped !== "cancelled" && <ErrorCallout error={stopped} />}
      {!stopped && step.problem && <ErrorCallout tone="warning" error={step.problem} />}
    </div>
  );
}

function Groups({ log, step, ...selection }: { log: Log; step: Reread } & Selection) {
  const range: DeliveryFilter = { endpoint: log.id, since: step.since, until: step.until };
  const { data: summary, error } = useSummary(range);
  const [standing, open] = useState<Standing>("never_handled");
  const now = useNow();
  if (error) return <ErrorCallout error={error} />;
  if (!summary) return null;

  const exportAs = async (format: ReportFormat) =>
    announceExport(await call("export_deliveries", { filter: range, format }), "delivery");
  const groups = GROUPS.filter((group) => group.standing !== "unknown" || summary.unknown > 0);

  return (
    <>
      <section className="report" aria-label="Report">
        <header className="cluster">
          <div className="grow">
            <h2 className="clip">{describeRange(log, step, now)}</h2>
            <p className="hint clip">
              {plural(summary.total, "delivery")} · read {age(step.began_at, now)} ago
            </p>
          </div>
          {summary.never_handled > 0 && (
            <Recover log={log} range={range} amount={summary.never_handled} />
          )}
          <ActionMenu
            label="Export"
            subject="Export the report"
            actions={[
              { label: "CSV", run: () => exportAs("csv") },
              { label: "JSON Lines, with payloads", run: () => exportAs("jsonl") },
            ]}
          />
        </header>
        <div className="report-groups">
          {groups.map(({ standing: its, label, tone }) => (
            <button
              key={its}
              type="button"
              aria-pressed={its === standing}
              onClick={() => open(its)}
            >
              <span className="hint">{label}</span>
              <span className={`figure-value ${(summary[its] > 0 && tone) || ""}`}>
                {count(summary[its])}
              </span>
            </button>
          ))}
        </div>
        <PartialCopy summary={summary} />
      </section>
      <DeliveryList
        filter={{ ...range, standing }}
        empty={<NoneInGroup standing={standing} total={summary.total} />}
        {...selection}
      />
    </>
  );
}

function Recover({ log, range, amount }: { log: Log; range: DeliveryFilter; amount: number }) {
  const routed = useWorkspace().overview.routes.some((route) => serves(route, log));
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Button kind="primary" onClick={() => (routed ? sendToHandler(range) : setAdding(true))}>
        {routed ? `Send ${count(amount)} to my handler` : "Add a route to send them"}
      </Button>
      {adding && <AddRoute endpoints={[log.id]} onClose={() => setAdding(false)} />}
    </>
  );
}

function NoneInGroup({ standing, total }: { standing: Standing; total: number }) {
  if (total === 0) {
    return (
      <Empty icon={Inbox} title="No deliveries in this range">
        Neither the provider nor Creel has any. Try a longer range.
      </Empty>
    );
  }
  return standing === "never_handled" ? (
    <Empty icon={CircleCheck} title="No failure is left unhandled">
      Your handler has accepted every delivery that failed at the provider in this range.
    </Empty>
  ) : (
    <Empty icon={Inbox} title="None in this group">
      Choose another above.
    </Empty>
  );
}
