import { useState } from "react";
import { BIND_WARNING } from "../backend/types";
import { Callout } from "../components/Callout";
import { SelectField, TextField, useFields } from "../components/fields";
import { FormModal, Reveal } from "../components/Modal";
import { isLocal, saveReception, type VendorsEndpoint } from "../schemes/reception";
import { SecretFields } from "../schemes/SecretFields";
import { BLANK_ROW, rowsFor, toChanges, withFound } from "../schemes/secretRows";
import { useEnvPaste } from "../schemes/useEnvPaste";
import { type ReceptionFields, toFields, toReception } from "./draft";
import "./tunnel.css";

const REPLIES: { value: ReceptionFields["reply"]; label: string }[] = [
  { value: "handler", label: "The handler's answer" },
  { value: "receipt", label: "A receipt from Creel" },
  { value: "status", label: "A fixed status" },
];

const REPLY_HINTS: Record<ReceptionFields["reply"], string> = {
  handler: "If the handler is not running, the sender gets a receipt and the event waits.",
  receipt: "Creel answers 200 as soon as it has stored the event.",
  status: "Creel answers with it as soon as it has stored the event.",
};

interface Props {
  endpoint: VendorsEndpoint;
  /** Whether the user came for that field. */
  forPublicUrl?: boolean;
  onClose: () => void;
}

export function EditReception({ endpoint, forPublicUrl = false, onClose }: Props) {
  const { name, reception } = endpoint;
  // A secret that another process adds meanwhile has no row, and must not count as removed.
  const [saved] = useState(endpoint.secret_schemes);
  const [rows, setRows] = useState(saved.length > 0 ? rowsFor(saved) : [BLANK_ROW]);
  const { fields, bind } = useFields(toFields(reception));
  const paste = useEnvPaste((found) => setRows(withFound(rows, found)));

  async function save() {
    const edit = { reception: toReception(fields), secrets: toChanges(rows, saved) };
    await saveReception(endpoint, edit, `Saved ${name}`);
  }

  return (
    <FormModal
      title={`${isLocal(endpoint) ? "Secrets and replies" : "Secrets"} of ${name}`}
      submitLabel="Save"
      aside={paste.reminder}
      blocked={paste.isAsking}
      onSubmit={save}
      onClose={onClose}
    >
      <p className="dim">
        With no secrets, every request passes as it came. With any, Creel holds what it cannot
        verify. When you save, it verifies the held events again.
        {endpoint.has_signing_secret &&
          " This endpoint also has a general signing secret, which you change under Edit."}
      </p>
      {paste.view}
      <SecretFields saved={saved} value={rows} onChange={setRows} />
      <TextField
        label="Let through unverified"
        lines={2}
        placeholder="Nothing"
        hint="Write one scheme or path a line, such as slack or /health/*. Creel forwards those requests as they came, so your handler must check them itself."
        {...bind("unverified")}
      />
      {isLocal(endpoint) && (
        <div className="stack form-part">
          {endpoint.saved && (
            <div className="field-row">
              <SelectField
                label="The sender gets"
                options={REPLIES}
                hint={REPLY_HINTS[fields.reply]}
                {...bind("reply")}
              />
              {fields.reply === "status" && (
                <TextField
                  label="Status"
                  type="number"
                  min={200}
                  max={599}
                  required
                  {...bind("status")}
                />
              )}
            </div>
          )}
          <div className="field-row">
            <TextField
              label="Public URL (optional)"
              placeholder="https://hooks.example.com"
              hint="Some vendors sign the URL. Give it if your tunnel does not pass its address on."
              autoFocus={forPublicUrl}
              {...bind("publicUrl")}
            />
            {endpoint.saved && (
              <TextField
                label="Also listen on (optional)"
                placeholder="172.17.0.1"
                hint="A tunnel in a container needs an IP address that it can reach."
                {...bind("bind")}
              />
            )}
          </div>
          {endpoint.saved && fields.bind.trim() && (
            <Reveal>
              <Callout tone="warning">{BIND_WARNING}</Callout>
            </Reveal>
          )}
        </div>
      )}
    </FormModal>
  );
}
