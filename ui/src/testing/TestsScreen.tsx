import { FlaskConical } from "lucide-react";
import { useState } from "react";
import type { TestStatus } from "../backend/types";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { Screen } from "../components/Screen";
import { Status } from "../components/Status";
import { count } from "../format/amount";
import { projectFile } from "../state/project";
import { STANDINGS, standings } from "./looks";
import { useTestStatus } from "./queries";
import { RunView } from "./RunView";
import { exportJunit, lastSource, runAgain, setupDialog, stopRun } from "./runs";
import { ConfirmRecording } from "./setup/ConfirmRecording";
import "./testing.css";

export function TestsScreen() {
  const { data: status, error } = useTestStatus();
  const source = lastSource.useValue();
  const hasRun = status !== undefined && status.scenarios.length > 0;
  const onRepeat =
    source && !status?.is_busy ? (seed: number) => runAgain(source, { seed }) : undefined;

  return (
    <Screen
      title="Tests"
      note={hasRun && <Tally status={status} />}
      tools={hasRun && <Tools status={status} />}
    >
      {error && <ErrorCallout error={error} />}
      {hasRun && <RunView key={status.number} status={status} onRepeat={onRepeat} />}
      {status && !hasRun && <NoRun />}
    </Screen>
  );
}

function Tally({ status }: { status: TestStatus }) {
  const all = standings(status);
  return (["failed", "passed", "running", "waiting", "stopped"] as const).map((standing) => {
    const amount = all.filter((one) => one === standing).length;
    const look = STANDINGS[standing];
    const label = `${count(amount)} ${look.label.toLowerCase()}`;
    return amount > 0 && <Status key={standing} {...look} label={label} />;
  });
}

function Tools({ status }: { status: TestStatus }) {
  const source = lastSource.useValue();
  const [isConfirming, setConfirming] = useState(false);
  if (status.is_busy) {
    return (
      <Button command="stopTests" onClick={stopRun}>
        Stop
      </Button>
    );
  }
  const hasResults = status.scenarios.some(({ passed }) => passed !== null);
  return (
    <>
      <ActionMenu
        label="New run"
        actions={[
          { label: "Choose scenarios…", run: () => setupDialog.set("scenarios") },
          { label: "Run a project's tests…", run: () => setupDialog.set("project") },
        ]}
      />
      {source && (
        <Button kind="primary" command="runTests" onClick={() => runAgain(source)}>
          Run again
        </Button>
      )}
      {(source || hasResults) && (
        <ActionMenu
          label="More for the tests"
          compact
          actions={[
            source !== null && {
              label: "Record the answers…",
              command: "recordAnswers",
              run: () => setConfirming(true),
            },
            hasResults && {
              label: "Export as JUnit XML",
              command: "exportJunit",
              run: exportJunit,
            },
          ]}
        />
      )}
      {isConfirming && source && (
        <ConfirmRecording source={source} onClose={() => setConfirming(false)} />
      )}
    </>
  );
}

function NoRun() {
  const hasProject = projectFile.useValue() !== null;
  return (
    <Empty
      icon={FlaskConical}
      title="Find ordering bugs before production does"
      action={
        <>
          <Button
            kind={hasProject ? "plain" : "primary"}
            onClick={() => setupDialog.set("scenarios")}
          >
            Choose scenarios…
          </Button>
          <Button
            kind={hasProject ? "primary" : "plain"}
            onClick={() => setupDialog.set("project")}
          >
            Run {hasProject ? "the" : "a"} project's tests…
          </Button>
        </>
      }
    >
      Vendors repeat events, reorder them and send them at once. Creel does the same to your
      handler, and shows the shortest order that breaks it. Its built-in stories need no account.
    </Empty>
  );
}
