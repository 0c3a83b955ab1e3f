import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { ConnectionReport, ProviderDescriptor, Signature } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { Reveal } from "../components/Modal";
import type { Tone } from "../components/Status";
import { describeTest } from "../looks/providers";

const FINDINGS: Record<Signature, [Tone, string]> = {
  valid: ["good", "The oldest waiting message has a valid signature."],
  invalid: [
    "warning",
    "But the oldest waiting message fails the signing secret, and would be held.",
  ],
  stale: ["warning", "But the oldest waiting message has a stale timestamp, and would be held."],
  unsigned: ["good", "Pulled events carry no signature, so Creel signs them for your handler."],
  unchecked: ["good", "A message is waiting. Its signature was not checked."],
};

/** "Test connection" and its result, which shows only while the form still holds what was tested. */
export function useConnectionTest(
  provider: ProviderDescriptor,
  input: object,
  run: () => Promise<ConnectionReport>,
) {
  const test = useMutation({ mutationFn: run });
  const [tested, setTested] = useState("");
  const current = JSON.stringify(input);

  function start() {
    setTested(current);
    test.mutate();
  }

  const button = provider.source !== "push" && (
    <Button busy={test.isPending} onClick={start}>
      {test.isPending ? "Testing…" : "Test connection"}
    </Button>
  );
  const result = tested === current && (test.data || test.error) && (
    <Reveal>
      {test.error ? (
        <ErrorCallout error={test.error} />
      ) : (
        test.data && <Report {...test.data} {...describeTest(provider)} />
      )}
    </Reveal>
  );
  return { button, result };
}

type ReportProps = ConnectionReport & ReturnType<typeof describeTest>;

function Report({ signature, clock_warning, passed, empty }: ReportProps) {
  const [tone, finding] = signature ? FINDINGS[signature] : (["good", empty] as const);
  return (
    <>
      <Callout tone={tone} title={passed}>
        {finding}
      </Callout>
      {clock_warning && <ErrorCallout tone="warning" error={clock_warning} />}
    </>
  );
}
