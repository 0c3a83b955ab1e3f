import type { DeliveryFilter, DeliveryStatus, Share } from "../backend/types";
import { Button } from "../components/Button";
import { Select } from "../components/fields";
import { count, plural } from "../format/amount";
import { STATUS_LOOKS, shortId } from "../looks/deliveries";
import { useLogs, useSummary } from "./queries";

const STATUSES = (Object.keys(STATUS_LOOKS) as DeliveryStatus[]).map((value) => ({
  value,
  label: STATUS_LOOKS[value].label,
}));

export function isNarrowed({ event_type, webhook, status }: DeliveryFilter): boolean {
  return Boolean(event_type || webhook || status);
}

interface Props {
  filter: DeliveryFilter;
  onChange: (filter: DeliveryFilter) => void;
}

export function Filters({ filter, onChange }: Props) {
  const logs = useLogs();
  const endpoint = filter.endpoint ?? null;
  const { data: all } = useSummary({ endpoint });
  const { data: matching } = useSummary(filter);
  const narrowed = isNarrowed(filter);

  return (
    <div className="tool-bar">
      {logs.length > 1 && (
        <Select
          label="Endpoint"
          value={endpoint ?? ""}
          options={[
            { value: "", label: "All endpoints" },
            ...logs.map(({ id, name }) => ({ value: id, label: name })),
          ]}
          // Types and webhooks belong to one log.
          onChange={(id) => onChange({ endpoint: id || null, status: filter.status ?? null })}
        />
      )}
      <Select
        label="Type"
        value={filter.event_type ?? ""}
        options={[{ value: "", label: "All types" }, ...choices(all?.by_type, String)]}
        onChange={(type) => onChange({ ...filter, event_type: type || null })}
      />
      <Select
        label="Webhook"
        value={filter.webhook ?? ""}
        options={[{ value: "", label: "All webhooks" }, ...choices(all?.by_webhook, shortId)]}
        onChange={(webhook) => onChange({ ...filter, webhook: webhook || null })}
      />
      <Select<DeliveryStatus | "">
        label="Status"
        value={filter.status ?? ""}
        options={[{ value: "", label: "Any status" }, ...STATUSES]}
        onChange={(status) => onChange({ ...filter, status: status || null })}
      />
      {narrowed && (
        <Button kind="link" onClick={() => onChange({ endpoint })}>
          Clear
        </Button>
      )}
      {all && matching && (
        <span className="tool-bar-end clip dim">
          {narrowed && `${count(matching.total)} of `}
          {plural(all.total, "delivery")}
        </span>
      )}
    </div>
  );
}

/** By name, so that the choices keep their places while failures come in. */
function choices(shares: Share[] | undefined, name: (value: string) => string) {
  const values = (shares ?? []).map(({ value }) => value).sort();
  return values.map((value) => ({ value, label: name(value) }));
}
