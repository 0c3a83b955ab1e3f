// What the forms and cards say of each provider. A new provider is one more entry.
import type { ScreenName } from "../app/workspace";
import {
  ACKNOWLEDGEMENT_WARNING,
  type ProviderKind,
  type ProviderOptions,
  STRIPE_NOT_PULLED,
} from "../backend/types";

interface Wording {
  /** For the middle of a sentence. */
  noun: string;
  placeholder: string;
}

export interface Provider {
  name: string;
  /** Its name where the user picks one. */
  choice: string;
  url: Wording & {
    /** Left empty, it is the provider's usual one, or one that the token may hold. */
    whenEmpty?: "usual" | "in token";
    /** Where what is saved is not what was typed. */
    savedLabel?: string;
  };
  token: Wording | null;
  /** Where to find the URL and the token, and the least access that will do. */
  guide?: string;
  secret: { placeholder: string; hint?: string; changeHint: string };
  /** Whether its events come signed. If not, the secret is only for Creel to sign with. */
  signs: boolean;
  options: (keyof ProviderOptions)[];
  /** What a backfill also forwards. */
  history?: string;
  warning?: string;
  /** The events that Creel does not get from it. */
  notPulled?: string;
  /** What a connection test that passed says, and adds when it found nothing to read. */
  test: { passed: string; empty: string } | null;
  startLabel: string;
  /** Where a new endpoint's events show best. */
  screen: ScreenName;
}

const REJUDGED =
  "Held events are judged again, as of their arrival. Those that pass are forwarded.";

/** For a provider whose events Creel signs. */
function handlerSecret(placeholder: string): Provider["secret"] {
  return {
    placeholder,
    hint: "Your handler's own, so that its configuration stays as it is. Or Creel makes one.",
    changeHint: "Creel signs forwards with it, so your handler needs the same one.",
  };
}

export const PROVIDERS: Record<ProviderKind, Provider> = {
  hookbase: {
    name: "Hookbase",
    choice: "Hookbase polling endpoint",
    url: { noun: "poll URL", placeholder: "https://…" },
    token: { noun: "poll token", placeholder: "whpoll_…" },
    secret: {
      placeholder: "whsec_… or whpk_…",
      changeHint: REJUDGED,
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
  svix: {
    name: "Svix",
    choice: "Svix polling endpoint",
    url: { noun: "poll URL", placeholder: "https://api.svix.com/…", whenEmpty: "in token" },
    token: { noun: "polling token", placeholder: "sk_poll_…, auto_v1_… or auto_v2_…" },
    guide:
      "Open the polling endpoint's page in the sender's webhook portal. Copy its URL, and create a polling key there. Creel polls as a consumer of its own, so it takes nothing from another.",
    secret: handlerSecret("whsec_…"),
    signs: false,
    options: ["backfill"],
    history: "the events that Svix still keeps",
    test: { passed: "Connected, and the token was accepted", empty: "The test read no event." },
    startLabel: "Start polling",
    screen: "events",
  },
  stripe: {
    name: "Stripe",
    choice: "Stripe",
    url: { noun: "base URL", placeholder: "https://api.stripe.com", whenEmpty: "usual" },
    token: { noun: "API key", placeholder: "rk_test_… or sk_test_…" },
    guide:
      "Make a key under Developers › API keys in Stripe's dashboard. A restricted key with read access to Events is enough.",
    secret: handlerSecret("whsec_…"),
    signs: false,
    options: ["backfill", "monthly_budget"],
    history: "the events of the last 30 days",
    notPulled: STRIPE_NOT_PULLED,
    test: { passed: "Connected, and the key was accepted", empty: "Stripe lists no events." },
    startLabel: "Start polling",
    screen: "events",
  },
  github: {
    name: "GitHub",
    choice: "GitHub",
    url: {
      noun: "repository or organisation",
      placeholder: "owner/repo, a name or a URL",
      savedLabel: "Hook",
    },
    token: { noun: "access token", placeholder: "github_pat_… or ghp_…" },
    guide:
      "Make a token under Settings › Developer settings at GitHub. For a repository, read access to Webhooks is enough. For an organisation you must be an owner, and a classic token needs admin:org_hook.",
    secret: handlerSecret("Any text"),
    signs: false,
    options: ["backfill"],
    history: "the deliveries that GitHub still keeps",
    test: { passed: "Connected, and the token was accepted", empty: "The test read no delivery." },
    startLabel: "Start polling",
    screen: "events",
  },
  "delivery-log": {
    name: "Delivery log",
    choice: "Delivery log (/v1/events)",
    url: { noun: "base URL", placeholder: "https://api.example.com" },
    token: { noun: "API key", placeholder: "" },
    secret: handlerSecret("whsec_…"),
    signs: false,
    options: ["event_type", "webhook", "auth_header", "backfill"],
    history: "what is in the log already",
    test: { passed: "Connected, and the key was accepted", empty: "The log lists no deliveries." },
    startLabel: "Start reading",
    screen: "deliveries",
  },
  local: {
    name: "Local",
    choice: "Local (anything that can POST)",
    url: { noun: "port", placeholder: "8787", whenEmpty: "usual", savedLabel: "URL" },
    token: null,
    guide:
      "Creel listens on this computer only, for POSTs from curl, a tunnel or a tool such as stripe listen. It takes them only while it runs.",
    secret: {
      placeholder: "The sender's secret",
      hint: "Checks Standard Webhooks, Svix, Stripe and GitHub signatures, and holds what fails. With none, events go on unchecked.",
      changeHint: REJUDGED,
    },
    signs: true,
    options: [],
    test: null,
    startLabel: "Start listening",
    screen: "endpoints",
  },
};

/** Whether Creel fetches its events. If not, they are sent to Creel. */
export function isPulled({ provider }: { provider: ProviderKind }): boolean {
  return provider !== "local";
}

export const PROVIDER_CHOICES = (Object.keys(PROVIDERS) as ProviderKind[]).map((value) => ({
  value,
  label: PROVIDERS[value].choice,
}));

export function labelOf({ noun }: Wording): string {
  return noun.charAt(0).toUpperCase() + noun.slice(1);
}
