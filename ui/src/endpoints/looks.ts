import { Circle, CircleSlash, Contrast, Pause, RotateCw, X } from "lucide-react";
import type { Endpoint, EndpointState, ErrorCode, ProviderKind } from "../backend/types";
import type { Look } from "../components/Status";

export const PROVIDER_NAMES: Record<ProviderKind, string> = { hookbase: "Hookbase" };

/** Who is at the other end, for after "at". The sandbox never passes for the real thing. */
export function providerName({ sandbox }: { sandbox: boolean }): string {
  return sandbox ? "the sandbox" : PROVIDER_NAMES.hookbase;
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

/** The state, named by its cause when the user has to act. */
export function endpointLook(endpoint: Endpoint): Look {
  const { state, problem } = endpoint;
  const named = isRefusedAsDisabled(endpoint) ? "Disabled" : problem && CAUSES[problem.code];
  const cause = state === "needs_attention" && named;
  return cause ? { ...ENDPOINT_LOOKS[state], label: cause } : ENDPOINT_LOOKS[state];
}
