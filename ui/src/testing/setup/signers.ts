// The choice of what signs a test's requests.
import type { Endpoint, TestSecret } from "../../backend/types";

export const TYPED_SECRET = "typed";

export const signerOf = ({ name }: Endpoint) => `endpoint ${name}`;

export const hasSecret = (it: Endpoint) => it.has_signing_secret || it.secret_schemes.length > 0;

export function signerOptions(endpoints: Endpoint[]) {
  return [
    ...endpoints.filter(hasSecret).map((it) => ({
      value: signerOf(it),
      label: `The secret of ${it.name}`,
    })),
    { value: TYPED_SECRET, label: "A secret that I type" },
  ];
}

export function toSecret(endpoints: Endpoint[], signer: string, typed: string): TestSecret | null {
  const endpoint = endpoints.find((it) => signerOf(it) === signer);
  if (endpoint) return { endpoint: endpoint.id };
  return signer === TYPED_SECRET && typed ? { typed } : null;
}

export function typedIn(secret: TestSecret | null | undefined): string {
  return secret && "typed" in secret ? secret.typed : "";
}
