import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { Modal } from "../components/Modal";
import { count, plural } from "../format/amount";
import { useWorkspace } from "../state/workspace";
import type { ImportReport } from "./work";
import "./transfer.css";

export function ImportDialog({ report, onClose }: { report: ImportReport; onClose: () => void }) {
  const { file, cancelled, added, held, already_here, bad, bad_lines, origins, warning } = report;
  const { showEvents } = useWorkspace();
  const were = (amount: number) => `${count(amount)} ${amount === 1 ? "was" : "were"}`;
  const facts = [
    !cancelled && added + already_here + bad === 0 && "The file is empty.",
    already_here > 0 && `${were(already_here)} here already.`,
    held > 0 && `${were(held)} held when exported, and ${held === 1 ? "stays" : "stay"} held.`,
    added > 0 && "Imported events are unchecked, and go to no handler until you replay them.",
  ].filter(Boolean);

  function show() {
    // An edited or composed event keeps its origin.
    showEvents(`is:${origins.join(",")}`);
    onClose();
  }

  return (
    <Modal
      title={`Imported ${added > 0 ? plural(added, "event") : "nothing"} from ${file}`}
      onClose={onClose}
    >
      <div className="modal-body">
        {cancelled && (
          <Callout tone="warning" title="You cancelled the import">
            To get the rest, import the file again. No event is added twice.
          </Callout>
        )}
        {facts.length > 0 && <p>{facts.join(" ")}</p>}
        {warning && (
          <Callout tone="warning" title="Some fields were ignored">
            {warning}
          </Callout>
        )}
        {bad > 0 && (
          <>
            <Callout tone="warning" title={`${plural(bad, "line")} could not be read`}>
              Correct the file and import it again. No event is added twice.
            </Callout>
            <dl className="bad-lines">
              {bad_lines.map(({ line, message }) => (
                <div key={line}>
                  <dt className="dim">Line {line}</dt>
                  <dd>{message}</dd>
                </div>
              ))}
            </dl>
            {bad > bad_lines.length && (
              <p className="dim">And {count(bad - bad_lines.length)} more.</p>
            )}
          </>
        )}
      </div>
      <footer className="modal-footer">
        <Button onClick={onClose}>Close</Button>
        {added > 0 && (
          <Button kind="primary" onClick={show}>
            Show imported events
          </Button>
        )}
      </footer>
    </Modal>
  );
}
