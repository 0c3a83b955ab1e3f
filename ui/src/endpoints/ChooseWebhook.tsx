import { useState } from "react";
import { call } from "../backend/tauri";
import type { Endpoint } from "../backend/types";
import { ErrorCallout } from "../components/Callout";
import { SelectField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { useSummary } from "../deliveries/queries";
import { UNCHANGED } from "../endpoint-forms/EditEndpoint";
import { count, plural } from "../format/amount";

export function ChooseWebhook({ endpoint, onClose }: { endpoint: Endpoint; onClose: () => void }) {
  const { id, name, options } = endpoint;
  const { data: summary, error } = useSummary({ endpoint: id });
  const [webhook, pick] = useState(options.webhook ?? "");
  const seen = (summary?.by_webhook ?? []).map(({ value, total, failed }) => ({
    value,
    label: `${value} · ${plural(total, "delivery")}, ${count(failed)} failed`,
  }));
  if (options.webhook && !seen.some(({ value }) => value === options.webhook)) {
    seen.push({ value: options.webhook, label: options.webhook });
  }

  return (
    <FormModal
      title={`Choose a webhook for ${name}`}
      submitLabel="Save"
      onSubmit={() => call("edit_endpoint", { id, url: null, edit: { ...UNCHANGED, webhook } })}
      onClose={onClose}
    >
      <p>
        The log has a row for each event and webhook. With one webhook, your handler gets each event
        once. The rows that Creel already has are kept.
      </p>
      {error && <ErrorCallout error={error} />}
      <SelectField
        label="Read the deliveries of"
        value={webhook}
        options={[
          { value: "", label: "All webhooks" },
          ...seen.sort((a, b) => a.value.localeCompare(b.value)),
        ]}
        onChange={pick}
      />
    </FormModal>
  );
}
