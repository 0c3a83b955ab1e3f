import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { Cause, Event, Finding } from "../backend/types";
import { Button } from "../components/Button";
import { EditEndpoint } from "../endpoint-forms/EditEndpoint";
import { useEndpoint } from "./useEndpoint";

const MENDED_BY_A_SECRET: Cause[] = ["other_secret", "rotated", "wrong_kind_of_key", "unknown"];

export function useSignatureReport({ key }: Event) {
  return useQuery({
    queryKey: ["events", "signature", key],
    queryFn: () => call("signature_report", { key }),
  });
}

/**
 * Whether another secret could make the event pass, and the user can give one here. A local
 * endpoint has `Remedies` instead.
 */
export function useCanCorrectSecret(event: Event, finding: Finding | null | undefined): boolean {
  const endpoint = useEndpoint(event);
  if (event.origin !== "pulled" || !endpoint?.saved || endpoint.sandbox || endpoint.reception)
    return false;
  return finding ? MENDED_BY_A_SECRET.includes(finding.cause) : event.hold === "wrong_signature";
}

export function CorrectSecret({ event }: { event: Event }) {
  const endpoint = useEndpoint(event);
  const [editing, setEditing] = useState(false);
  return (
    <>
      <Button onClick={() => setEditing(true)}>Correct the secret</Button>
      {editing && endpoint && (
        <EditEndpoint endpoint={endpoint} focus="secret" onClose={() => setEditing(false)} />
      )}
    </>
  );
}
