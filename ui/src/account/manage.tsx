// Confirmations for what changes a pulled endpoint at its provider.
import { useState } from "react";
import { call } from "../backend/tauri";
import type { AccountEndpoint, Endpoint } from "../backend/types";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";
import { LocalLoss } from "../endpoint-forms/RemoveEndpoint";
import { providerName } from "../looks/endpoints";
import { applicationName } from "./looks";

export interface ManageProps {
  endpoint: Endpoint;
  remote: AccountEndpoint;
  onClose: () => void;
}

/** Names the endpoint with its application, so that the user knows what will be changed. */
export function EndpointLocation({ endpoint, remote }: Omit<ManageProps, "onClose">) {
  return (
    <>
      <b>{endpoint.name}</b>, in <b>{applicationName(remote)}</b> at {providerName(endpoint)}
    </>
  );
}

export function RotateToken({ onClose, ...place }: ManageProps) {
  const { id, name } = place.endpoint;
  async function rotate() {
    await call("rotate_token", { id });
    announce(`Rotated the poll token of ${name}`);
  }
  return (
    <FormModal
      danger
      title="Rotate the poll token?"
      submitLabel="Rotate token"
      onSubmit={rotate}
      onClose={onClose}
    >
      <p>
        This replaces the token of <EndpointLocation {...place} />. The old one stops working at
        once, for anyone who has it.
      </p>
      <p>Creel continues from the same position with the new token, and no event is lost.</p>
    </FormModal>
  );
}

export function RotateSecret({ onClose, ...place }: ManageProps) {
  const { id, name } = place.endpoint;
  async function rotate() {
    await call("rotate_secret", { id });
    announce(`Rotated the signing secret of ${name}`);
  }
  return (
    <FormModal
      danger
      title="Rotate the signing secret?"
      submitLabel="Rotate secret"
      onSubmit={rotate}
      onClose={onClose}
    >
      <p>
        This replaces the secret of <EndpointLocation {...place} />. Anyone else who verifies its
        messages will need the new one.
      </p>
      <p>
        Your handler keeps working: forwards carry both signatures until you retire the old secret.
      </p>
    </FormModal>
  );
}

export function SetDisabled({ onClose, ...place }: ManageProps) {
  // This is fixed when the dialog opens, so that a background read cannot reverse the question.
  const [disabled] = useState(!place.remote.disabled);
  const verb = disabled ? "Disable" : "Enable";
  return (
    <FormModal
      danger={disabled}
      title={`${verb} this endpoint?`}
      submitLabel={`${verb} endpoint`}
      onSubmit={() => call("set_disabled", { id: place.endpoint.id, disabled })}
      onClose={onClose}
    >
      <p className="confirmation">
        This {verb.toLowerCase()}s <EndpointLocation {...place} />.
      </p>
      {disabled && (
        <p>
          Events sent while it is disabled may never reach it. To let them wait for you instead,
          pause it.
        </p>
      )}
    </FormModal>
  );
}

export function DeleteAtProvider({ onClose, ...place }: ManageProps) {
  const { endpoint } = place;
  async function remove() {
    await call("delete_at_provider", { id: endpoint.id });
    announce(`Deleted ${endpoint.name}`);
  }
  return (
    <FormModal
      danger
      title={`Delete this endpoint at ${providerName(endpoint)}?`}
      submitLabel="Delete endpoint"
      onSubmit={remove}
      onClose={onClose}
    >
      <p>
        This deletes <EndpointLocation {...place} />, for anyone who polls it. Messages that still
        wait there can no longer be pulled.
      </p>
      <LocalLoss endpoints={[endpoint]} />
    </FormModal>
  );
}
