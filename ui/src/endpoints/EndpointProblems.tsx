import { pollNow } from "../actions/polling";
import { call } from "../backend/tauri";
import type { Endpoint } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { copy, warn } from "../components/Toasts";
import { hasBudget } from "../endpoint-forms/Budget";
import type { EditFocus } from "../endpoint-forms/EditEndpoint";
import { term } from "../format/terms";
import { withMoments } from "../format/time";
import { isRefusedAsDisabled, providerName } from "../looks/endpoints";
import { hasKey, isPulled } from "../looks/providers";
import { canConfigure, hasAnySecret, takesVendors } from "../schemes/reception";
import { useWorkspace } from "../state/workspace";
import type { EndpointDialogName } from "./EndpointDialog";

/** The edit that fixes its problem. Without one, the next step is another poll. */
function fixFor(endpoint: Endpoint): { label: string; focus: EditFocus } | undefined {
  const { problem, log, polls_used, poll_budget } = endpoint;
  if (hasBudget(endpoint) && polls_used >= poll_budget) {
    return { label: "Raise the budget", focus: "budget" };
  }
  const provider = PROVIDERS[endpoint.provider];
  const newKey = { label: "Paste new key", focus: "token" } as const;
  switch (problem?.code) {
    case "token_refused":
      return hasKey(provider) ? newKey : { label: "Paste new token", focus: "token" };
    case "message_too_large":
      return { label: "Raise the limit", focus: "limit" };
    case "conflict":
      return log ? newKey : undefined;
    case "port_taken":
      return { label: "Change the port", focus: "url" };
    case "refused":
      if (log) return { label: "Edit the filters", focus: "name" };
      return provider.url.when_empty === "default"
        ? undefined
        : { label: "Correct the URL", focus: "url" };
    default:
      return undefined;
  }
}

export async function copySecret({ id }: Endpoint, what: string) {
  const secret = await call("endpoint_secret", { id });
  if (secret) await copy(what, secret);
  else warn("There is no secret to copy.", "This endpoint has no signing secret.");
}

interface Props {
  endpoint: Endpoint;
  open: (dialog: EndpointDialogName) => void;
}

export function EndpointProblems({ endpoint, open }: Props) {
  const { id, state, saved, problem, notice, left_out, clock_warning, remote } = endpoint;
  const { url, token, signs } = PROVIDERS[endpoint.provider];
  const fix = saved && fixFor(endpoint);
  const polled = isPulled(endpoint) && state !== "paused" && state !== "stopped";
  const pollAgain = (label: string) =>
    polled && <Button onClick={() => pollNow(endpoint)}>{label}</Button>;

  const enable = <Button onClick={() => open("disable")}>Enable…</Button>;

  function nextStep() {
    if (isRefusedAsDisabled(endpoint)) return enable;
    if (!fix) {
      const mayHaveMoved = problem?.code === "endpoint_gone" && saved && !endpoint.sandbox;
      return (
        <>
          {mayHaveMoved && <Button onClick={() => open("url")}>Correct the URL</Button>}
          {pollAgain("Try now")}
        </>
      );
    }
    return (
      <>
        {remote && fix.focus === "token" && (
          <Button onClick={() => open("rotateToken")}>Rotate token…</Button>
        )}
        <Button kind="primary" onClick={() => open(fix.focus)}>
          {fix.label}
        </Button>
      </>
    );
  }

  return (
    <>
      {problem && (
        <ErrorCallout
          error={problem}
          tone={state === "needs_attention" ? "bad" : "warning"}
          action={nextStep()}
        />
      )}
      {left_out && (
        <ErrorCallout
          error={left_out}
          tone="warning"
          action={saved && <Button onClick={() => open("name")}>Edit…</Button>}
        />
      )}
      <Holding endpoint={endpoint} open={open} />
      {notice && (
        <ErrorCallout
          error={{ ...notice, message: withMoments(notice.message, Date.now()) }}
          tone="warning"
          action={<Button onClick={() => call("dismiss_notice", { id })}>Dismiss</Button>}
        />
      )}
      {clock_warning && (
        <ErrorCallout error={clock_warning} tone="warning" action={pollAgain("Check again")} />
      )}
      {remote?.disabled && !isRefusedAsDisabled(endpoint) && (
        <Callout
          tone="warning"
          title={`It is disabled at ${providerName(endpoint)}, and gets no new events.`}
          action={enable}
        >
          {remote.disabled_reason}
        </Callout>
      )}
      {endpoint.old_secrets > 0 && (
        <Callout
          tone="dim"
          title="Forwards carry both signatures, the old secret's and the new one's."
          action={
            <>
              <Button onClick={() => copySecret(endpoint, "the new handler secret")}>
                Copy new secret
              </Button>
              <Button onClick={() => open("retire")}>Retire old secret…</Button>
            </>
          }
        >
          So your handler keeps working. Give it the new secret, then retire the old one.
        </Callout>
      )}
      {saved && canConfigure(endpoint) && !hasAnySecret(endpoint) && (
        <Callout
          tone="dim"
          title="Signatures are not checked."
          action={<Button onClick={() => open("reception")}>Add a vendor's secret</Button>}
        >
          With a vendor's secret, Creel verifies its requests and can sign a replay.
        </Callout>
      )}
      {saved && signs && !takesVendors(endpoint) && !endpoint.has_signing_secret && (
        <Callout
          tone="dim"
          title="Signatures are not checked."
          action={<Button onClick={() => open("secret")}>Add signing secret</Button>}
        >
          With the signing secret, Creel verifies each event and signs it again for your handler.
        </Callout>
      )}
      {!saved && token && state === "stopped" && (
        <Callout
          tone="dim"
          title={`Its ${token.noun} was never saved, so this window cannot poll it.`}
        >
          Run <kbd>creel listen</kbd> with it again, or add an endpoint with the same {url.noun}.
        </Callout>
      )}
    </>
  );
}

function Holding({ endpoint, open }: Props) {
  const { name, saved, sandbox, holding, secret_schemes } = endpoint;
  const { showEvents } = useWorkspace();
  if (!holding) return null;
  const action = (
    <>
      <Button onClick={() => showEvents(`${term("endpoint", name)} is:held`)}>
        Show held events
      </Button>
      {holding.code === "wrong_secret" && saved && !sandbox && (
        <Button
          kind="primary"
          onClick={() => open(secret_schemes.length > 0 ? "reception" : "secret")}
        >
          Correct the secret
        </Button>
      )}
    </>
  );
  return <ErrorCallout error={holding} tone="warning" action={action} />;
}
