import type { ReactNode } from "react";
import type { Delivery, DeliveryFilter, DeliveryKey } from "../backend/types";
import { LiveList } from "../components/list/LiveList";
import { Status } from "../components/Status";
import { age, moment } from "../format/time";
import { handlerLook, nextRetry, shortId, statusLook } from "../looks/deliveries";
import { eventTitle } from "../looks/events";
import { deliverySource, useLogs } from "./queries";

export interface Selection {
  selected: DeliveryKey | null;
  onSelect: (key: DeliveryKey) => void;
}

interface Props extends Selection {
  filter: DeliveryFilter;
  empty: ReactNode;
}

export function DeliveryList({ filter, ...rest }: Props) {
  const mixed = useLogs().length > 1 && !filter.endpoint;
  return (
    <LiveList
      // Another filter is another list, which starts at its top.
      key={JSON.stringify(filter)}
      label="Deliveries"
      source={deliverySource(filter)}
      columns="delivery-row"
      headings={
        <>
          <span>Type</span>
          <span className="delivery-webhook clip">
            {mixed ? "Endpoint and webhook" : "Webhook"}
          </span>
          <span>At the provider</span>
          <span className="delivery-tries">Attempts</span>
          <span className="delivery-last">Last attempt</span>
          <span className="delivery-tries">Next retry</span>
          <span>Handler here</span>
        </>
      }
      time={({ created_at }, now) => (created_at ? moment(created_at, now) : "Unknown")}
      cells={(delivery, now) => <Cells delivery={delivery} mixed={mixed} now={now} />}
      {...rest}
    />
  );
}

function Cells({ delivery, mixed, now }: { delivery: Delivery; mixed: boolean; now: number }) {
  const { endpoint, webhook_id, attempts, last_attempt_at, standing, gone_at } = delivery;
  const status = statusLook(delivery);
  // Most rows are delivered, so those are dimmed and the exceptions stand out.
  const quiet = standing === "delivered" || standing === "unknown";
  return (
    <>
      <code className="clip">{eventTitle(delivery)}</code>
      <span className="delivery-webhook name clip" title={webhook_id ?? undefined}>
        {mixed && `${endpoint} `}
        <code className="dim">{webhook_id && shortId(webhook_id)}</code>
      </span>
      <span className="delivery-status">
        <Status {...status} tone={quiet ? "dim" : status.tone} />
        {gone_at && (
          <span className="gone" title="The provider no longer has it. This is Creel's copy.">
            gone
          </span>
        )}
      </span>
      <span className="delivery-tries">{attempts ?? "Unknown"}</span>
      <span className="delivery-last clip dim">{last_attempt_at && ago(last_attempt_at, now)}</span>
      <span className="delivery-tries clip">{nextRetry(delivery, now)}</span>
      <Status {...handlerLook(delivery, now)} />
    </>
  );
}

function ago(time: string, now: number): string {
  return Number.isNaN(Date.parse(time)) ? time : `${age(time, now)} ago`;
}
