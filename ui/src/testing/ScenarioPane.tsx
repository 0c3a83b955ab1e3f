import type { ReactNode } from "react";
import type { ScenarioRow, TestActivity, TestStatus } from "../backend/types";
import { ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { Pill } from "../components/Status";
import { shortTarget } from "../format/target";
import { elapsed } from "../format/time";
import { STANDINGS, type Standing } from "./looks";
import { useReport } from "./queries";
import { ReportView } from "./report/ReportView";
import { Sentence } from "./report/Sentence";
import "../detail/detail.css";

interface Props {
  status: TestStatus;
  /** The scenario's place in the run. */
  scenario: number;
  row: ScenarioRow;
  standing: Standing;
  onRepeat: ((seed: number) => unknown) | undefined;
}

export function ScenarioPane(props: Props) {
  const { status, row, standing } = props;
  if (row.passed !== null) return <Finished {...props} />;
  const { icon } = STANDINGS[standing];
  return (
    <Frame {...props}>
      {standing === "running" && status.activity && <Activity {...status.activity} />}
      {standing === "waiting" && (
        <Empty icon={icon} title="Not started yet">
          Scenarios are tested one at a time, because they share your handler's state.
        </Empty>
      )}
      {standing === "stopped" && (
        <Empty icon={icon} title="No result">
          You stopped the run before this scenario ended. Your handler keeps what it was sent.
        </Empty>
      )}
    </Frame>
  );
}

function Finished(props: Props) {
  const { status, scenario, row, onRepeat } = props;
  const { data: report, error } = useReport(status.number, scenario);
  const stepping = status.stepping?.scenario === scenario ? status.stepping : null;
  const steps = {
    scenario,
    hasReset: row.has_reset,
    stepping,
    isWaiting: stepping !== null && status.is_busy,
    isRunning: status.activity !== null,
  };
  return (
    <Frame {...props} duration={report?.duration_ms}>
      {error && <ErrorCallout error={error} />}
      {report && <ReportView report={report} steps={steps} onRepeat={onRepeat} />}
    </Frame>
  );
}

function Frame(props: Props & { duration?: number | undefined; children: ReactNode }) {
  const { row, standing, duration, children } = props;
  const facts = [shortTarget(row.target), duration !== undefined && elapsed(duration)];
  return (
    <section className="scenario-pane" aria-label="Scenario">
      <header className="cluster">
        <h2 className="clip" title={row.name}>
          {row.name}
        </h2>
        <Pill {...STANDINGS[standing]} />
        <span className="grow clip dim">{facts.filter(Boolean).join(" · ")}</span>
      </header>
      {children}
    </section>
  );
}

function Activity({ message, progress }: TestActivity) {
  return (
    <div className="activity stack">
      <p>
        <Sentence>{message}</Sentence>
      </p>
      {progress && <progress aria-label="Progress" value={progress[0]} max={progress[1]} />}
    </div>
  );
}
