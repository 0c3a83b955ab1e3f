import { Cable, FlaskConical, Plug } from "lucide-react";
import { useState } from "react";
import { ConnectAccount } from "../account/ConnectAccount";
import { Button } from "../components/Button";
import { Logo } from "../components/Logo";
import { AddEndpoint } from "../endpoint-forms/AddEndpoint";
import { GetPublicUrl } from "../endpoint-forms/GetPublicUrl";
import { TrySandbox } from "../sandbox/TrySandbox";
import { openProject } from "../state/project";
import { openSample } from "../state/sendDialog";
import { openTunnel } from "../state/tunnelDialog";
import { useWorkspace } from "../state/workspace";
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
        Creel takes in your events, checks their signatures and keeps them. Your handler gets each
        one, in order, whenever it is running.
      </p>
      <div className="welcome-choices">
        <section className="card">
          <h2 className="cluster">
            <FlaskConical /> See it work
          </h2>
          <p className="grow dim">
            A sample shop and a sample handler, both on this computer. It needs no account, and you
            can remove it in one step.
          </p>
          <TrySandbox kind="primary" />
        </section>
        <section className="card">
          <h2 className="cluster">
            <Plug /> Use your own events
          </h2>
          <p className="grow dim">
            Pull from Stripe, GitHub, Svix, Hookbase, Hookdeck or a delivery log, with no tunnel. Or
            receive POST requests from any tool on this computer.
          </p>
          <Button command="addEndpoint" onClick={() => setConnecting("endpoint")}>
            Connect an endpoint
          </Button>
        </section>
        <section className="card">
          <h2 className="cluster">
            <Cable /> Any other vendor
          </h2>
          <p className="grow dim">
            For Shopify, Paddle, Slack or any vendor that only pushes. A public URL keeps requests
            while you are away. A tunnel gives the vendor your app's answer.
          </p>
          <GetPublicUrl />
          <Button onClick={() => openTunnel()}>Receive through a tunnel</Button>
        </section>
      </div>
      <dl className="welcome-more">
        <dt>Writing a handler for Stripe, GitHub or Shopify?</dt>
        <dd>
          <Button kind="link" onClick={openSample}>
            Send it a signed sample
          </Button>
        </dd>
        <dt>Have a HAR file, a curl command or a payload? Drop or paste it here.</dt>
        <dd>
          <Button kind="link" onClick={chooseImport}>
            Import events
          </Button>
        </dd>
        <dt>Does your repository have a creel.toml?</dt>
        <dd>
          <Button kind="link" onClick={openProject}>
            Open project
          </Button>
        </dd>
        <dt>Need an endpoint at Hookbase, which queues webhooks for you?</dt>
        <dd>
          {overview.accounts.length > 0 ? (
            <Button kind="link" onClick={() => show("endpoints")}>
              Create one in your account
            </Button>
          ) : (
            <Button kind="link" command="connectAccount" onClick={() => setConnecting("account")}>
              Connect your account to create one
            </Button>
          )}
        </dd>
      </dl>
      {connecting === "endpoint" && <AddEndpoint onClose={close} />}
      {connecting === "account" && (
        <ConnectAccount onConnected={() => show("endpoints")} onClose={close} />
      )}
    </div>
  );
}
