// What the forms and cards say about a provider. All of it follows from the engine's descriptor.
import { PROVIDERS, type ProviderDescriptor, type ProviderKind } from "../backend/types";

export const PROVIDER_CHOICES = (Object.keys(PROVIDERS) as ProviderKind[]).map((value) => ({
  value,
  label: PROVIDERS[value].choice,
}));

/** The first provider that passes `test`. */
export function providerWhere(test: (provider: ProviderDescriptor) => boolean) {
  return PROVIDER_CHOICES.find(({ value }) => test(PROVIDERS[value]))?.value;
}

/** Whether Creel fetches its events. If not, they are sent to Creel. */
export function isPulled({ provider }: { provider: ProviderKind }): boolean {
  return PROVIDERS[provider].source !== "push";
}

/** Whether its events are the requests of any vendor, each with a secret of its own. */
export function hasWholeRequests({ source }: ProviderDescriptor): boolean {
  return source === "push" || source === "mailbox";
}

/** Whether the provider calls its token a key. */
export function hasKey({ token }: ProviderDescriptor): boolean {
  return token?.noun.endsWith("key") ?? false;
}

export function labelOf({ noun }: { noun: string }): string {
  return noun.charAt(0).toUpperCase() + noun.slice(1);
}

/** Says what the signing secret of a new endpoint is for. */
export function describeSecret({ signs, scheme }: ProviderDescriptor): string | undefined {
  if (!signs) {
    return "Enter the secret that your handler already uses. If this is empty, Creel creates one.";
  }
  if (scheme) return undefined;
  return "Creel verifies signatures with it, and holds events that fail. With no secret, it forwards them unchecked.";
}

/** Says what happens when an endpoint gets another signing secret. */
export function describeSecretChange({ signs }: ProviderDescriptor): string {
  return signs
    ? "Creel verifies the held events again, and forwards those that pass."
    : "Creel signs the events that it forwards with this secret, so your handler needs the same one.";
}

/** What a successful connection test says, and what it adds if it found nothing to read. */
export function describeTest(provider: ProviderDescriptor): { passed: string; empty: string } {
  if (provider.source === "queue") {
    return {
      passed: "Connected, and nothing was acknowledged",
      empty: "No message is waiting, so no signature could be checked.",
    };
  }
  if (provider.source === "mailbox") {
    return { passed: "Connected", empty: "Creel can read the mailbox. No secret was tested." };
  }
  return {
    passed: `Connected, and the ${hasKey(provider) ? "key" : "token"} was accepted`,
    empty: provider.source === "log" ? "The log lists no deliveries." : "The test found no events.",
  };
}
