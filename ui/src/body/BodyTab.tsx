import type { EventKey } from "../backend/types";
import { Callout, ErrorCallout } from "../components/Callout";
import { BodyViewer } from "./BodyViewer";
import { HexView } from "./HexView";
import { useReading } from "./useReading";
import type { BodyView } from "./views";

interface Props {
  eventKey: EventKey;
  contentType: string | null;
  view: BodyView;
  highlights?: string[] | undefined;
}

export function BodyTab({ eventKey, contentType, view, highlights }: Props) {
  const { data: body, error } = useReading(eventKey, contentType);
  if (error) {
    return (
      <div className="body-note">
        <ErrorCallout error={error} />
      </div>
    );
  }
  if (!body) return <p className="body-note dim slow">Reading the body…</p>;
  const reading = view === "raw" || view === "hex" ? body.stored : body.readable;
  if (body.stored.raw === "") return <p className="body-note dim">The body is empty.</p>;
  if (view === "hex") return <HexView key={eventKey} bytes={reading.bytes} />;
  return (
    <>
      {body.note && view !== "raw" && (
        <p className="body-note hint">{body.note} Raw and Hex show them.</p>
      )}
      {reading.caveat && (
        <div className="body-note">
          <Callout tone="warning">{reading.caveat}</Callout>
        </div>
      )}
      {reading.kind === "form" && !body.note && view === "pretty" && (
        <p className="body-note hint">Form data, decoded for display. Raw shows what is sent.</p>
      )}
      <BodyViewer reading={reading} view={view} highlights={highlights} />
    </>
  );
}
