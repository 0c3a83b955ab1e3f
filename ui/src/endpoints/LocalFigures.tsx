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
        <span className="hint">POST to</span>
        <div className="cluster">
          <code className="clip">{url}</code>
          <Button kind="link" onClick={() => copy("the URL", url)}>
            Copy URL
          </Button>
        </div>
        <span className="hint">
          {state === "live"
            ? "You can use any path. Creel answers after the event is stored."
            : "Creel stores nothing that is sent here at the moment."}
        </span>
      </div>
    </>
  );
}
