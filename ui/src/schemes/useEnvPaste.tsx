import { useRef, useState } from "react";
import { asCreelError } from "../backend/errors";
import { call } from "../backend/tauri";
import type { FoundSecret } from "../backend/types";
import { TextField } from "../components/fields";
import { FoundSecrets } from "./FoundSecrets";

const HINT =
  "Creel looks for usual names such as SLACK_SIGNING_SECRET, and asks before it uses one.";
const NONE = "No secret in that text has a name that Creel knows. Choose its vendor below instead.";

/** A box for an application's .env file. While it `isAsking`, the form should wait and show the `reminder`. */
export function useEnvPaste(onUse: (secrets: FoundSecret[]) => void) {
  const [text, setText] = useState("");
  const [hint, setHint] = useState(HINT);
  const [found, setFound] = useState<FoundSecret[]>([]);
  const latest = useRef("");
  const box = useRef<HTMLInputElement>(null);

  async function read(pasted: string) {
    setText(pasted);
    latest.current = pasted;
    try {
      const secrets = await call("find_scheme_secrets", { text: pasted });
      if (latest.current !== pasted) return;
      setFound(secrets);
      setHint(secrets.length === 0 && pasted.trim() ? NONE : HINT);
    } catch (thrown) {
      const { message, next_step } = asCreelError(thrown);
      if (latest.current === pasted) setHint(`${message} ${next_step}`);
    }
  }

  function answer(chosen: FoundSecret[]) {
    if (chosen.length > 0) onUse(chosen);
    setFound([]);
    box.current?.focus();
  }

  const view = (
    <>
      <TextField
        ref={box}
        label="Paste your .env file (optional)"
        lines={2}
        hint={hint}
        value={text}
        onChange={read}
        // It holds secrets, which should not stay on screen.
        onBlur={() => setText("")}
      />
      <FoundSecrets found={found} onAnswer={answer} />
    </>
  );
  const reminder = found.length > 0 && (
    <span className="hint">First choose which of the pasted secrets to use.</span>
  );
  return { view, isAsking: found.length > 0, reminder };
}
