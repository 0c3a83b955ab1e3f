import { type ReactNode, useState } from "react";
import { call } from "../backend/tauri";
import type { Account, AccountEndpoint, AccountId, EventSource } from "../backend/types";
import { Callout, ErrorCallout } from "../components/Callout";
import { SelectField, TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { providerName } from "../looks/endpoints";
import { useWorkspace } from "../state/workspace";
import { announceCreated, applicationName } from "./looks";
import { useAccount, useContents, useEventTypes } from "./queries";
import { TypePicker } from "./TypePicker";

export function CreateEndpoint({ account, onClose }: { account: Account; onClose: () => void }) {
  const applications = useContents(account.id).data?.applications;
  const types = useEventTypes(account.id);
  const [picked, pick] = useState<string | null>(null);
  const [event_type_ids, setTypes] = useState<string[]>([]);
  const choices = applications?.value ?? [];
  const application_id = picked ?? (choices.find(({ disabled }) => !disabled) ?? choices[0])?.id;
  const ready = application_id !== undefined && event_type_ids.length > 0;

  return (
    <NewEndpointForm
      title={`Create a polling endpoint in ${account.name}`}
      account={account.id}
      events={ready ? { types: { application_id, event_type_ids } } : null}
      onClose={onClose}
    >
      <p>
        Creel creates it at {providerName(account)}, keeps its token and secret, and starts polling.
      </p>
      {application_id ? (
        <SelectField
          label="Application"
          value={application_id}
          options={choices.map(({ id, name, disabled }) => ({
            value: id,
            label: disabled ? `${name} (disabled)` : name,
          }))}
          onChange={pick}
        />
      ) : applications?.problem ? (
        <ErrorCallout error={applications.problem} />
      ) : applications?.value ? (
        <Callout tone="warning" title="This account has no applications">
          Every endpoint belongs to an application. Create one at Hookbase first.
        </Callout>
      ) : (
        <p className="dim">Reading the applications…</p>
      )}
      {types.error && <ErrorCallout error={types.error} />}
      {types.isPending && <p className="dim">Reading the event types…</p>}
      {types.data && <TypePicker types={types.data} value={event_type_ids} onChange={setTypes} />}
    </NewEndpointForm>
  );
}

export function CopyEndpoint({
  remote,
  onClose,
}: {
  remote: AccountEndpoint;
  onClose: () => void;
}) {
  const account = useAccount(remote.account);
  if (!account) return null;
  return (
    <NewEndpointForm
      title="Get a copy of its events here"
      account={account.id}
      events={{ copy_of: remote.id }}
      onClose={onClose}
    >
      <p>
        Creel creates a polling endpoint in <b>{applicationName(remote)}</b> at{" "}
        {providerName(account)}, with the subscriptions and filters of <b>{remote.label}</b>.
      </p>
      <p className="dim">
        The original is not changed, and still gets all of its events. The copy gets the events that
        are sent from now on. If anything cannot be copied, Creel tells you.
      </p>
    </NewEndpointForm>
  );
}

interface FormProps {
  title: string;
  account: AccountId;
  /** `null` until the user has chosen. */
  events: EventSource | null;
  onClose: () => void;
  children: ReactNode;
}

function NewEndpointForm({ title, account, events, onClose, children }: FormProps) {
  const { setups: before } = useWorkspace().overview;
  const { fields, bind } = useFields({ name: "", target: "" });

  async function create() {
    if (!events) return;
    const [name, forward_to] = [fields.name.trim(), fields.target.trim() || null];
    try {
      announceCreated(
        await call("create_endpoint", { endpoint: { account, name, events, forward_to } }),
      );
    } catch (error) {
      // Once the endpoint may exist, the setup's card replaces the form, so that it is not sent
      // twice.
      const { setups } = await call("overview");
      if (setups.every((setup) => before.some(({ id }) => id === setup.id))) throw error;
    }
  }

  return (
    <FormModal
      title={title}
      submitLabel="Create and start polling"
      blocked={!events}
      onSubmit={create}
      onClose={onClose}
    >
      {children}
      <div className="field-row">
        <TextField label="Name" required placeholder="orders-dev" {...bind("name")} />
        <TextField
          label="Forward to (optional)"
          placeholder="localhost:3000/webhooks"
          {...bind("target")}
        />
      </div>
    </FormModal>
  );
}
