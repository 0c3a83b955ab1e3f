import type { TestSource } from "../../backend/types";
import { FormModal } from "../../components/Modal";
import { startRun } from "../runs";

interface Props {
  source: TestSource;
  onStart?: () => void;
  onClose: () => void;
}

export function ConfirmRecording({ source, onStart, onClose }: Props) {
  const places = "chosen" in source ? source.chosen.scenarios : [source.project.file];
  return (
    <FormModal
      title="Record the answers?"
      submitLabel="Send and record"
      onSubmit={() => startRun(source, { record: true }).then(onStart)}
      onClose={onClose}
    >
      <p className="confirmation">
        Creel sends each scenario once, and writes your handler's answers into the scenario's folder
        in place of the expected ones. Stories and other files are not changed.
      </p>
      <pre className="printed">{places.join("\n")}</pre>
    </FormModal>
  );
}
