import type { EventKey } from "../../backend/types";
import { Callout, ErrorCallout } from "../../components/Callout";
import { Select } from "../../components/fields";
import { HeaderTable } from "../HeaderTable";
import { CodeView } from "./CodeView";
import { useReading } from "./useReading";

export type BodyView = "pretty" | "raw";

const VIEWS: { value: BodyView; label: string }[] = [
  { value: "pretty", label: "Pretty" },
  { value: "raw", label: "Raw" },
];

export function BodyViewSelect(props: { value: BodyView; onChange: (view: BodyView) => void }) {
  return <Select label="Body view" options={VIEWS} {...props} />;
}

/** A table is drawn whole, so past this many fields a form is shown as it came. */
const MOST_FORM_FIELDS = 2000;

interface Props {
  eventKey: EventKey;
  contentType: string | null;
  view: BodyView;
}

export function BodyTab({ eventKey, contentType, view }: Props) {
  const { data: reading, error } = useReading(eventKey, contentType);
  if (error) {
    return (
      <div className="body-note">
        <ErrorCallout error={error} />
      </div>
    );
  }
  if (!reading) return <p className="body-note dim slow">Reading the body…</p>;
  if (reading.raw === "") return <p className="body-note dim">The body is empty.</p>;

  if (view === "pretty" && reading.kind === "json")
    return <CodeView text={reading.pretty} isJson />;
  if (view === "pretty" && reading.kind === "form" && reading.fields.length <= MOST_FORM_FIELDS) {
    return (
      <div className="tab-panel stack">
        <p className="hint">Form data, decoded for display. Raw shows what is stored and sent.</p>
        <HeaderTable headers={reading.fields} />
      </div>
    );
  }
  return (
    <>
      {reading.kind === "text" && reading.caveat && (
        <div className="body-note">
          <Callout tone="warning">{reading.caveat}</Callout>
        </div>
      )}
      <CodeView text={reading.raw} isJson={false} />
    </>
  );
}
