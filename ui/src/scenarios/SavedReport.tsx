import type { SavedScenario } from "../backend/types";
import { Callout } from "../components/Callout";
import { InfoModal } from "../components/Modal";
import { count, plural } from "../format/amount";
import "./scenarios.css";

export function SavedReport({ saved, onClose }: { saved: SavedScenario; onClose: () => void }) {
  const { folder, events, redacted, personal, notes, warnings } = saved;
  return (
    <InfoModal
      title={`Saved ${plural(events, "event")} as a scenario`}
      wide={redacted && personal.length > 0}
      onClose={onClose}
    >
      <code className="scenario-folder">{folder}</code>
      {notes.length > 0 && <p>{notes.join(" ")}</p>}
      {warnings.map((warning) => (
        <Callout key={warning} tone="warning">
          {warning}
        </Callout>
      ))}
      {personal.length > 0 ? (
        <PersonalTable {...saved} />
      ) : (
        redacted && <p>Nothing looked personal, so nothing was replaced.</p>
      )}
    </InfoModal>
  );
}

function PersonalTable({ personal, redacted }: SavedScenario) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a long list has to scroll from the keyboard.
    <table className="personal-fields" tabIndex={0}>
      <caption>{redacted ? "What was replaced" : "What looks personal"}</caption>
      <thead>
        <tr>
          <th scope="col">Kind</th>
          <th scope="col">Field</th>
          <th scope="col">Values</th>
          {redacted && <th scope="col">First stand-in</th>}
        </tr>
      </thead>
      <tbody>
        {personal.map(({ kind, field, values, stand_in }, index) => (
          <tr key={index}>
            <td>{kind}</td>
            <td>
              <code>{field}</code>
            </td>
            <td>{count(values)}</td>
            {redacted && (
              <td>
                <code>{stand_in}</code>
              </td>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
