import { useRef, useState } from "react";
import { asCreelError } from "../backend/errors";
import { call } from "../backend/tauri";
import type { Pasted, ProviderKind } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { TextField } from "../components/fields";

const PASTE_HINT =
  "A URL, a key, a curl command, the reply that created the endpoint, or lines from a .env file.";
const list = new Intl.ListFormat("en-GB");

interface Props {
  /** The one chosen so far, which a paste may not name. */
  provider: ProviderKind;
  onFound: (found: Pasted) => void;
}

export function PasteBox({ provider, onFound }: Props) {
  const [text, setText] = useState("");
  const [hint, setHint] = useState(PASTE_HINT);
  const latest = useRef("");
  const understood = useRef(false);

  async function read(pasted: string) {
    setText(pasted);
    latest.current = pasted;
    understood.current = false;
    if (!pasted.trim()) return setHint(PASTE_HINT);
    try {
      const found = await call("read_paste", { text: pasted });
      if (latest.current !== pasted) return;
      understood.current = true;
      onFound(found);
      const { url, token } = PROVIDERS[found.provider ?? provider];
      const names = [
        found.url && url.noun,
        found.token && token?.noun,
        found.signing_secret && "signing secret",
      ];
      setHint(`Filled in the ${list.format(names.flatMap((name) => name || []))}.`);
    } catch (thrown) {
      const { message, next_step } = asCreelError(thrown);
      if (latest.current === pasted) setHint(`${message} ${next_step}`);
    }
  }

  return (
    <TextField
      label="Paste what you have"
      lines={2}
      hint={hint}
      value={text}
      onChange={read}
      // It may hold secrets, which should not stay on screen once they are in their fields.
      onBlur={() => understood.current && setText("")}
    />
  );
}
