import { useRef, useState } from "react";
import { asCreelError } from "../backend/errors";
import { call } from "../backend/tauri";
import type { FoundSecret, Pasted, ProviderKind } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { TextField } from "../components/fields";
import { listed } from "../format/list";
import { hasWholeRequests } from "../looks/providers";

const PASTE_HINT =
  "A URL, a key, a curl command, the reply that created the endpoint, or lines from a .env file.";

interface Props {
  /** The one chosen so far, which a paste may not name. */
  provider: ProviderKind;
  onFound: (found: Pasted) => void;
  /** It gets the secrets of vendors that push, which need the user's agreement. */
  onOffer: (secrets: FoundSecret[]) => void;
}

export function PasteBox({ provider, onFound, onOffer }: Props) {
  const [text, setText] = useState("");
  const [hint, setHint] = useState(PASTE_HINT);
  const latest = useRef("");
  const understood = useRef(false);

  async function read(pasted: string) {
    setText(pasted);
    latest.current = pasted;
    understood.current = false;
    if (!pasted.trim()) return setHint(PASTE_HINT);
    const [reading, search] = await Promise.allSettled([
      call("read_paste", { text: pasted }),
      call("find_scheme_secrets", { text: pasted }),
    ]);
    if (latest.current !== pasted) return;
    const secrets = search.status === "fulfilled" ? search.value : [];
    understood.current = reading.status === "fulfilled" || secrets.length > 0;
    if (reading.status === "fulfilled") return fill(reading.value, secrets);
    const { message, next_step } = asCreelError(reading.reason);
    setHint(secrets.length > 0 ? PASTE_HINT : `${message} ${next_step}`);
    onOffer(secrets);
  }

  function fill(all: Pasted, secrets: FoundSecret[]) {
    const kind = all.provider ?? provider;
    // Most endpoints have one secret, which is filled in. The others have one for each vendor.
    const offered = hasWholeRequests(PROVIDERS[kind])
      ? secrets
      : secrets.filter(({ secret }) => secret !== all.signing_secret);
    const isOffered = offered.some(({ secret }) => secret === all.signing_secret);
    const found = isOffered ? { ...all, signing_secret: null } : all;
    onFound(found);
    onOffer(offered);
    const { url, token } = PROVIDERS[kind];
    const names = [
      found.url && url.noun,
      found.app_id && "app id",
      found.token && token?.noun,
      found.signing_secret && "signing secret",
    ].flatMap((name) => name || []);
    const isInOtherFile = token?.is_a_file && !found.token;
    const rest = isInOtherFile ? ` Now paste the text of the ${token.noun}'s file.` : "";
    setHint(names.length > 0 ? `Filled in the ${listed(names)}.${rest}` : PASTE_HINT);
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
