import { useRef, useState } from "react";
import { ALL_EVENTS, useWorkspace } from "../app/workspace";
import { asCreelError } from "../backend/errors";
import { call } from "../backend/tauri";
import {
  ACKNOWLEDGEMENT_WARNING,
  type Credentials,
  DEFAULT_ROUTE,
  type Pasted,
  type RouteDraft,
} from "../backend/types";
import { Callout } from "../components/Callout";
import { TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { useConnectionTest } from "./useConnectionTest";

export function AddEndpoint({ onClose }: { onClose: () => void }) {
  const { showEvents } = useWorkspace();
  const { fields, update, bind } = useFields({
    name: "",
    url: "",
    token: "",
    secret: "",
    target: "",
  });
  const credentials: Credentials = {
    provider: "hookbase",
    url: fields.url.trim(),
    token: fields.token,
    signing_secret: fields.secret.trim() || null,
  };
  const test = useConnectionTest(credentials, () => call("test_connection", { credentials }));

  function fill({ url, token, signing_secret: secret }: Pasted) {
    update({ ...(url && { url }), ...(token && { token }), ...(secret && { secret }) });
  }

  async function add() {
    const [name, target] = [fields.name.trim(), fields.target.trim()];
    if (target) {
      const route: RouteDraft = {
        settings: { ...DEFAULT_ROUTE, target },
        headers: [],
        secret: "endpoint",
      };
      await call("add_endpoint_with_route", { name, credentials, route });
    } else {
      await call("add_endpoint", { name, credentials });
    }
    showEvents(ALL_EVENTS);
  }

  return (
    <FormModal
      title="Connect a Hookbase endpoint"
      submitLabel="Start polling"
      onSubmit={add}
      onClose={onClose}
      aside={test.button}
    >
      <PasteBox onFound={fill} />
      <TextField label="Poll URL" required placeholder="https://…" {...bind("url")} />
      <div className="field-row">
        <TextField
          label="Poll token"
          type="password"
          required
          placeholder="whpoll_…"
          {...bind("token")}
        />
        <TextField
          label="Signing secret (optional)"
          type="password"
          placeholder="whsec_… or whpk_…"
          {...bind("secret")}
        />
      </div>
      <div className="field-row">
        <TextField label="Name" required placeholder="orders-dev" {...bind("name")} />
        <TextField
          label="Forward to (optional)"
          placeholder="localhost:3000/webhooks"
          {...bind("target")}
        />
      </div>
      <Callout tone="warning">{ACKNOWLEDGEMENT_WARNING}</Callout>
      {test.result}
    </FormModal>
  );
}

const PASTE_HINT = "A poll URL, a curl line, the reply that created the endpoint, or .env lines.";
const list = new Intl.ListFormat("en-GB");

function PasteBox({ onFound }: { onFound: (found: Pasted) => void }) {
  const [text, setText] = useState("");
  const [hint, setHint] = useState(PASTE_HINT);
  const latest = useRef("");
  const understood = useRef(false);

  async function read(pasted: string) {
    setText(pasted);
    latest.current = pasted;
    understood.current = false;
    if (!pasted.trim()) return setHint(PASTE_HINT);
    try {
      const found = await call("read_paste", { text: pasted });
      if (latest.current !== pasted) return;
      understood.current = true;
      onFound(found);
      const names = [
        found.url && "poll URL",
        found.token && "token",
        found.signing_secret && "signing secret",
      ];
      setHint(`Filled in the ${list.format(names.flatMap((name) => name || []))}.`);
    } catch (thrown) {
      const { message, next_step } = asCreelError(thrown);
      if (latest.current === pasted) setHint(`${message} ${next_step}`);
    }
  }

  return (
    <TextField
      label="Paste what you have"
      lines={2}
      hint={hint}
      value={text}
      onChange={read}
      // It may hold secrets, which should not stay on screen once they are in their fields.
      onBlur={() => understood.current && setText("")}
    />
  );
}
