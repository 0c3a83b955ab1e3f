import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { BodyTab } from "../body/BodyTab";
import { startFinding } from "../body/FindBar";
import { BodyViewSelect, useBodyView } from "../body/views";
import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { AttemptsTab } from "./AttemptsTab";
import { type DeadLetterActions, EventActions, StarButton } from "./EventActions";
import { EventCallouts } from "./EventCallouts";
import { EventHeading } from "./EventHeading";
import { EventLinks } from "./EventLinks";
import { HeadersTab } from "./HeadersTab";
import { RequestFacts } from "./RequestFacts";
import { RevealButton } from "./RevealButton";
import { SignatureTab } from "./SignatureTab";
import { enter, useKeptFocus } from "./useKeptFocus";
import "./detail.css";

interface Props {
  eventKey: EventKey;
  /** The texts that the search matched, to be marked in the body. */
  highlights?: string[];
  deadLetter?: DeadLetterActions | undefined;
  onClose: () => void;
}

export function EventPane({ eventKey, highlights, deadLetter, onClose }: Props) {
  // Credentials are hidden again as soon as another event is selected.
  const [revealed, setRevealed] = useState<EventKey | null>(null);
  const isRevealed = revealed === eventKey;
  if (revealed !== null && !isRevealed) setRevealed(null);
  const {
    data: detail,
    error,
    isPlaceholderData,
  } = useQuery({
    queryKey: ["events", "detail", eventKey, isRevealed],
    queryFn: () => call(isRevealed ? "revealed_event" : "event", { key: eventKey }),
    // The previous event stays while this one loads, or j and k would flicker.
    placeholderData: (previous) => previous,
  });
  // Both are kept from one event to the next, so that the user can compare the same part of each.
  const [tab, setTab] = useState("body");
  const [view, setView] = useBodyView(() => setTab("body"));
  const focus = useKeptFocus();

  useCommand("close", onClose);
  useCommand("focusDetail", () => focus.ref.current && enter(focus.ref.current));
  useCommand("bodyTab", () => setTab("body"));
  useCommand("headersTab", () => setTab("headers"));
  useCommand("signatureTab", () => setTab("signature"));
  useCommand("attemptsTab", () => setTab("attempts"));
  useCommand("findInBody", () => {
    setTab("body");
    if (view === "hex") setView("raw");
    startFinding();
  });

  if (error) {
    return (
      <div className="detail-top">
        <ErrorCallout error={error} action={<Button onClick={onClose}>Close</Button>} />
      </div>
    );
  }
  if (!detail) return null;

  const { event, content_type, headers, forwards } = detail;
  const attempts = forwards.reduce((sum, forward) => sum + forward.attempts.length, 0);
  const star = <StarButton selected={eventKey} starred={event.starred} />;
  // The button stays while the masked event loads again, so that it keeps the focus.
  const canReveal = detail.is_masked || isRevealed || (isPlaceholderData && event.key === eventKey);
  return (
    <section className="detail" aria-label="Event" {...focus}>
      <div className="detail-top">
        <EventHeading event={event} tools={star} onClose={onClose}>
          <RequestFacts detail={detail} />
          {canReveal && (
            <RevealButton
              isRevealed={isRevealed}
              onToggle={() => setRevealed(isRevealed ? null : eventKey)}
            />
          )}
          <EventLinks detail={detail} />
        </EventHeading>
        <EventActions
          detail={detail}
          selected={eventKey}
          deadLetter={deadLetter}
          onDeleted={onClose}
        />
        <EventCallouts detail={detail} />
      </div>
      <Tabs.Root className="detail-tabs" value={tab} onValueChange={setTab}>
        <div className="tab-bar">
          <Tabs.List activateOnFocus>
            <Tabs.Tab value="body">Body</Tabs.Tab>
            <Tabs.Tab value="headers">Headers {headers.length}</Tabs.Tab>
            <Tabs.Tab value="signature">Signature</Tabs.Tab>
            <Tabs.Tab value="attempts">Attempts {attempts}</Tabs.Tab>
          </Tabs.List>
          {tab === "body" && <BodyViewSelect value={view} onChange={setView} />}
        </div>
        <Tabs.Panel value="body" className="body-panel" tabIndex={-1}>
          <BodyTab
            eventKey={event.key}
            contentType={content_type}
            view={view}
            highlights={highlights}
          />
        </Tabs.Panel>
        <Tabs.Panel value="headers" className="tab-panel">
          <HeadersTab detail={detail} />
        </Tabs.Panel>
        <Tabs.Panel value="signature" className="tab-panel">
          <SignatureTab detail={detail} />
        </Tabs.Panel>
        <Tabs.Panel value="attempts" className="tab-panel">
          <AttemptsTab detail={detail} />
        </Tabs.Panel>
      </Tabs.Root>
    </section>
  );
}
