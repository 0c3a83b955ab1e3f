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
        Creel forgets every secret but the newest, and signs forwards with that alone. A handler
        that still checks with an older one will refuse them.
      </p>
    </FormModal>
  );
}
