import type { EventDetail } from "../backend/types";
import { SelectField, TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { saveReception, type VendorsEndpoint } from "../schemes/reception";

interface Props {
  endpoint: VendorsEndpoint;
  detail: EventDetail;
  onClose: () => void;
}

/** Lets requests like this held one pass from now on, by their path or by their scheme. */
export function LetThrough({ endpoint, detail: { event, scheme, came_signed }, onClose }: Props) {
  const { fields, bind } = useFields({ by: "path", path: event.path ?? "/" });
  const { reception } = endpoint;

  function save() {
    const entry = fields.by === "path" ? fields.path : scheme.scheme;
    const changed = { ...reception, unverified: [...reception.unverified, entry] };
    return saveReception(endpoint, { reception: changed, secrets: [] }, `Saved ${endpoint.name}`);
  }

  return (
    <FormModal
      danger
      title="Let these requests through unverified?"
      submitLabel="Let through"
      onSubmit={save}
      onClose={onClose}
    >
      <p>
        Anyone who knows your public address can send such a request. Creel forwards it as it came
        and does not sign it, so your handler must check it itself. This includes those that are
        held now.
      </p>
      {came_signed && (
        <SelectField
          label="Which requests"
          options={[
            { value: "path", label: "Those to one path" },
            { value: "scheme", label: `Those with a ${scheme.name} signature, on any path` },
          ]}
          {...bind("by")}
        />
      )}
      {fields.by === "path" && (
        <TextField label="Path" required hint="A * stands for any text." {...bind("path")} />
      )}
    </FormModal>
  );
}
