import { useState } from "react";
import type { EventDetail, Hold } from "../backend/types";
import { Button } from "../components/Button";
import { DefineScheme } from "../schemes/DefineScheme";
import type { VendorsEndpoint } from "../schemes/reception";
import { secretName } from "../schemes/useSchemes";
import { AddSecret } from "../tunnel/AddSecret";
import { EditReception } from "../tunnel/EditReception";
import { LetThrough } from "../tunnel/LetThrough";
import { useSignatureReport } from "./signature";

const UNVERIFIABLE: (Hold | null)[] = ["no_secret", "wrong_signature", "missing_signature"];

export function hasRemedies({ event }: EventDetail): boolean {
  return event.origin === "pulled" && (event.hold === null || UNVERIFIABLE.includes(event.hold));
}

/** The ways forward for a request that its endpoint could not verify. */
export function Remedies({ detail, endpoint }: { detail: EventDetail; endpoint: VendorsEndpoint }) {
  const [dialog, open] = useState<"secret" | "scheme" | "through" | "url" | null>(null);
  const close = () => open(null);
  const { event, scheme, came_signed } = detail;
  const cause = useSignatureReport(event).data?.finding?.cause;
  const hasSecret =
    event.hold === "wrong_signature" || endpoint.secret_schemes.includes(scheme.scheme);
  const title = `${hasSecret ? "Correct" : "Add"} the ${secretName(scheme)}`;
  return (
    <>
      {came_signed ? (
        <Button onClick={() => open("secret")}>{title}…</Button>
      ) : (
        <Button onClick={() => open("scheme")}>Define its scheme…</Button>
      )}
      {cause === "url" && !event.mailed && (
        <Button onClick={() => open("url")}>Set the public URL…</Button>
      )}
      {event.hold && <Button onClick={() => open("through")}>Let through…</Button>}
      {dialog === "secret" && (
        <AddSecret title={title} endpoint={endpoint} scheme={scheme} onClose={close} />
      )}
      {dialog === "url" && <EditReception forPublicUrl endpoint={endpoint} onClose={close} />}
      {dialog === "scheme" && <DefineScheme detail={detail} onClose={close} />}
      {dialog === "through" && <LetThrough endpoint={endpoint} detail={detail} onClose={close} />}
    </>
  );
}
