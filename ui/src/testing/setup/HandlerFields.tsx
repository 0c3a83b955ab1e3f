import { CheckField, SelectField, TextField } from "../../components/fields";
import { shortTarget } from "../../format/target";
import { useWorkspace } from "../../state/workspace";
import { type Form, isHttps, OTHER_TARGET, readHandler } from "./choices";
import { TYPED_SECRET } from "./signers";

interface Props extends Form {
  secret: string;
  onSecret: (secret: string) => void;
}

export function HandlerFields({ fields, update, bind, secret, onSecret }: Props) {
  const { targets, route, signers, signer } = readHandler(useWorkspace().overview, fields);
  const handlers = [
    ...targets.map((value) => ({ value, label: shortTarget(value) })),
    { value: OTHER_TARGET, label: "Another target…" },
  ];
  return (
    <>
      <div className="field-row">
        <div className="stack">
          {handlers.length > 1 && (
            <SelectField
              label="Handler"
              options={handlers}
              value={route?.settings.target ?? OTHER_TARGET}
              // A saved secret does not follow to another handler by itself.
              onChange={(handler) => update({ handler, signer: "" })}
            />
          )}
          {!route && (
            <TextField
              label="Target"
              required
              placeholder="localhost:3000/webhooks"
              {...bind("target")}
            />
          )}
        </div>
        <div className="stack">
          {signers.length > 1 && (
            <SelectField label="Sign with" options={signers} {...bind("signer")} value={signer} />
          )}
          {signer === TYPED_SECRET && (
            <TextField
              label="Signing secret"
              type="password"
              placeholder="It is not saved"
              value={secret}
              onChange={onSecret}
            />
          )}
        </div>
      </div>
      {!route && (
        <div className="field">
          <CheckField label="Allow a target not on this computer" {...bind("allowRemote")} />
          {isHttps(fields.target) && (
            <CheckField label="Accept any TLS certificate" {...bind("skipVerify")} />
          )}
          <CheckField label="Add each request's own path to the target" {...bind("keepPath")} />
        </div>
      )}
    </>
  );
}
