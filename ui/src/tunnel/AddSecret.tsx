import { useState } from "react";
import type { Endpoint, SchemeDescriptor } from "../backend/types";
import { TextField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { saveReception } from "../schemes/reception";
import { secretName } from "../schemes/useSchemes";

interface Props {
  title: string;
  endpoint: Endpoint;
  scheme: SchemeDescriptor;
  onClose: () => void;
}

/** Gives a local endpoint or a mailbox the secret of one vendor, in place of any that it has. */
export function AddSecret({ title, endpoint, scheme, onClose }: Props) {
  const [secret, setSecret] = useState("");
  const edit = { reception: null, secrets: [{ scheme: scheme.scheme, secret }] };
  return (
    <FormModal
      title={title}
      submitLabel="Save"
      onSubmit={() => saveReception(endpoint, edit, `Saved the ${secretName(scheme)}`)}
      onClose={onClose}
    >
      <TextField
        label={secretName(scheme)}
        type="password"
        required
        hint={scheme.secret_source}
        value={secret}
        onChange={setSecret}
      />
      <p className="dim">
        Creel verifies the held events of {endpoint.name} again, and forwards those that pass. From
        then on it holds every request that it cannot verify, unless you let that one through.
      </p>
    </FormModal>
  );
}
