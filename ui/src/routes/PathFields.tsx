import type { SignedUrl } from "../backend/types";
import { HintedCheckField, SelectField } from "../components/fields";

const SIGNED_URLS: { value: SignedUrl | ""; label: string }[] = [
  { value: "", label: "Each scheme's default" },
  { value: "public", label: "The public URL" },
  { value: "target", label: "The target's URL" },
];

interface Props {
  keepPath: boolean;
  signedUrl: SignedUrl | null;
  onChange: (change: { keepPath: boolean } | { signedUrl: SignedUrl | null }) => void;
}

/** What a route or a one-off target does with the URL that a request came to. */
export function PathFields({ keepPath, signedUrl, onChange }: Props) {
  return (
    <div className="field-row">
      <HintedCheckField
        label="Keep the path"
        hint="If a request came with a path and a query, Creel adds them to the target's."
        value={keepPath}
        onChange={(keepPath) => onChange({ keepPath })}
      />
      <SelectField
        label="Signed URL"
        options={SIGNED_URLS}
        hint="For vendors such as Twilio that sign the URL."
        value={signedUrl ?? ""}
        onChange={(chosen) => onChange({ signedUrl: chosen || null })}
      />
    </div>
  );
}
