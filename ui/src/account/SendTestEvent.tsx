import { useState } from "react";
import { call } from "../backend/tauri";
import type { Endpoint, TestEvent } from "../backend/types";
import { findJsonError, indentJson } from "../body/json";
import { Callout, ErrorCallout } from "../components/Callout";
import { SelectField, TextField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { announce, warn } from "../components/Toasts";
import { plural } from "../format/amount";
import { applicationName } from "./looks";
import type { ManageProps } from "./manage";
import { useEventTypes, useSubscriptions } from "./queries";

export function SendTestEvent({ endpoint, remote, onClose }: ManageProps) {
  const types = useEventTypes(remote.account);
  const subscriptions = useSubscriptions(remote);
  const [picked, pick] = useState<string | null>(null);
  const [typed, setTyped] = useState<string | null>(null);

  // Either list is enough to pick from, so a key that may read only one of them still works.
  const reading = types.isPending || subscriptions.isPending;
  const subscribed = subscriptions.data?.filter(({ enabled }) => enabled);
  const names = subscribed?.map((one) => one.event_type) ?? types.data?.map(({ name }) => name);
  const eventType = reading ? undefined : (picked ?? names?.[0]);
  const example = types.data?.find(({ name }) => name === eventType)?.example;
  const payload = typed ?? (example ? layOut(example) : "{}");

  async function send() {
    if (!eventType) return;
    const { id } = endpoint;
    report(await call("send_test_event", { id, event_type: eventType, payload }), endpoint);
  }

  return (
    <FormModal
      title={`Send a test event in ${applicationName(remote)}`}
      submitLabel="Send event"
      blocked={!eventType}
      onSubmit={send}
      onClose={onClose}
    >
      <Callout tone={endpoint.sandbox ? "dim" : "warning"}>
        {endpoint.sandbox ? "This goes to the sandbox's" : "This is a real event in your"}{" "}
        application <b>{applicationName(remote)}</b>. Creel addresses it to <b>{endpoint.name}</b>{" "}
        alone.
      </Callout>
      {reading && <p className="dim">Reading the event types…</p>}
      {types.error && <ErrorCallout tone={eventType ? "dim" : "bad"} error={types.error} />}
      {!reading && names?.length === 0 && (
        <p>It is subscribed to no event type. Pick some under Subscriptions, in its menu.</p>
      )}
      {names && eventType && (
        <>
          <SelectField
            label="Event type"
            value={eventType}
            options={names.map((name) => ({ value: name, label: name }))}
            onChange={(name) => {
              pick(name);
              setTyped(null);
            }}
          />
          <TextField
            label="Payload"
            lines={9}
            required
            hint={
              example ? "It starts as the type's example." : "Creel has no example of this type."
            }
            value={payload}
            onChange={setTyped}
          />
        </>
      )}
    </FormModal>
  );
}

function layOut(json: string): string {
  return findJsonError(json) === null ? indentJson(json) : json;
}

function report({ queued, others }: TestEvent, { name, state }: Endpoint) {
  if (others.length > 0) {
    const title = `The test event also went to ${plural(others.length, "other endpoint")}`;
    warn(title, `Creel asked for ${name} alone, but the reply lists ${others.join(", ")}.`);
  }
  if (!queued) {
    warn(`Nothing was queued for ${name}`, "It may be disabled, or a filter left the event out.");
  } else if (others.length === 0) {
    const paused = state === "paused" ? "It waits until you resume polling." : undefined;
    announce(`Sent a test event to ${name}`, paused);
  }
}
