import { CircleDashed } from "lucide-react";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { Setup } from "../backend/types";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { FormModal, Reveal } from "../components/Modal";
import { Pill, Tag } from "../components/Status";
import { announce } from "../components/Toasts";
import { providerName } from "../looks/endpoints";
import { announceCreated } from "./looks";
import { useAccount } from "./queries";

/** The creation of an endpoint that stopped part of the way. */
export function SetupCard({ setup }: { setup: Setup }) {
  const { id, name, problem } = setup;
  const account = useAccount(setup.account);
  const [undoing, setUndoing] = useState(false);
  if (!account) return null;
  const provider = providerName(account);

  async function undo() {
    await call("undo_setup", { id });
    announce(`Undid the setup of ${name}`);
  }

  return (
    <Reveal>
      <section className="card" aria-label={`Setup of ${name}`}>
        <header>
          <h2 className="clip">{name}</h2>
          {account.sandbox && <Tag>Sandbox</Tag>}
          <Pill tone="warning" icon={CircleDashed} label="Setup unfinished" />
          <span className="grow clip dim">In {account.name}</span>
          <Button
            kind="primary"
            onClick={async () => announceCreated(await call("finish_setup", { id }))}
          >
            Finish
          </Button>
          <Button onClick={() => setUndoing(true)}>Undo…</Button>
        </header>
        <ErrorCallout tone="warning" error={problem} />
      </section>
      {undoing && (
        <FormModal
          danger
          title={`Undo the setup of ${name}?`}
          submitLabel="Undo setup"
          onSubmit={undo}
          onClose={() => setUndoing(false)}
        >
          <p>
            If {provider} did create the endpoint in {account.name}, Creel deletes it there.
            {setup.endpoint &&
              " It is also deleted from this computer, with any events that it has pulled."}
          </p>
        </FormModal>
      )}
    </Reveal>
  );
}
