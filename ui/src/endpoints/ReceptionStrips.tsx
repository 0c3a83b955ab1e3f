import { TriangleAlert } from "lucide-react";
import { BIND_WARNING } from "../backend/types";
import { listed } from "../format/list";
import { isLocal, type VendorsEndpoint } from "../schemes/reception";
import { useSchemes } from "../schemes/useSchemes";
import { portOf } from "../tunnel/port";
import { TunnelCommands } from "../tunnel/TunnelCommands";
import { MailboxStrip } from "./MailboxStrip";

/** What a local endpoint or a mailbox verifies, and how vendors reach it. */
export function ReceptionStrips({ endpoint }: { endpoint: VendorsEndpoint }) {
  const { saved, sandbox, secret_schemes, has_signing_secret, reception } = endpoint;
  const { nameOf } = useSchemes();
  const sentences = [
    secret_schemes.length > 0 && `It verifies ${listed(secret_schemes.map(nameOf).toSorted())}.`,
    has_signing_secret && "It has a general signing secret.",
    !saved && "A run of creel listen also uses the secrets in its environment.",
    reception.unverified.length > 0 &&
      `It lets ${listed(reception.unverified.map(nameOf))} through unverified.`,
    reception.public_url && `Its public URL is ${reception.public_url}`,
  ].filter(Boolean);
  return (
    <>
      {sentences.length > 0 && (
        <div className="card-strip">
          <span className="grow dim">{sentences.join(" ")}</span>
        </div>
      )}
      {saved && reception.bind && (
        <div className="card-strip warning">
          <TriangleAlert />
          <span className="grow">
            It also listens on {reception.bind}. {BIND_WARNING}
          </span>
        </div>
      )}
      {!isLocal(endpoint) && <MailboxStrip endpoint={endpoint} />}
      {!sandbox && isLocal(endpoint) && (
        <div className="card-strip">
          <span className="dim status">Start a tunnel with</span>
          <TunnelCommands port={portOf(endpoint)} />
        </div>
      )}
    </>
  );
}
