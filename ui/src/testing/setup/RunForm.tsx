import { type ReactNode, useState } from "react";
import type { TestSource } from "../../backend/types";
import { Button } from "../../components/Button";
import { FormModal } from "../../components/Modal";
import { useWorkspace } from "../../state/workspace";
import { startRun } from "../runs";
import { ConfirmRecording } from "./ConfirmRecording";

interface Props {
  title: string;
  wide?: boolean;
  source: TestSource;
  /** Whether the form has all that a run needs. */
  isReady: boolean;
  /** Says what is missing, where that may not be in view. */
  reminder?: string | false;
  onStart?: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** A form that runs `source` or records its answers, and then shows the Tests screen. */
export function RunForm({ source, isReady, reminder, onStart, ...modal }: Props) {
  const { show } = useWorkspace();
  const [isConfirming, setConfirming] = useState(false);
  function showRun() {
    onStart?.();
    show("tests");
    modal.onClose();
  }

  if (isConfirming) {
    return (
      <ConfirmRecording source={source} onStart={showRun} onClose={() => setConfirming(false)} />
    );
  }
  return (
    <FormModal
      {...modal}
      submitLabel="Run"
      blocked={!isReady}
      onSubmit={() => startRun(source).then(showRun)}
      aside={
        <div className="cluster">
          <Button disabled={!isReady} onClick={() => setConfirming(true)}>
            Record the answers…
          </Button>
          {reminder && <span className="hint">{reminder}</span>}
        </div>
      }
    />
  );
}
