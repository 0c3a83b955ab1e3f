import type { Imported } from "../backend/types";
import { Callout } from "../components/Callout";
import { count, plural } from "../format/amount";
import "./transfer.css";

type Props = Pick<Imported, "files" | "notes" | "warning" | "bad" | "bad_lines">;

/** What the engine says about the files, before an import and after it. */
export function Findings({ files, notes, warning, bad, bad_lines }: Props) {
  return (
    <>
      {notes.length > 0 && (
        <ul className="import-notes">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      )}
      {warning && (
        <Callout tone="warning" title="Some fields are ignored">
          {warning}
        </Callout>
      )}
      {bad > 0 && (
        <>
          <Callout tone="warning" title={`${plural(bad, "line")} could not be read`}>
            Correct the file and import it again. No event is added twice.
          </Callout>
          <dl className="bad-lines">
            {bad_lines.map(({ file, line, message }, index) => (
              <div key={index}>
                <dt className="dim">{files > 1 ? `${file}, line ${line}` : `Line ${line}`}</dt>
                <dd>{message}</dd>
              </div>
            ))}
          </dl>
          {bad > bad_lines.length && (
            <p className="dim">And {count(bad - bad_lines.length)} more.</p>
          )}
        </>
      )}
    </>
  );
}
