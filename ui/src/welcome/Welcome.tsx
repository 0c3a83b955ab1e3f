import { FlaskConical, Plug } from "lucide-react";
import { useState } from "react";
import { ConnectAccount } from "../account/ConnectAccount";
import { Logo } from "../app/Logo";
import { useWorkspace } from "../app/workspace";
import { Button } from "../components/Button";
import { AddEndpoint } from "../endpoints/AddEndpoint";
import { TrySandbox } from "../sandbox/TrySandbox";
import { chooseImport } from "../transfer/Transfers";
import "./welcome.css";

export function Welcome() {
  const { overview, show } = useWorkspace();
  const [connecting, setConnecting] = useState<"endpoint" | "account" | null>(null);
  const close = () => setConnecting(null);
  return (
    <div className="welcome">
      <Logo size={44} />
      <h1>An inbox for your webhooks</h1>
      <p className="dim">
        Creel pulls your events, checks their signatures and keeps them. Your handler gets each one,
        in order, whenever it is running.
      </p>
      <div className="welcome-choices">
        <section className="card">
          <h2 className="cluster">
            <FlaskConical /> See it work
          </h2>
          <p className="grow dim">
            A made-up shop and a sample handler, both on this computer. It needs no account, and one
            step removes it.
          </p>
          <TrySandbox kind="primary" />
        </section>
        <section className="card">
          <h2 className="cluster">
            <Plug /> Use your own events
          </h2>
          <p className="grow dim">
            Pull from Stripe, GitHub, Svix, Hookbase or a delivery log, with no tunnel. Or take
            POSTs from any tool on this computer.
          </p>
          <Button command="addEndpoint" onClick={() => setConnecting("endpoint")}>
            Connect an endpoint
          </Button>
        </section>
      </div>
      <div className="welcome-account dim">
        On Hookbase, with no polling endpoint yet?{" "}
        {overview.accounts.length > 0 ? (
          <Button kind="link" onClick={() => show("endpoints")}>
            Create one in your account
          </Button>
        ) : (
          <Button kind="link" command="connectAccount" onClick={() => setConnecting("account")}>
            Connect your account to create one
          </Button>
        )}
      </div>
      <div className="dim">
        Have an export from another Creel?{" "}
        <Button kind="link" onClick={chooseImport}>
          Import events
        </Button>
      </div>
      {connecting === "endpoint" && <AddEndpoint onClose={close} />}
      {connecting === "account" && (
        <ConnectAccount onConnected={() => show("endpoints")} onClose={close} />
      )}
    </div>
  );
}
