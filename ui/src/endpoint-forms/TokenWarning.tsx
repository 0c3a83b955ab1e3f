import { useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import type { ProviderKind } from "../backend/types";
import { Callout } from "../components/Callout";

/** The engine's warning about a token, if it has one. This makes no network request. */
export function TokenWarning({ provider, token }: { provider: ProviderKind; token: string }) {
  const { data: warning } = useQuery({
    queryKey: ["token-warning", provider, token],
    queryFn: () => call("token_warning", { provider, token }),
    // Otherwise it would blink with each key that is typed.
    placeholderData: (previous) => previous,
  });
  return warning ? <Callout tone="warning">{warning}</Callout> : null;
}
