import { useState } from "react";
import type { Event } from "../backend/types";
import { Button } from "../components/Button";
import { EditEndpoint } from "../endpoints/EditEndpoint";
import { useEndpoint } from "./useEndpoint";

export function useCanCorrectSecret(event: Event): boolean {
  const endpoint = useEndpoint(event);
  return event.origin === "pulled" && endpoint?.saved === true && !endpoint.sandbox;
}

export function CorrectSecret({ event }: { event: Event }) {
  const endpoint = useEndpoint(event);
  const [editing, setEditing] = useState(false);
  if (!endpoint) return null;
  return (
    <>
      <Button onClick={() => setEditing(true)}>
        {endpoint.has_signing_secret ? "Correct the secret" : "Add the secret"}
      </Button>
      {editing && (
        <EditEndpoint endpoint={endpoint} focus="secret" onClose={() => setEditing(false)} />
      )}
    </>
  );
}
