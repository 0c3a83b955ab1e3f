import { Tabs } from "@base-ui/react/tabs";
import { Info } from "lucide-react";
import { useRef, useState } from "react";
import type { ScenarioReport } from "../../backend/types";
import { useCommand } from "../../commands/useCommand";
import { ErrorCallout } from "../../components/Callout";
import { count } from "../../format/amount";
import { FailureTab } from "./FailureTab";
import { RequestsTab } from "./RequestsTab";
import { Sentence } from "./Sentence";
import { type StepsProps, StepsTab } from "./StepsTab";
import "./report.css";

type Tab = "failure" | "steps" | "requests";

interface Props {
  report: ScenarioReport;
  steps: Omit<StepsProps, "failure">;
  onRepeat: ((seed: number) => unknown) | undefined;
}

export function ReportView({ report, steps, onRepeat }: Props) {
  const { passed, summary, failure, problem, notes, requests } = report;
  const [tab, setTab] = useState<Tab>(
    failure ? (steps.stepping ? "steps" : "failure") : "requests",
  );
  const tabs = useRef<HTMLDivElement>(null);
  useCommand("showFailure", failure && (() => setTab("failure")));
  useCommand("showSteps", failure && (() => setTab("steps")));
  useCommand("showRequests", failure && (() => setTab("requests")));
  useCommand("focusDetail", () => {
    tabs.current?.querySelector<HTMLElement>(".tab-panel, .steps, .rows")?.focus();
  });

  return (
    <>
      <div className="detail-top report-top">
        {problem && <ErrorCallout error={problem} />}
        {(failure || !problem) && (
          <p className={`callout verdict ${passed ? "good" : "bad"}`} role="status">
            <Sentence>{failure?.message ?? summary}</Sentence>
          </p>
        )}
        {notes.map((note) => (
          <p key={note} className="report-note dim">
            <Info />
            <span>
              <Sentence>{note}</Sentence>
            </span>
          </p>
        ))}
      </div>
      {requests.length > 0 && (
        <Tabs.Root ref={tabs} className="detail-tabs" value={tab} onValueChange={setTab}>
          <div className="tab-bar">
            <Tabs.List activateOnFocus>
              {failure && <Tabs.Tab value="failure">Failure</Tabs.Tab>}
              {failure && <Tabs.Tab value="steps">Step by step</Tabs.Tab>}
              <Tabs.Tab value="requests">Requests {count(requests.length)}</Tabs.Tab>
            </Tabs.List>
          </div>
          {failure && (
            <>
              <Tabs.Panel value="failure" className="tab-panel">
                <FailureTab failure={failure} onRepeat={onRepeat} />
              </Tabs.Panel>
              <Tabs.Panel value="steps" className="body-panel" tabIndex={-1}>
                <StepsTab {...steps} failure={failure} />
              </Tabs.Panel>
            </>
          )}
          <Tabs.Panel value="requests" className="body-panel" tabIndex={-1}>
            <RequestsTab requests={requests} />
          </Tabs.Panel>
        </Tabs.Root>
      )}
    </>
  );
}
