import { useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import type { AccountEndpoint, AccountId } from "../backend/types";
import { useWorkspace } from "../state/workspace";

export function useAccount(id: AccountId) {
  return useWorkspace().overview.accounts.find((account) => account.id === id);
}

/** What the engine last read, which costs the account no request. */
export function useContents(account: AccountId) {
  return useQuery({
    queryKey: ["accounts", "contents", account],
    queryFn: () => call("account_contents", { account }),
  });
}

// Each of these is a request to the provider, so no hint refreshes them.

export function useEventTypes(account: AccountId) {
  return useQuery({
    queryKey: ["provider", "event-types", account],
    queryFn: () => call("event_types", { account }),
  });
}

export function useSubscriptions({ account, id }: AccountEndpoint) {
  return useQuery({
    queryKey: ["provider", "subscriptions", account, id],
    queryFn: () => call("subscriptions", { account, id }),
  });
}
