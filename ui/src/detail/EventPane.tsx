import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { useShortcut } from "../components/shortcuts";
import { AttemptsTab } from "./AttemptsTab";
import { BodyTab, type BodyView, BodyViewSelect } from "./body/BodyTab";
import { type DeadLetterActions, EventActions } from "./EventActions";
import { EventCallouts } from "./EventCallouts";
import { EventHeading } from "./EventHeading";
import { HeaderTable } from "./HeaderTable";
import { SignatureTab } from "./SignatureTab";
import "./detail.css";

interface Props {
  eventKey: EventKey;
  /** The texts that the search matched, to be marked in the body. */
  highlights?: string[];
  deadLetter?: DeadLetterActions | undefined;
  onClose: () => void;
}

export function EventPane({ eventKey, deadLetter, onClose }: Props) {
  const { data: detail, error } = useQuery({
    queryKey: ["events", "detail", eventKey],
    queryFn: () => call("event", { key: eventKey }),
    // The event before stays for the moment that this one takes, or j and k would flicker.
    placeholderData: (previous) => previous,
  });
  // Both last from one event to the next, for running down a list with one question in mind.
  const [tab, setTab] = useState("body");
  const [view, setView] = useState<BodyView>("pretty");
  useShortcut("close", onClose);

  if (error) {
    return (
      <div className="detail-top">
        <ErrorCallout error={error} action={<Button onClick={onClose}>Close</Button>} />
      </div>
    );
  }
  if (!detail) return null;

  const attempts = detail.forwards.reduce((sum, forward) => sum + forward.attempts.length, 0);
  return (
    <section className="detail" aria-label="Event">
      <div className="detail-top">
        <EventHeading event={detail.event} onClose={onClose} />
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
            <Tabs.Tab value="headers">Headers {detail.headers.length}</Tabs.Tab>
            <Tabs.Tab value="signature">Signature</Tabs.Tab>
            <Tabs.Tab value="attempts">Attempts {attempts}</Tabs.Tab>
          </Tabs.List>
          {tab === "body" && <BodyViewSelect value={view} onChange={setView} />}
        </div>
        <Tabs.Panel value="body" className="body-panel" tabIndex={-1}>
          <BodyTab eventKey={detail.event.key} contentType={detail.content_type} view={view} />
        </Tabs.Panel>
        <Tabs.Panel value="headers" className="tab-panel">
          <HeaderTable headers={detail.headers} />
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
