import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { perform } from "../components/Toasts";
import { count, plural } from "../format/amount";
import { BulkWork } from "./BulkWork";
import { ImportDialog } from "./ImportDialog";
import { importEvents, reports, type Transfer, transfers } from "./work";
import "./transfer.css";

const PICKER_ID = "import-file";

/** Asks for a file, and imports it. */
export const chooseImport = () => document.getElementById(PICKER_ID)?.click();

/** At the foot of every screen: long work while it lasts, and what an import found. */
export function Transfers() {
  const [report] = reports.useValue();
  useCommand("import", chooseImport);
  return (
    <>
      {transfers.useValue().map((transfer) => (
        <Progress key={transfer.id} {...transfer} />
      ))}
      <BulkWork />
      <input
        id={PICKER_ID}
        type="file"
        hidden
        onChange={async ({ currentTarget: picker }) => {
          const file = picker.files?.[0];
          // Otherwise choosing the same file again would not count as a change.
          picker.value = "";
          if (file) await perform(() => importEvents(file));
        }}
      />
      {report && (
        <ImportDialog report={report} onClose={() => reports.set(reports.get().slice(1))} />
      )}
    </>
  );
}

function Progress({ doing, noun, done, total, cancelled, cancel }: Transfer) {
  // More can have arrived since they were counted.
  const whole = total === undefined ? undefined : Math.max(total, done);
  return (
    <div className="foot-bar slow" role="status">
      <span className="transfer-words clip">
        {doing} {whole ? `${count(done)} of ${plural(whole, noun)}` : plural(done, noun)}
      </span>
      {whole !== undefined && <progress value={done} max={whole} />}
      <Button busy={cancelled} onClick={cancel}>
        {cancelled ? "Stopping…" : "Cancel"}
      </Button>
    </div>
  );
}
