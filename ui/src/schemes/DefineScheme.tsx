import { useRef } from "react";
import { refresh } from "../backend/queries";
import { call } from "../backend/tauri";
import type { Encoding, EventDetail, Hash, SchemeDescriptor, SchemeDraft } from "../backend/types";
import { CheckField, SelectField, TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";
import { abridge } from "../format/abridge";
import { useWorkspace } from "../state/workspace";
import { canConfigure, saveReception } from "./reception";
import { useTrial } from "./useTrial";

const HASHES: { value: Hash; label: string }[] = [
  { value: "sha256", label: "HMAC-SHA256" },
  { value: "sha1", label: "HMAC-SHA1" },
  { value: "sha512", label: "HMAC-SHA512" },
];
const ENCODINGS: { value: Encoding; label: string }[] = [
  { value: "hex", label: "Hex" },
  { value: "base64", label: "Base64" },
];

interface Props {
  /** The event that the scheme is for. Without one, the user can pick a recent one. */
  detail?: EventDetail;
  onClose: () => void;
}

export function DefineScheme({ detail, onClose }: Props) {
  const { endpoints } = useWorkspace().overview;
  const likely = detail?.headers.find(([name]) => /signature|hmac/i.test(name));
  const { fields, bind } = useFields({
    name: "",
    header: likely?.[0] ?? "",
    prefix: "",
    algorithm: "sha256" as Hash,
    encoding: "hex" as Encoding,
    signed: "{body}",
    timestampHeader: "",
    idHeader: "",
    secret: "",
    savesSecret: true,
  });
  const { timestampHeader, idHeader, secret, savesSecret, ...definition } = fields;
  const draft: SchemeDraft = {
    ...definition,
    timestamp_header: timestampHeader || null,
    id_header: idHeader || null,
  };
  const trial = useTrial(draft, secret, detail?.event);
  const endpoint = endpoints.filter(canConfigure).find(({ id }) => id === trial.event?.endpoint_id);
  const added = useRef<SchemeDescriptor>(undefined);

  async function save() {
    // If its secret was refused, an earlier try has left the scheme behind.
    if (added.current) await call("remove_scheme", { name: added.current.scheme });
    added.current = undefined;
    added.current = await call("add_scheme", { draft });
    void refresh("schemes");
    const { scheme, name } = added.current;
    const title = `Added the scheme ${name}`;
    if (endpoint && secret && savesSecret) {
      await saveReception(endpoint, { reception: null, secrets: [{ scheme, secret }] }, title);
    } else {
      announce(title, "To have its requests verified, give a local endpoint its secret.");
    }
  }

  return (
    <FormModal
      title="Define a signature scheme"
      submitLabel="Save scheme"
      aside={trial.button}
      onSubmit={save}
      onClose={onClose}
    >
      <p className="dim">
        This is for a vendor that Creel does not know, and that signs with an HMAC. The vendor's
        page on verifying webhooks has the answers.
      </p>
      <div className="field-row">
        <TextField label="Name" required placeholder="acme" {...bind("name")} />
        <TextField
          label="Signature header"
          required
          placeholder="X-Acme-Signature"
          {...bind("header")}
        />
      </div>
      <div className="field-row">
        <TextField label="Prefix (optional)" placeholder="sha256=" {...bind("prefix")} />
        <SelectField label="Algorithm" options={HASHES} {...bind("algorithm")} />
        <SelectField label="Encoding" options={ENCODINGS} {...bind("encoding")} />
      </div>
      <TextField
        label="Signed text"
        required
        hint="It has {body}, and may have {timestamp}, {id}, {method} and {url}."
        {...bind("signed")}
      />
      <div className="field-row">
        <TextField label="Timestamp header (optional)" {...bind("timestampHeader")} />
        <TextField label="Id header (optional)" {...bind("idHeader")} />
      </div>
      {trial.event ? (
        <>
          <div className="field-row">
            {trial.eventChoice}
            <TextField label="Secret" type="password" {...bind("secret")} />
          </div>
          {endpoint && secret && (
            <CheckField
              label={`Also save this secret for ${abridge(endpoint.name)}`}
              {...bind("savesSecret")}
            />
          )}
          {trial.result}
        </>
      ) : (
        <p className="hint">
          Once a local endpoint has received a request, you can try a scheme on it here.
        </p>
      )}
    </FormModal>
  );
}
