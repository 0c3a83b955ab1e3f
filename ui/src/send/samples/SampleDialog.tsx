import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { call } from "../../backend/tauri";
import type { Destination, SentSample } from "../../backend/types";
import { keyOf } from "../../commands/keys";
import { useCommand } from "../../commands/useCommand";
import { Button } from "../../components/Button";
import { ErrorCallout } from "../../components/Callout";
import { Modal } from "../../components/Modal";
import { usePreference } from "../../components/usePreference";
import { useSubmit } from "../../components/useSubmit";
import { useWorkspace } from "../../state/workspace";
import { Answers } from "../compose/Answers";
import { followUnfinished } from "../replay/RunningReplay";
import { useDestination } from "../useDestination";
import { useEndpointChoice } from "../useEndpointChoice";
import { SamplePicker } from "./SamplePicker";
import { SamplePreview } from "./SamplePreview";
import { useSettings } from "./useSettings";
import "./samples.css";

const FIRST_SAMPLE = "stripe:checkout.session.completed";

const newSeed = () => Math.floor(Math.random() * 2 ** 32);

/** It stays open after sending, with the answers in view, for the next try. */
export function SampleDialog({ onClose }: { onClose: () => void }) {
  const { showEvent } = useWorkspace();
  const form = useRef<HTMLFormElement>(null);
  const { data: samples = [] } = useQuery({
    queryKey: ["samples"],
    queryFn: () => call("samples"),
  });
  const [name, setName] = usePreference<string>("sample", (stored) => stored ?? FIRST_SAMPLE);
  const settings = useSettings(name);
  const destination = useDestination({
    label: "Send to",
    byRoutes: "The routes that take it",
    hasPaths: false,
  });
  const { field: endpointField, endpoint } = useEndpointChoice();
  // The seed makes the ids that are sent the ones that are shown.
  const [seed, setSeed] = useState(newSeed);
  const [sent, setSent] = useState<SentSample[]>([]);
  const latest = sent.at(-1);
  const first = latest?.events[0];
  const choice = { name, sets: settings.sets, seed };

  const send = useSubmit(async () => {
    const to = withoutRetries(destination.to);
    setSent([...sent, await call("send_sample", { choice, endpoint, to })]);
    setSeed(newSeed());
  });
  const sendIfValid = () => form.current?.reportValidity() && send.run();
  useCommand("send", sendIfValid);

  function close(afterwards?: () => void) {
    if (send.isPending) return;
    for (const { replay } of sent) void followUnfinished(replay);
    onClose();
    afterwards?.();
  }

  return (
    <Modal wide title="Send a sample" onClose={() => close()}>
      <form ref={form} onSubmit={(event) => event.preventDefault()}>
        <div className="composer">
          <div className="stack">
            <SamplePicker samples={samples} value={name} onChange={setName} />
            <SamplePreview key={name} choice={choice} onPick={settings.add} />
            {send.error && <ErrorCallout error={send.error} />}
            {latest && !send.error && <Answers key={latest.replay} sent={latest} namesEvents />}
          </div>
          <div className="stack composer-side">
            {destination.fields}
            {endpointField}
            {settings.field}
            <p className="hint">
              These objects exist only here. A handler that fetches one from the vendor will not
              find it.
            </p>
          </div>
        </div>
        <footer className="modal-footer">
          <div className="grow">
            {first && (
              <Button command="openSent" onClick={() => close(() => showEvent(first))}>
                Open what was sent
              </Button>
            )}
          </div>
          <Button onClick={() => close()}>Close</Button>
          <Button kind="primary" busy={send.isPending} onClick={sendIfValid}>
            Send <kbd>{keyOf("send")}</kbd>
          </Button>
        </footer>
      </form>
    </Modal>
  );
}

/** The user is waiting for each answer, and can send again. A saved route keeps its own setting. */
function withoutRetries(to: Destination): Destination {
  if (typeof to === "string" || !("target" in to)) return to;
  return { target: { ...to.target, settings: { ...to.target.settings, max_attempts: 1 } } };
}
