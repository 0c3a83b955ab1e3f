import { call } from "../backend/tauri";
import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { perform } from "../components/Toasts";
import { count, plural } from "../format/amount";
import { BulkWork } from "./BulkWork";
import { DropAndPaste } from "./DropAndPaste";
import { ImportChoices } from "./ImportChoices";
import { ImportDialog } from "./ImportDialog";
import { importFiles, importPaths, offers, reports } from "./importing";
import { type Transfer, transfers } from "./work";
import "./transfer.css";

const PICKER_ID = "import-file";

/** Asks for files, and imports them. */
export const chooseImport = () => document.getElementById(PICKER_ID)?.click();

export async function chooseFolderImport(): Promise<void> {
  const path = await call("choose_path", { kind: "folder", title: "Import a folder", near: "" });
  if (path) await importPaths([path]);
}

/** At the foot of every screen: long work while it lasts, and what an import found. */
export function Transfers() {
  const [report] = reports.useValue();
  const [offer] = offers.useValue();
  useCommand("import", chooseImport);
  useCommand("importFolder", chooseFolderImport);
  return (
    <>
      {transfers.useValue().map((transfer) => (
        <Progress key={transfer.id} {...transfer} />
      ))}
      <BulkWork />
      <DropAndPaste />
      <input
        id={PICKER_ID}
        type="file"
        multiple
        hidden
        onChange={async ({ currentTarget: picker }) => {
          const files = [...(picker.files ?? [])];
          // Otherwise choosing the same file again would not count as a change.
          picker.value = "";
          if (files.length > 0) await perform(() => importFiles(files));
        }}
      />
      {offer && (
        <ImportChoices
          key={offer.id}
          offer={offer}
          onClose={() => offers.set(offers.get().slice(1))}
        />
      )}
      {report && !offer && (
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
