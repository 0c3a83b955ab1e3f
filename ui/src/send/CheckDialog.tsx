import { useEffect, useRef, useState } from "react";
import { callUntil } from "../backend/tauri";
import type { CheckReport } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { Modal, Reveal } from "../components/Modal";
import { Status } from "../components/Status";
import { useSubmit } from "../components/useSubmit";
import { shortTarget } from "../format/target";
import { GRADES } from "../looks/grades";
import { SchemeChoice } from "../schemes/SchemeChoice";
import type { CheckSubject } from "../state/sendDialog";
import { useDestination } from "./useDestination";

export function CheckDialog({ event, route, onClose }: CheckSubject & { onClose: () => void }) {
  const { fields, draft } = useDestination({ label: "Handler", route });
  const [scheme, setScheme] = useState("");
  const running = useRef<AbortController>(undefined);
  const check = useSubmit(() => {
    running.current = new AbortController();
    const { signal } = running.current;
    return scheme
      ? callUntil(signal, "check_handler_in", { target: draft, scheme })
      : callUntil(signal, "check_handler", { target: draft, event: event ?? null });
  });
  useEffect(() => () => running.current?.abort(), []);

  return (
    <Modal title="Check a handler" onClose={onClose}>
      <form
        onSubmit={(submit) => {
          submit.preventDefault();
          check.run();
        }}
      >
        <div className="modal-body">
          <p className="dim">
            Creel sends {event ? "this event" : "the newest good event, or else a sample,"}{" "}
            correctly twice, and then forged in several ways. The handler really processes each
            request that it accepts.
          </p>
          {fields}
          {!event && (
            <SchemeChoice
              automatic="That of the newest good event"
              value={scheme}
              onChange={setScheme}
            />
          )}
          {check.isPending && <p className="dim slow">Waiting for the handler's answers…</p>}
          {(check.error || check.data) && (
            <Reveal>
              {check.error && <ErrorCallout error={check.error} />}
              {check.data && <Report report={check.data} />}
            </Reveal>
          )}
        </div>
        <footer className="modal-footer">
          <Button onClick={onClose}>{check.isPending ? "Cancel" : "Close"}</Button>
          <Button type="submit" kind="primary" busy={check.isPending}>
            {check.data ? "Check again" : "Check handler"}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}

function Report({ report: { target, passed, summary, sent, probes } }: { report: CheckReport }) {
  return (
    <>
      <Callout
        tone={passed ? "good" : "bad"}
        title={`${shortTarget(target)} ${passed ? "passed" : "failed"}`}
      >
        {summary} It was checked with {sent}.
      </Callout>
      <ul className="probes">
        {probes.map(({ probe, grade, title, message, answer }) => (
          <li key={probe}>
            <Status {...GRADES[grade]} />
            <span>{title}</span>
            <span className="dim">
              {message}
              {answer && grade !== "pass" && <code>{answer}</code>}
            </span>
          </li>
        ))}
      </ul>
    </>
  );
}
