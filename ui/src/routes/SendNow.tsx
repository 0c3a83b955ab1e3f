import { useState } from "react";
import { call } from "../backend/tauri";
import type { Route } from "../backend/types";
import { Button } from "../components/Button";
import { TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { readHeaders } from "../format/headers";
import { shortTarget } from "../format/target";

/** Sends what a replay left in its queue. It first asks for what that replay did not save. */
export function SendNow({ route }: { route: Route }) {
  const [asking, ask] = useState(false);
  const send = () => (route.needs_secret ? ask(true) : call("resume_route", { id: route.id }));
  return (
    <>
      <Button onClick={send}>Send now</Button>
      {asking && <SecretForm route={route} onClose={() => ask(false)} />}
    </>
  );
}

function SecretForm({ route: { id, settings }, onClose }: { route: Route; onClose: () => void }) {
  const { fields, bind } = useFields({ secret: "", headers: "" });
  const send = async () =>
    call("resume_route_with", {
      id,
      secret: fields.secret || null,
      headers: readHeaders(fields.headers),
    });
  return (
    <FormModal title="Give the secret again" submitLabel="Send" onSubmit={send} onClose={onClose}>
      <p>
        The replay to <code>{shortTarget(settings.target)}</code> had a signing secret or headers of
        its own. Creel does not save those.
      </p>
      <TextField
        label="Signing secret"
        type="password"
        placeholder="The endpoint's"
        {...bind("secret")}
      />
      <TextField label="Extra headers" lines={2} placeholder="Name: value" {...bind("headers")} />
    </FormModal>
  );
}
