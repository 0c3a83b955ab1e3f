import { Binary } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { call } from "../../backend/tauri";
import {
  type Base,
  CAVEATS,
  type Composed,
  type Headers,
  HIDDEN,
  type RequestEdit,
  type SchemeDescriptor,
} from "../../backend/types";
import { keyOf } from "../../commands/keys";
import { useCommand } from "../../commands/useCommand";
import { Button } from "../../components/Button";
import { ErrorCallout } from "../../components/Callout";
import { Empty } from "../../components/Empty";
import { HintedCheckField, TextField, useFields } from "../../components/fields";
import { Modal } from "../../components/Modal";
import { useSubmit } from "../../components/useSubmit";
import { readHeaders, writeHeaders } from "../../format/headers";
import { useWorkspace } from "../../state/workspace";
import { followUnfinished } from "../replay/RunningReplay";
import { useDestination } from "../useDestination";
import { Answers } from "./Answers";
import { BodyEditor } from "./BodyEditor";
import { retype } from "./draft";

export interface Start {
  eventType: string;
  method: string;
  /** With its query. It is empty if the event has none. */
  path: string;
  headers: Headers;
  /** Null for bytes that are not text. */
  body: string | null;
}

interface Props {
  title: string;
  start: Start;
  base: Base;
  /** Undefined while the choice is left to Creel. */
  scheme: SchemeDescriptor | undefined;
  isUnverified?: boolean;
  onClose: () => void;
  /** The fields that decide `base`. */
  children: ReactNode;
}

/** It stays open after sending, with the answer in view, for the next try. */
export function Composer(props: Props) {
  const { title, start, base, scheme, isUnverified = false, onClose, children } = props;
  const { showEvent } = useWorkspace();
  const form = useRef<HTMLFormElement>(null);
  const { fields, update, bind } = useFields({ ...start, headers: writeHeaders(start.headers) });
  const destination = useDestination({ label: "Send to", byRoutes: "The routes that take it" });
  const [stored, setStored] = useState(fields);
  const [sent, setSent] = useState<Composed[]>([]);
  const [asking, setAsking] = useState<{ leave: () => void } | null>(null);
  const [wantsFreshTime, setWantsFreshTime] = useState(true);
  const freshTime = wantsFreshTime && Boolean(scheme?.time_in_body);
  const hasHidden = (fields.path + fields.headers).includes(HIDDEN);
  const isEdit = "edit" in base;
  const keepsBytes = isEdit && fields.body === start.body;
  const latest = sent.at(-1);

  const send = useSubmit(async () => {
    const composition = {
      base,
      event_type: fields.eventType,
      headers: readHeaders(fields.headers),
      body: keepsBytes ? null : fields.body,
      to: destination.to,
    };
    const request: RequestEdit = {
      method: fields.method === start.method ? null : fields.method,
      path: fields.path === start.path ? null : fields.path || "/",
      scheme: isEdit ? null : (scheme?.scheme ?? null),
      fresh_time: freshTime,
    };
    setSent([...sent, await call("compose", { composition, request })]);
    setStored(fields);
    setAsking(null);
  });
  const sendIfValid = () => form.current?.reportValidity() && send.run();
  useCommand("send", sendIfValid);

  /** Unsent changes are not saved anywhere, so closing asks for confirmation. */
  function close(afterwards?: () => void) {
    function leave() {
      for (const { replay } of sent) void followUnfinished(replay);
      onClose();
      afterwards?.();
    }
    const names = ["eventType", "method", "path", "headers", "body"] as const;
    if (send.isPending) return;
    if (names.every((name) => fields[name] === stored[name])) leave();
    else if (asking) keepEditing();
    else setAsking({ leave });
  }

  function keepEditing() {
    setAsking(null);
    firstField()?.focus();
  }

  const firstField = () =>
    (isEdit && form.current?.querySelector<HTMLElement>(".cm-content")) ||
    form.current?.querySelector("input");

  return (
    <Modal wide title={title} initialFocus={firstField} onClose={() => close()}>
      {/* Enter in a field sends nothing: the rest of the event may not be written yet. */}
      <form ref={form} onSubmit={(event) => event.preventDefault()}>
        <div className="composer">
          <div className="stack">
            <TextField
              label="Type"
              placeholder="order.created"
              hint="The type decides which routes take it. A handler sees only the body and the headers."
              value={fields.eventType}
              onChange={(eventType) =>
                update({ eventType, headers: retype(fields.headers, fields.eventType, eventType) })
              }
            />
            {start.body === null || fields.body === null ? (
              <Empty icon={Binary} title="This body is not text">
                Editing would alter its bytes. It is sent as it is, with the type and the headers
                that you give it.
              </Empty>
            ) : (
              <BodyEditor
                initial={start.body}
                value={fields.body}
                onChange={bind("body").onChange}
                isJson={/^\s*content-type\s*:[^;\n]*[/+]json\b/im.test(fields.headers)}
                note={isEdit ? BODY_NOTES[keepsBytes && !freshTime ? "same" : "edited"] : ""}
              />
            )}
            {send.error && <ErrorCallout error={send.error} />}
            {latest && !send.error && <Answers key={latest.replay} sent={latest} />}
          </div>
          <div className="stack composer-side">
            {destination.fields}
            {children}
            {scheme?.time_in_body && (
              <HintedCheckField
                label="Set the time in the body to now"
                hint={`${scheme.name}'s verifier refuses a body whose ${scheme.time_in_body} is old.`}
                value={wantsFreshTime}
                onChange={setWantsFreshTime}
              />
            )}
            <div className="request-fields">
              <TextField label="Method" required {...bind("method")} />
              <TextField label="Path and query" placeholder="/" {...bind("path")} />
              <p className="hint">The path is used only where Keep the path is on.</p>
            </div>
            <TextField
              label="Headers"
              lines={6}
              placeholder="Name: value"
              hint={describeSigning(scheme, isUnverified)}
              {...bind("headers")}
            />
            {isEdit && hasHidden && (
              <p className="hint">Where you leave {HIDDEN}, Creel sends the original value.</p>
            )}
          </div>
        </div>
        {asking ? (
          <footer key="asking" className="modal-footer" role="alert">
            <span className="grow">What you changed has not been sent, and will not be kept.</span>
            <Button autoFocus onClick={keepEditing}>
              Keep editing
            </Button>
            <Button kind="risky" onClick={asking.leave}>
              Discard
            </Button>
          </footer>
        ) : (
          <footer className="modal-footer">
            <div className="grow">
              {latest && (
                <Button command="openSent" onClick={() => close(() => showEvent(latest.event))}>
                  Open the new event
                </Button>
              )}
            </div>
            <Button onClick={() => close()}>Close</Button>
            <Button kind="primary" busy={send.isPending} onClick={sendIfValid}>
              Send <kbd>{keyOf("send")}</kbd>
            </Button>
          </footer>
        )}
      </form>
    </Modal>
  );
}

function describeSigning(scheme: SchemeDescriptor | undefined, isUnverified: boolean): string {
  if (isUnverified) return CAVEATS.unverified;
  if (scheme && !scheme.signs) return CAVEATS.only_vendor_signs;
  return "If Creel has the secret, it adds the signature, with its id and timestamp if it has them.";
}

const BODY_NOTES = {
  same: "Unchanged, so exactly the same bytes are sent",
  edited: "Edited. The original stays as it is",
};
