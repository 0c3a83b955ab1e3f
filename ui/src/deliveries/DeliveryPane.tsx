import { Tabs } from "@base-ui/react/tabs";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { Delivery, DeliveryKey } from "../backend/types";
import { BodyTab } from "../body/BodyTab";
import { BodyViewSelect, useBodyView } from "../body/views";
import { useCommand } from "../commands/useCommand";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Pill, Tag } from "../components/Status";
import { announce, copy } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { AttemptsTab } from "../detail/AttemptsTab";
import { DetailHeading } from "../detail/DetailHeading";
import { copyBody, replay } from "../detail/EventActions";
import { moment } from "../format/time";
import { statusLook } from "../looks/deliveries";
import { eventTitle } from "../looks/events";
import { DeliveryCallouts } from "./DeliveryCallouts";
import { HistoryTab } from "./HistoryTab";
import { sendToHandler } from "./recovery";
import "./deliveries.css";

interface Props {
  deliveryKey: DeliveryKey;
  /** Set while it is shown as a dead letter. */
  onDiscard?: (() => void) | undefined;
  onClose: () => void;
}

export function DeliveryPane({ deliveryKey, onDiscard, onClose }: Props) {
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["deliveries", "detail", deliveryKey],
    queryFn: () => load(deliveryKey),
    // The previous delivery stays while this one loads, or j and k would flicker.
    placeholderData: keepPreviousData,
  });
  const [tab, setTab] = useState("payload");
  const [view, setView] = useBodyView(() => setTab("payload"));
  const now = useNow();
  useCommand("close", onClose);
  useCommand("replay", async () => {
    const { delivery } = data && !isPlaceholderData ? data : await load(deliveryKey);
    await send(delivery);
  });

  if (error) {
    return (
      <div className="detail-top">
        <ErrorCallout error={error} action={<Button onClick={onClose}>Close</Button>} />
      </div>
    );
  }
  if (!data) return null;

  const { delivery, history, stored } = data;
  const { id, created_at, endpoint, webhook_id, gone_at } = delivery;
  const deleted = <p className="dim">Its event has been deleted from this computer.</p>;
  const marks = (
    <>
      <Pill {...statusLook(delivery)} />
      {gone_at && <Tag>Gone</Tag>}
    </>
  );
  return (
    <section className="detail" aria-label="Delivery">
      <div className="detail-top">
        <DetailHeading
          noun="delivery"
          title={eventTitle(delivery)}
          marks={marks}
          id={id}
          onClose={onClose}
        >
          <p className="name clip dim">
            {created_at && `Created ${moment(created_at, now)} · `}
            {endpoint}
          </p>
          {webhook_id && (
            <p className="clip dim">
              To webhook <code>{webhook_id}</code>
            </p>
          )}
        </DetailHeading>
        <Actions delivery={delivery} onDiscard={onDiscard} />
        <DeliveryCallouts delivery={delivery} stored={stored} />
      </div>
      <Tabs.Root className="detail-tabs" value={tab} onValueChange={setTab}>
        <div className="tab-bar">
          <Tabs.List activateOnFocus>
            <Tabs.Tab value="payload">Payload</Tabs.Tab>
            <Tabs.Tab value="history">History {history.length}</Tabs.Tab>
            <Tabs.Tab value="forwards">Forwards {stored?.forwards.length}</Tabs.Tab>
          </Tabs.List>
          {tab === "payload" && stored && <BodyViewSelect value={view} onChange={setView} />}
        </div>
        <Tabs.Panel value="payload" className="body-panel" tabIndex={-1}>
          {stored ? (
            <BodyTab eventKey={stored.event.key} contentType={stored.content_type} view={view} />
          ) : (
            <div className="body-note">{deleted}</div>
          )}
        </Tabs.Panel>
        <Tabs.Panel value="history" className="tab-panel">
          <HistoryTab delivery={delivery} history={history} />
        </Tabs.Panel>
        <Tabs.Panel value="forwards" className="tab-panel">
          {stored ? <AttemptsTab detail={stored} /> : deleted}
        </Tabs.Panel>
      </Tabs.Root>
    </section>
  );
}

async function load(key: DeliveryKey) {
  const detail = await call("delivery", { key });
  const { event } = detail.delivery;
  return { ...detail, stored: event && (await call("event", { key: event.key })) };
}

async function send({ key, standing, event }: Delivery) {
  if (standing === "never_handled") await sendToHandler({ keys: [key] });
  else if (event) await replay(event.key);
}

function Actions({ delivery, onDiscard }: { delivery: Delivery } & Pick<Props, "onDiscard">) {
  const { id, endpoint_id, webhook_id, standing, event } = delivery;
  const unhandled = standing === "never_handled";

  async function readAgain() {
    const fresh = (await call("look_up_delivery", { endpoint: endpoint_id, id })).delivery;
    const status = statusLook(fresh).label.toLowerCase();
    announce(fresh.gone_at ? "The provider no longer has it" : `The provider says: ${status}`);
  }

  return (
    <div className="cluster">
      {event?.hold === null && (
        <Button kind={unhandled ? "primary" : "plain"} onClick={() => send(delivery)}>
          {unhandled || event.forward === "none" ? "Send to my handler" : "Replay"}
        </Button>
      )}
      <ActionMenu
        label="Copy"
        subject="Copy"
        actions={[
          event !== null && {
            label: "Payload",
            command: "copyBody",
            run: () => copyBody(event.key),
          },
          { label: "Id", command: "copyId", run: () => copy("the id", id) },
          webhook_id !== null && {
            label: "Webhook id",
            run: () => copy("the webhook's id", webhook_id),
          },
        ]}
      />
      <span className="grow" />
      {onDiscard ? (
        <Button command="discard" onClick={onDiscard}>
          Discard…
        </Button>
      ) : (
        <Button command="readAgain" title="Asks the provider for this row" onClick={readAgain}>
          Read again
        </Button>
      )}
    </div>
  );
}
