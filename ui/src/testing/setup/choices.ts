// Converts the text in the form to what the shell takes. The engine validates the values.
import {
  DEFAULT_ROUTE,
  type Endpoint,
  type Overview,
  type Route,
  type TestChoices,
} from "../../backend/types";
import type { useFields } from "../../components/fields";
import { typedCount, typedMilliseconds } from "../../format/typed";
import { hasSecret, signerOf, signerOptions, TYPED_SECRET, toSecret } from "./signers";

/** The choices that are not one of the routes or endpoints. */
export const OTHER_TARGET = "other";
const ROUTE_SECRET = "route";

/** They outlive the window, so none of them is a secret. */
const DEFAULTS = {
  scenarios: "",
  folder: "",
  /** A route's target, or `OTHER_TARGET`. Empty until the user chooses. */
  handler: "",
  target: "",
  allowRemote: false,
  skipVerify: false,
  keepPath: false,
  /** `signerOf` an endpoint, `TYPED_SECRET` or `ROUTE_SECRET`. Empty until the user chooses. */
  signer: "",
  ignore: "",
  reset: "",
  chaos: false,
  state: "",
  runs: "",
  seed: "",
  settleSeconds: "",
  set: "",
  scheme: "",
  asPayload: false,
  freshTime: false,
};

type Fields = typeof DEFAULTS;

export type Form = ReturnType<typeof useFields<Fields>>;

const STORED_AS = "test-choices";

export function recallFields(): Fields {
  return { ...DEFAULTS, ...JSON.parse(localStorage.getItem(STORED_AS) ?? "{}") };
}

export function rememberFields(fields: Fields): void {
  localStorage.setItem(STORED_AS, JSON.stringify(fields));
}

/** What the two lists offer, and what is chosen. A route or an endpoint may have been removed. */
export function readHandler({ routes: all, endpoints }: Overview, fields: Fields) {
  const routes = all.filter(({ saved }) => saved);
  const targets = [...new Set(routes.map(({ settings }) => settings.target))];
  // A route that is added later does not take the place of a target that was typed.
  const wanted = fields.handler || (fields.target ? OTHER_TARGET : targets[0]);
  const route = routes.find(({ settings }) => settings.target === wanted);

  const signers = [
    ...(route?.has_own_secret ? [{ value: ROUTE_SECRET, label: "The route's own secret" }] : []),
    ...signerOptions(endpoints),
  ];
  const isOffered = signers.some(({ value }) => value === fields.signer);
  const signer = isOffered ? fields.signer : usualSigner(route, endpoints.filter(hasSecret));
  return { targets, route, signers, signer };
}

/** A saved secret is chosen for the user only if the route already signs with it. */
function usualSigner(route: Route | undefined, keepers: Endpoint[]): string {
  if (route?.has_own_secret) return ROUTE_SECRET;
  const covered = keepers.find(
    ({ id, sandbox }) => route && (route.settings.endpoints?.includes(id) ?? !sandbox),
  );
  return covered ? signerOf(covered) : TYPED_SECRET;
}

export function toChoices(overview: Overview, fields: Fields, secret: string): TestChoices {
  const { route, signer } = readHandler(overview, fields);
  const other = {
    ...DEFAULT_ROUTE,
    target: fields.target.trim(),
    allow_remote: fields.allowRemote,
    skip_verify: isHttps(fields.target) && fields.skipVerify,
    keep_path: fields.keepPath,
  };
  const { chaos, runs, seed } = fields;
  return {
    scenarios: lines(fields.scenarios),
    folder: fields.folder.trim() || "~",
    target: route ? { route: route.id } : { other },
    secret: toSecret(overview.endpoints, signer, secret),
    import: {
      form: fields.asPayload ? "payload" : null,
      scheme: fields.scheme || null,
      event_type: null,
    },
    set: lines(fields.set),
    ignore: lines(fields.ignore.replaceAll(",", "\n")),
    fresh_time: fields.freshTime,
    reset: fields.reset.trim() || null,
    state: (chaos && fields.state.trim()) || null,
    settle_ms: (chaos && typedMilliseconds(fields.settleSeconds, 1000)) || 0,
    mode: chaos ? { chaos: { runs: runs ? typedCount(runs) : null } } : "compare",
    seed: chaos && seed ? Number(seed) : null,
  };
}

export const isHttps = (target: string) => /^\s*https:/i.test(target);

export function lines(text: string): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}
