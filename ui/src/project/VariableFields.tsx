import { useRef, useState } from "react";
import { asCreelError } from "../backend/errors";
import { call } from "../backend/tauri";
import type { MissingVariable } from "../backend/types";
import { TextField } from "../components/fields";
import { listed } from "../format/list";

export type Values = Record<string, string>;

const HINT = "Creel takes only the variables that the project file names.";
const NONE = "That text sets none of the variables that the project file names.";

interface Props {
  /** All that the file uses. Pasted text may give any, as for a secret that has been replaced. */
  names: string[];
  /** Each of these gets a field. */
  asked: MissingVariable[];
  values: Values;
  onChange: (values: Values) => void;
  onPasted?: (values: Values) => Promise<void>;
}

/** The window does not have the environment of the user's shell, so it asks for the variables. */
export function VariableFields({ names, asked, values, onChange, onPasted }: Props) {
  const [text, setText] = useState("");
  const [hint, setHint] = useState(HINT);
  const latest = useRef("");
  if (names.length === 0) return null;

  async function read(pasted: string) {
    setText(pasted);
    latest.current = pasted;
    try {
      const found = await call("find_variables", { text: pasted, names });
      if (latest.current !== pasted) return;
      const foundNames = Object.keys(found);
      if (foundNames.length === 0) return setHint(pasted.trim() ? NONE : HINT);
      setHint(`Creel will use ${listed(foundNames)}.`);
      onChange({ ...values, ...found });
      await onPasted?.({ ...values, ...found });
    } catch (thrown) {
      const { message, next_step } = asCreelError(thrown);
      if (latest.current === pasted) setHint(`${message} ${next_step}`);
    }
  }

  return (
    <>
      <TextField
        label="Paste your .env file (optional)"
        lines={2}
        hint={hint}
        value={text}
        onChange={read}
        // It holds secrets, which should not stay on screen.
        onBlur={() => setText("")}
      />
      {asked.map(({ name, purpose, is_optional }) => (
        <TextField
          key={name}
          label={is_optional ? `${name} (optional)` : name}
          type="password"
          required={!is_optional}
          hint={`It is ${purpose}.`}
          value={values[name] ?? ""}
          onChange={(value) => onChange({ ...values, [name]: value })}
        />
      ))}
    </>
  );
}
