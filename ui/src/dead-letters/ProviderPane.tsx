import { Tabs } from "@base-ui/react/tabs";
import { useState } from "react";
import { queryClient } from "../backend/queries";
import type { MessageState } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { Tag } from "../components/Status";
import { copy } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { DetailHeading } from "../detail/DetailHeading";
import { age } from "../format/time";
import { providerName } from "../looks/endpoints";
import { useWorkspace } from "../state/workspace";
import type { Question } from "./Confirm";
import { isDead, type RemoteLetter } from "./letters";
import { HistoryTab, PayloadTab, payloadQuery } from "./ProviderTabs";

interface Props {
  letter: RemoteLetter;
  /** Whether it has left the list since it was opened. */
  gone: boolean;
  onAsk: (question: Question) => void;
  onClose: () => void;
}

/** The requeues that can bring a second copy. */
const REQUEUES: Partial<
  Record<MessageState, { action: "requeue_again" | "requeue_received"; label: string }>
> = {
  requeue_unknown: { action: "requeue_again", label: "Requeue again…" },
  already_received: { action: "requeue_received", label: "Requeue anyway…" },
};

export function ProviderPane({ letter, gone, onAsk, onClose }: Props) {
  const { remote, account, type, endpoint } = letter;
  const [tab, setTab] = useState("body");
  const actionable = !gone && isDead(letter);
  const { action, label } =
    REQUEUES[remote.state] ?? ({ action: "requeue", label: "Requeue…" } as const);
  const requeue = () => onAsk({ action, letters: [letter] });
  const copyPayload = async () =>
    copy("the payload", await queryClient.fetchQuery(payloadQuery(remote)));
  useCommand("close", onClose);
  useCommand("replay", actionable && requeue);

  return (
    <section className="detail" aria-label="Message">
      <div className="detail-top">
        <DetailHeading
          noun="message"
          title={type}
          marks={<Tag>{`At ${providerName(account)}`}</Tag>}
          id={remote.id}
          onClose={onClose}
        >
          <p className="name clip dim" title={remote.endpoint}>
            For {endpoint} · {account.name}
          </p>
        </DetailHeading>
        <div className="cluster">
          {actionable && (
            <Button kind={action === "requeue" ? "primary" : "plain"} onClick={requeue}>
              {label}
            </Button>
          )}
          <ActionMenu
            label="Copy"
            actions={[
              { label: "Payload", command: "copyBody", run: copyPayload },
              { label: "Id", command: "copyId", run: () => copy("the id", remote.id) },
            ]}
          />
          <span className="grow" />
          {actionable && (
            <Button
              kind="risky"
              command="deleteAtProvider"
              onClick={() => onAsk({ action: "delete", letters: [letter] })}
            >
              Delete…
            </Button>
          )}
        </div>
        <Standing letter={letter} gone={gone} />
      </div>
      <Tabs.Root className="detail-tabs" value={tab} onValueChange={setTab}>
        <div className="tab-bar">
          <Tabs.List activateOnFocus>
            <Tabs.Tab value="body">Body</Tabs.Tab>
            <Tabs.Tab value="history">History</Tabs.Tab>
          </Tabs.List>
        </div>
        <Tabs.Panel value="body" className="body-panel" tabIndex={-1}>
          <PayloadTab remote={remote} />
        </Tabs.Panel>
        <Tabs.Panel value="history" className="tab-panel stack">
          <HistoryTab remote={remote} />
        </Tabs.Panel>
      </Tabs.Root>
    </section>
  );
}

/** What happened to the message, and the way forward. */
function Standing({ letter: { remote, endpoint }, gone }: Pick<Props, "letter" | "gone">) {
  const { showEvent } = useWorkspace();
  const now = useNow();
  const { requeue, pulled_as, state, received_as } = remote;

  if (gone) return <Callout tone="dim" title="It is no longer among the dead letters" />;
  if (requeue?.new_id) {
    const { event } = requeue;
    const waiting = pulled_as ? "Creel has not pulled it yet." : `It goes to ${endpoint}.`;
    return (
      <Callout
        tone="good"
        title={`Requeued ${age(requeue.at, now)} ago`}
        action={event && <Button onClick={() => showEvent(event)}>Open the event</Button>}
      >
        {event ? "Creel has pulled it." : waiting} Its id is now:
        <code>{requeue.new_id}</code>
      </Callout>
    );
  }
  if (state === "probably_requeued") {
    return (
      <Callout tone="dim" title="It was probably requeued">
        Creel's request got no answer, but the message has left the provider's DLQ since.
      </Callout>
    );
  }
  if (state === "already_received") {
    return (
      <Callout
        tone="dim"
        title="Creel has already received this message"
        action={
          received_as && <Button onClick={() => showEvent(received_as)}>Open the event</Button>
        }
      >
        It expired before the provider got the acknowledgement. A requeue would bring a second copy,
        so you can delete it here.
      </Callout>
    );
  }
  if (requeue) {
    return (
      <Callout tone="warning" title="The outcome of its requeue is unknown">
        Creel asked {age(requeue.at, now)} ago and got no answer, so it will not ask again by
        itself. Check whether {endpoint} got the message before you requeue it again.
      </Callout>
    );
  }
  const expired = remote.code === "poll_expired";
  return (
    <Callout tone="warning" title={expired ? "Nobody pulled this message in time" : remote.reason}>
      Requeue puts it back in the endpoint's queue under a new id
      {pulled_as ? ", for Creel to pull." : ". It then goes to a service that is not Creel."}
      {remote.last_answer && !expired && <code className="clip">{remote.last_answer}</code>}
    </Callout>
  );
}
