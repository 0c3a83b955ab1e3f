import { call } from "../backend/tauri";
import type { Endpoint } from "../backend/types";
import { FormModal } from "../components/Modal";

export function RetireSecret({ endpoint, onClose }: { endpoint: Endpoint; onClose: () => void }) {
  return (
    <FormModal
      danger
      title={`Retire the old secret of ${endpoint.name}?`}
      submitLabel="Retire old secret"
      onSubmit={() => call("retire_old_secrets", { id: endpoint.id })}
      onClose={onClose}
    >
      <p>
        Creel deletes all but the newest secret, and signs only with that. A handler that still uses
        an older secret will refuse the events.
      </p>
    </FormModal>
  );
}
