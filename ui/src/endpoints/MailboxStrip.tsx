import { useState } from "react";
import { call } from "../backend/tauri";
import { type Endpoint, MAILBOX_LIMITS, PROVIDERS } from "../backend/types";
import { Button } from "../components/Button";
import { copy } from "../components/Toasts";

/** A mailbox's public URL. It may be a secret, so the window has it only while it is shown. */
export function MailboxStrip({ endpoint: { id, provider } }: { endpoint: Endpoint }) {
  const [url, setUrl] = useState<string | null>(null);
  const read = () => call("public_url", { id });
  const hidden = PROVIDERS[provider].mailbox?.is_url_secret
    ? "Give it only to your vendors. Whoever has it can read the requests."
    : "Give it to your vendors.";
  return (
    <>
      <div className="card-strip">
        <span className="dim status">Public URL</span>
        {url ? (
          <code className="grow public-url">{url}</code>
        ) : (
          <span className="grow">{hidden}</span>
        )}
        <Button kind="link" onClick={async () => setUrl(url ? null : await read())}>
          {url ? "Hide URL" : "Show URL"}
        </Button>
        <Button kind="link" onClick={async () => copy("the public URL", await read())}>
          Copy URL
        </Button>
      </div>
      <div className="card-strip">
        <span className="grow dim">{MAILBOX_LIMITS}</span>
      </div>
    </>
  );
}
