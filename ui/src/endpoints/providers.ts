// What the forms and cards say of each provider. A new provider is one more entry.
import type { ScreenName } from "../app/workspace";
import { ACKNOWLEDGEMENT_WARNING, type ProviderKind, type ProviderOptions } from "../backend/types";

interface Wording {
  /** For the middle of a sentence. */
  noun: string;
  placeholder: string;
}

export interface Provider {
  name: string;
  /** Its name where the user picks one. */
  choice: string;
  url: Wording;
  token: Wording;
  secret: { placeholder: string; changeHint: string };
  /** Whether its events come signed. If not, the secret is only for Creel to sign with. */
  signs: boolean;
  options: (keyof ProviderOptions)[];
  warning?: string;
  /** What a connection test that passed says, and adds when it found nothing to read. */
  test: { passed: string; empty: string };
  startLabel: string;
  /** Where a new endpoint's events show best. */
  screen: ScreenName;
}

export const PROVIDERS: Record<ProviderKind, Provider> = {
  hookbase: {
    name: "Hookbase",
    choice: "Hookbase polling endpoint",
    url: { noun: "poll URL", placeholder: "https://…" },
    token: { noun: "poll token", placeholder: "whpoll_…" },
    secret: {
      placeholder: "whsec_… or whpk_…",
      changeHint:
        "Held events are judged again, as of their arrival. Those that pass are forwarded.",
    },
    signs: true,
    options: [],
    warning: ACKNOWLEDGEMENT_WARNING,
    test: {
      passed: "Connected, and nothing was acknowledged",
      empty: "No message is waiting, so no signature could be checked.",
    },
    startLabel: "Start polling",
    screen: "events",
  },
  "delivery-log": {
    name: "Delivery log",
    choice: "Delivery log (/v1/events)",
    url: { noun: "base URL", placeholder: "https://api.example.com" },
    token: { noun: "API key", placeholder: "" },
    secret: {
      placeholder: "whsec_…, or Creel makes one",
      changeHint: "Creel signs forwards with it, so your handler needs the same one.",
    },
    signs: false,
    options: ["event_type", "webhook", "auth_header", "backfill"],
    test: { passed: "Connected, and the key was accepted", empty: "The log lists no deliveries." },
    startLabel: "Start reading",
    screen: "deliveries",
  },
};

export const PROVIDER_CHOICES = (Object.keys(PROVIDERS) as ProviderKind[]).map((value) => ({
  value,
  label: PROVIDERS[value].choice,
}));

export function labelOf({ noun }: Wording): string {
  return noun.charAt(0).toUpperCase() + noun.slice(1);
}
