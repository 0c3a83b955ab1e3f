import { call } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { FormModal } from "../components/Modal";
import { copy } from "../components/Toasts";
import { useDestination } from "./useDestination";

export function CurlDialog({ event, onClose }: { event: EventKey; onClose: () => void }) {
  const { fields, draft } = useDestination({ label: "Send to" });
  async function copyCommand() {
    await copy("as curl", await call("curl_command", { key: event, target: draft }));
  }
  return (
    <FormModal
      title="Copy as curl"
      submitLabel="Copy command"
      onSubmit={copyCommand}
      onClose={onClose}
    >
      <p className="dim">
        The command sends this request to the target. It includes any credentials that the request
        came with.
      </p>
      {fields}
    </FormModal>
  );
}
