import { useState } from "react";
import { call } from "../backend/tauri";
import type { DeliveryKey, EndpointId } from "../backend/types";
import { SelectField, TextField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { useLogChoice } from "./useLogChoice";

interface Props {
  suggested: EndpointId | null;
  onFound: (key: DeliveryKey) => void;
  onClose: () => void;
}

export function LookUp({ suggested, onFound, onClose }: Props) {
  const { several, choice } = useLogChoice(suggested);
  const [id, setId] = useState("");

  async function lookUp() {
    const { delivery } = await call("look_up_delivery", { endpoint: choice.value, id: id.trim() });
    onFound(delivery.key);
  }

  return (
    <FormModal title="Look up a delivery" submitLabel="Look up" onSubmit={lookUp} onClose={onClose}>
      <TextField
        label="Delivery id"
        required
        hint="Creel asks the provider, so this also finds one that it has not read yet."
        value={id}
        onChange={setId}
      />
      {several && <SelectField {...choice} />}
    </FormModal>
  );
}
