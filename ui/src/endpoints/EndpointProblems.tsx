import { call } from "../backend/tauri";
import type { Endpoint, ErrorCode } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import type { EditFocus } from "./EditEndpoint";

/** The problems that an edit cures. For the rest, the next step is another poll. */
const CURES: Partial<Record<ErrorCode, { label: string; focus: EditFocus }>> = {
  token_refused: { label: "Paste new token", focus: "token" },
  message_too_large: { label: "Raise the limit", focus: "limit" },
};

interface Props {
  endpoint: Endpoint;
  onEdit: (focus: EditFocus) => void;
}

export function EndpointProblems({ endpoint, onEdit }: Props) {
  const { id, state, saved, problem, notice, clock_warning } = endpoint;
  const cure = saved && problem && CURES[problem.code];
  const polled = state !== "paused" && state !== "stopped";
  const pollAgain = (label: string) =>
    polled && <Button onClick={() => call("poll_now", { id })}>{label}</Button>;

  return (
    <>
      {problem && (
        <ErrorCallout
          error={problem}
          tone={state === "needs_attention" ? "bad" : "warning"}
          action={
            cure ? (
              <Button kind="primary" onClick={() => onEdit(cure.focus)}>
                {cure.label}
              </Button>
            ) : (
              pollAgain("Try now")
            )
          }
        />
      )}
      {notice && (
        <ErrorCallout
          error={notice}
          tone="warning"
          action={<Button onClick={() => call("dismiss_notice", { id })}>Dismiss</Button>}
        />
      )}
      {clock_warning && (
        <ErrorCallout error={clock_warning} tone="warning" action={pollAgain("Check again")} />
      )}
      {saved && !endpoint.has_signing_secret && (
        <Callout
          tone="dim"
          title="Signatures are not checked."
          action={<Button onClick={() => onEdit("secret")}>Add signing secret</Button>}
        >
          With the signing secret, Creel verifies each event and signs it afresh for your handler.
        </Callout>
      )}
      {!saved && state === "stopped" && (
        <Callout tone="dim" title="Its token was never saved, so this window cannot poll it.">
          Run <kbd>creel listen</kbd> with it again, or add an endpoint with the same poll URL.
        </Callout>
      )}
    </>
  );
}
