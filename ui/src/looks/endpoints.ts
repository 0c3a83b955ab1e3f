import { Circle, CircleSlash, Contrast, Pause, RotateCw, TriangleAlert, X } from "lucide-react";
import type { Endpoint, EndpointState, ErrorCode } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import type { Look } from "../components/Status";
import { age } from "../format/time";
import { hasKey, isPulled } from "./providers";

/** Where an account is, for use after "at". The sandbox is never shown as the real service. */
export function providerName({ sandbox }: { sandbox: boolean }): string {
  return sandbox ? "the sandbox" : "Hookbase";
}

export const ENDPOINT_LOOKS: Record<EndpointState, Look> = {
  live: { tone: "good", icon: Circle, label: "Live" },
  catching_up: { tone: "warning", icon: Contrast, label: "Catching up" },
  retrying: { tone: "warning", icon: RotateCw, label: "Retrying" },
  needs_attention: { tone: "bad", icon: X, label: "Needs attention" },
  paused: { tone: "dim", icon: Pause, label: "Paused" },
  stopped: { tone: "dim", icon: CircleSlash, label: "Stopped" },
};

const CAUSES: Partial<Record<ErrorCode, string>> = {
  token_refused: "Token refused",
  endpoint_gone: "Endpoint gone",
  message_too_large: "Message too large",
};

/** Whether its polls fail only because it is disabled at the provider. */
export function isRefusedAsDisabled({ problem, remote }: Endpoint): boolean {
  return problem?.code === "refused" && remote?.disabled === true;
}

function nameCause(endpoint: Endpoint): string | undefined {
  const { problem, provider } = endpoint;
  if (isRefusedAsDisabled(endpoint)) return "Disabled";
  if (hasKey(PROVIDERS[provider]) && problem?.code === "token_refused") return "Key refused";
  return problem ? CAUSES[problem.code] : undefined;
}

/** How it looks while it is connected, but some of its events do not get through. */
export function blockedLook({ state, refusing, holding, left_out }: Endpoint): Look | undefined {
  if (state !== "live" && state !== "catching_up") return undefined;
  const label =
    (refusing && "Refusing requests") ||
    (holding && "Holding events") ||
    (left_out && "Partly refused");
  return label ? { tone: "warning", icon: TriangleAlert, label } : undefined;
}

/** The state, named by its cause when the user has to act. */
export function endpointLook(endpoint: Endpoint): Look {
  const { state, problem } = endpoint;
  const blocked = blockedLook(endpoint);
  if (blocked) return blocked;
  if (problem?.code === "storage") return { tone: "bad", icon: X, label: "Cannot store events" };
  if (state === "live" && !isPulled(endpoint))
    return { ...ENDPOINT_LOOKS.live, label: "Listening" };
  const cause = state === "needs_attention" && nameCause(endpoint);
  return cause ? { ...ENDPOINT_LOOKS[state], label: cause } : ENDPOINT_LOOKS[state];
}

/**
 * When any of them last had contact with its source. A poll takes priority, because the state
 * depends on it.
 */
export function lastContact(endpoints: Endpoint[], now: number): string {
  const pulled = endpoints.filter(isPulled);
  const [among, what] = pulled.length > 0 ? [pulled, "good poll"] : [endpoints, "request"];
  const times = among.flatMap(({ last_page_at }) => last_page_at ?? []);
  const latest = times.sort().at(-1);
  return latest ? `Last ${what} ${age(latest, now)} ago` : `No ${what} yet`;
}
