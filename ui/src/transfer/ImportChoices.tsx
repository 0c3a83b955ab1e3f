import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { IMPORT_FORMS, type ImportForm, type ImportPreview } from "../backend/types";
import { ErrorCallout } from "../components/Callout";
import { SelectField, TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { perform } from "../components/Toasts";
import { count, plural } from "../format/amount";
import { SchemeChoice } from "../schemes/SchemeChoice";
import { Findings } from "./Findings";
import { type Offer, preview, runImport } from "./importing";

const FORMS: { value: ImportForm | ""; label: string }[] = [
  { value: "", label: "What the content shows" },
  ...(Object.keys(IMPORT_FORMS) as ImportForm[]).map((value) => ({
    value,
    label: `${value}: ${IMPORT_FORMS[value]}`,
  })),
];

/** Shows how the files would be read, and offers what `--as`, `--scheme` and `--type` do. */
export function ImportChoices({ offer, onClose }: { offer: Offer; onClose: () => void }) {
  const { fields, bind } = useFields<{ form: ImportForm | ""; scheme: string; type: string }>({
    form: offer.options.form ?? "",
    scheme: offer.options.scheme ?? "",
    type: offer.options.event_type ?? "",
  });
  const options = {
    form: fields.form || null,
    scheme: fields.scheme || null,
    event_type: fields.type || null,
  };
  const chosen = { ...offer, options };
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["import", offer.id, options],
    queryFn: () => preview(chosen),
    placeholderData: keepPreviousData,
  });

  return (
    <FormModal
      title={`Import ${offer.name}`}
      submitLabel="Import"
      blocked={!isPlaceholderData && !data?.events && !data?.has_more}
      // The dialog closes at once, and the foot of the screen shows the progress.
      onSubmit={async () => void perform(() => runImport(chosen))}
      onClose={onClose}
    >
      <SelectField label="Read as" options={FORMS} {...bind("form")} />
      <div className="field-row">
        <SchemeChoice automatic="What the events show" {...bind("scheme")} />
        <TextField label="Type" placeholder="What the events show" {...bind("type")} />
      </div>
      {error ? <ErrorCallout error={error} /> : <p role="status">{summary(data)}</p>}
      {data && <Findings {...data} />}
    </FormModal>
  );
}

function summary(found: ImportPreview | undefined): string {
  if (!found) return "Reading…";
  const { events, has_more, skipped, files } = found;
  const amount = `${has_more ? "at least " : ""}${plural(events, "event")}`;
  const where = files > 1 ? ` in ${count(files)} files` : "";
  return `Found ${amount}${where}${skipped > 0 ? `, and skipped ${count(skipped)}` : ""}.`;
}
