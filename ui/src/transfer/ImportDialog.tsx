import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { Modal } from "../components/Modal";
import { count, plural } from "../format/amount";
import { useWorkspace } from "../state/workspace";
import { Findings } from "./Findings";
import { ask, type ImportReport } from "./importing";

export function ImportDialog({ report, onClose }: { report: ImportReport; onClose: () => void }) {
  const { offer, cancelled, added, held, already_here, skipped, bad, origins } = report;
  const { showEvents } = useWorkspace();
  const were = (amount: number) => `${count(amount)} ${amount === 1 ? "was" : "were"}`;
  const facts = [
    !cancelled && added + already_here + skipped + bad === 0 && "It contains no events.",
    already_here > 0 && `${were(already_here)} here already.`,
    skipped > 0 && `${were(skipped)} skipped.`,
    held > 0 && `${were(held)} held when exported, and ${held === 1 ? "stays" : "stay"} held.`,
    added > 0 && "Imported events are unchecked, and go to no handler until you replay them.",
  ].filter(Boolean);
  const mayBeMisread = report.notes.length > 0 || report.warning !== null || bad > 0;

  function show() {
    // An edited or composed event keeps its origin.
    showEvents(`is:${origins.join(",")}`);
    onClose();
  }

  function chooseAgain() {
    ask(offer);
    onClose();
  }

  return (
    <Modal
      title={`Imported ${added > 0 ? plural(added, "event") : "nothing"} from ${offer.name}`}
      onClose={onClose}
    >
      <div className="modal-body">
        {cancelled && (
          <Callout tone="warning" title="You cancelled the import">
            To get the rest, import the file again. No event is added twice.
          </Callout>
        )}
        {facts.length > 0 && <p>{facts.join(" ")}</p>}
        <Findings {...report} />
      </div>
      <footer className="modal-footer">
        <Button onClick={onClose}>Close</Button>
        {mayBeMisread && <Button onClick={chooseAgain}>Read it another way…</Button>}
        {added > 0 && (
          <Button kind="primary" onClick={show}>
            Show imported events
          </Button>
        )}
      </footer>
    </Modal>
  );
}
