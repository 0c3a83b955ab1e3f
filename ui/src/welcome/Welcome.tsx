import { FlaskConical, Plug } from "lucide-react";
import { useState } from "react";
import { Logo } from "../app/Logo";
import { Button } from "../components/Button";
import { AddEndpoint } from "../endpoints/AddEndpoint";
import { TrySandbox } from "../sandbox/TrySandbox";
import "./welcome.css";

export function Welcome() {
  const [connecting, setConnecting] = useState(false);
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
            Paste the URL and token of a Hookbase polling endpoint. You need no tunnel and no open
            port.
          </p>
          <Button onClick={() => setConnecting(true)}>Connect an endpoint</Button>
        </section>
      </div>
      {connecting && <AddEndpoint onClose={() => setConnecting(false)} />}
    </div>
  );
}
