import { useState } from "react";
import type { TestStatus } from "../backend/types";
import { RowList } from "../components/list/RowList";
import { SplitPane } from "../components/SplitPane";
import { Status } from "../components/Status";
import { STANDINGS, standings } from "./looks";
import { ScenarioPane } from "./ScenarioPane";

interface Props {
  status: TestStatus;
  onRepeat: ((seed: number) => unknown) | undefined;
}

/** The scenarios of one run, and beside them the one that is selected. */
export function RunView({ status, onRepeat }: Props) {
  const { scenarios, stepping } = status;
  const all = standings(status);
  const [chosen, choose] = useState(stepping?.scenario);
  // Until the user chooses, the pane follows the run, and stays at its first failure.
  const notPassed = all.findIndex((standing) => standing !== "passed");
  const selected = chosen ?? (notPassed < 0 ? all.length - 1 : notPassed);
  const [row, standing] = [scenarios[selected], all[selected]];

  const list = (
    <RowList
      label="Scenarios"
      rows={scenarios}
      columns="scenario-row"
      headings={
        <>
          <span>Scenario</span>
          <span>Result</span>
        </>
      }
      cells={({ name }, index) => (
        <>
          <span className="clip name" title={name}>
            {name}
          </span>
          <Status {...STANDINGS[all[index] ?? "waiting"]} />
        </>
      )}
      selected={selected}
      onSelect={choose}
      isMain
    />
  );
  const pane = row && standing && (
    <ScenarioPane
      key={selected}
      status={status}
      scenario={selected}
      row={row}
      standing={standing}
      onRepeat={onRepeat}
    />
  );
  return <SplitPane list={list} detail={pane} isListNarrow />;
}
