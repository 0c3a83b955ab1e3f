import { useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import type { Scheme, SchemeDescriptor } from "../backend/types";

/** The signature schemes, by name. The list is empty until it has loaded. */
export function useSchemes() {
  const { data: schemes = [] } = useQuery({
    queryKey: ["schemes"],
    queryFn: async () => (await call("schemes")).toSorted((a, b) => a.name.localeCompare(b.name)),
  });
  const find = (wanted: Scheme) => schemes.find(({ scheme }) => scheme === wanted);
  return {
    schemes,
    find,
    nameOf: (scheme: Scheme) => find(scheme)?.name ?? scheme,
    options: schemes.map(({ scheme, name }) => ({ value: scheme, label: name })),
  };
}

/** "Slack secret" or "Discord public key". */
export function secretName({ name, secret_noun }: SchemeDescriptor): string {
  return `${name} ${secret_noun}`;
}
