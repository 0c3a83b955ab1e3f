import type { Endpoint } from "../backend/types";
import { Button } from "../components/Button";
import { Figure } from "../components/Figure";
import { copy } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { ageReading, DeadLettersFigure, HeldFigure } from "./EndpointFigures";

/** A local endpoint has no polls and no lag, but an address. */
export function LocalFigures({ endpoint }: { endpoint: Endpoint }) {
  const { url, state, last_page_at } = endpoint;
  const now = useNow();
  return (
    <>
      <dl className="figures">
        <Figure label="Last request" {...ageReading(last_page_at, now)} />
        <DeadLettersFigure endpoint={endpoint} />
        <HeldFigure endpoint={endpoint} />
      </dl>
      <div className="local-address">
        <span className="hint">Send requests to</span>
        <div className="cluster">
          <code className="clip">{url}</code>
          <Button kind="link" onClick={() => copy("the URL", url)}>
            Copy URL
          </Button>
        </div>
        <span className="hint">
          {state === "live"
            ? `You can use any path. ${describeReply(endpoint)}`
            : "Creel stores nothing that is sent here at the moment."}
        </span>
      </div>
    </>
  );
}

function describeReply({ saved, reception }: Endpoint): string {
  // A run of `creel listen` chooses its own reply, which this window does not know.
  if (!saved || !reception) return "";
  const { reply } = reception;
  if (reply === "handler") return "The sender gets your handler's answer.";
  return `Creel answers ${reply === "receipt" ? 200 : reply.status} after the event is stored.`;
}
