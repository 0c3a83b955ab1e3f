// Changes to what a local endpoint or a mailbox verifies and answers.
import { call } from "../backend/tauri";
import { type Endpoint, type LocalEdit, PROVIDERS, type Reception } from "../backend/types";
import { announce } from "../components/Toasts";
import { count, plural } from "../format/amount";

/** A local endpoint or a mailbox. It takes the requests of any vendor. */
export type VendorsEndpoint = Endpoint & { reception: Reception };

export function takesVendors(endpoint: Endpoint | undefined): endpoint is VendorsEndpoint {
  return Boolean(endpoint?.reception);
}

export function isLocal(endpoint: Endpoint): boolean {
  return PROVIDERS[endpoint.provider].source === "push";
}

/** The sandbox sets up its own endpoint. */
export function canConfigure(endpoint: Endpoint | undefined): endpoint is VendorsEndpoint {
  return takesVendors(endpoint) && !endpoint.sandbox;
}

export function hasAnySecret({ has_signing_secret, secret_schemes }: Endpoint): boolean {
  return has_signing_secret || secret_schemes.length > 0;
}

/** Saves the change, and says what it did to the held events. */
export async function saveReception({ id }: Endpoint, edit: LocalEdit, title: string) {
  const { released, still_held } = await call("edit_local_endpoint", { id, edit });
  const rejudged = `${plural(released, "held event")} released, ${count(still_held)} still held.`;
  announce(title, released + still_held > 0 ? rejudged : undefined);
}
