import { useState } from "react";
import { call } from "../backend/tauri";
import { Callout, ErrorCallout } from "../components/Callout";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";
import { plural } from "../format/amount";
import { EndpointLocation, type ManageProps } from "./manage";
import { useEventTypes, useSubscriptions } from "./queries";
import { TypePicker } from "./TypePicker";

export function EditSubscriptions({ onClose, ...place }: ManageProps) {
  const { endpoint, remote } = place;
  const { data: types, error: typesError } = useEventTypes(remote.account);
  const { data: subscriptions, error: subscriptionsError } = useSubscriptions(remote);
  const [edited, setEdited] = useState<string[] | null>(null);
  const error = typesError ?? subscriptionsError;
  const current = subscriptions ?? [];
  const chosen = edited ?? current.map(({ event_type_id }) => event_type_id);
  const losing = current.filter((one) => one.customised && !chosen.includes(one.event_type_id));

  // Its current subscriptions come first, even if the account no longer lists the type.
  const choices = [
    ...current.map(({ event_type_id: id, event_type: name, enabled, customised }) => ({
      id,
      name,
      description: [!enabled && "switched off", customised && "has a filter or a transform"]
        .filter(Boolean)
        .join(" · "),
    })),
    ...(types ?? []).filter(({ id }) => !current.some((one) => one.event_type_id === id)),
  ];

  async function save() {
    await call("set_subscriptions", { id: endpoint.id, event_type_ids: chosen });
    announce(`${endpoint.name} is subscribed to ${plural(chosen.length, "event type")}`);
  }

  return (
    <FormModal
      title="Subscriptions"
      submitLabel="Save subscriptions"
      blocked={edited === null}
      onSubmit={save}
      onClose={onClose}
    >
      <p>
        The event types that go to <EndpointLocation {...place} />.
      </p>
      {error && <ErrorCallout error={error} />}
      {types && subscriptions ? (
        <TypePicker types={choices} value={chosen} onChange={setEdited} />
      ) : (
        !error && <p className="dim">Reading its subscriptions…</p>
      )}
      {losing.length > 0 && (
        <Callout tone="warning">
          Unsubscribing from {losing.map(({ event_type }) => event_type).join(", ")} loses a filter
          or a transform, which subscribing again does not bring back.
        </Callout>
      )}
    </FormModal>
  );
}
