import { useState } from "react";
import type { EventType } from "../backend/types";
import { Button } from "../components/Button";
import { count } from "../format/amount";

/** With more types than this, finding one by eye is slower than typing. */
const MAX_WITHOUT_FILTER = 12;

interface Props {
  types: Pick<EventType, "id" | "name" | "description">[];
  value: string[];
  onChange: (ids: string[]) => void;
}

export function TypePicker({ types, value, onChange }: Props) {
  const [filter, setFilter] = useState("");
  const shown = types.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
  const allTicked = shown.every(({ id }) => value.includes(id));

  function tick(some: Props["types"], on: boolean) {
    const ids = some.map(({ id }) => id);
    onChange([...value.filter((id) => !ids.includes(id)), ...(on ? ids : [])]);
  }

  if (types.length === 0) return <p className="dim">This account has no event types yet.</p>;
  return (
    <fieldset className="field" aria-label="Event types">
      <div className="cluster field-label">
        Event types
        <span className="grow hint">
          {count(value.length)} of {count(types.length)}
        </span>
        <Button kind="link" onClick={() => tick(shown, !allTicked)}>
          {allTicked ? "Select none" : "Select all"}
        </Button>
      </div>
      {types.length > MAX_WITHOUT_FILTER && (
        <input
          aria-label="Filter the event types"
          placeholder="Filter"
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
          // Enter would submit the form, which makes a change at the provider.
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <div className="type-list">
        {shown.map((type) => (
          <label key={type.id} className="check">
            <input
              type="checkbox"
              aria-label={type.name}
              checked={value.includes(type.id)}
              onChange={(event) => tick([type], event.target.checked)}
            />
            <code>{type.name}</code>
            <span className="clip hint">{type.description}</span>
          </label>
        ))}
        {shown.length === 0 && <p className="check dim">No type matches.</p>}
      </div>
    </fieldset>
  );
}
