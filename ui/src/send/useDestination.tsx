import {
  DEFAULT_ROUTE,
  type Destination,
  type RouteDraft,
  type RouteId,
  type SignedUrl,
} from "../backend/types";
import { CheckField, SelectField, TextField, useFields } from "../components/fields";
import { usePreference } from "../components/usePreference";
import { isBareServer, shortTarget } from "../format/target";
import { PathFields } from "../routes/PathFields";
import { useWorkspace } from "../state/workspace";

const [ROUTES, OTHER] = ["routes", "other"];

interface Options {
  label: string;
  /** The words for "the routes that take it". Without them, that is no choice. */
  byRoutes?: string;
  /** The route whose target is chosen at first. */
  route?: RouteId | undefined;
  /** False if what is sent has no path or URL of its own. */
  hasPaths?: boolean;
}

/** The choice of where something goes: its `fields`, and what they say. */
export function useDestination({ label, byRoutes, route, hasPaths = true }: Options) {
  const { overview } = useWorkspace();
  const routes = overview.routes.filter(({ for_replays }) => !for_replays);
  const targets = [...new Set(routes.map(({ settings }) => settings.target))];
  const options = [
    ...(byRoutes && routes.length > 0 ? [{ value: ROUTES, label: byRoutes }] : []),
    ...targets.map((value) => ({ value, label: shortTarget(value) })),
    { value: OTHER, label: "Another target…" },
  ];
  const [typed, setTyped] = usePreference<string>("other-target", (stored) => stored ?? "");
  const { fields, update, bind } = useFields({
    choice: routes.find(({ id }) => id === route)?.settings.target ?? options[0]?.value ?? OTHER,
    secret: "",
    allowRemote: false,
    skipVerify: false,
    keepPath: null as boolean | null,
    signedUrl: null as SignedUrl | null,
  });
  // A route can be removed from the command line while it is chosen.
  const choice = options.some(({ value }) => value === fields.choice) ? fields.choice : OTHER;
  const isHttps = /^\s*https:/i.test(typed);
  // The box follows the target until the user sets it.
  const keepPath = hasPaths && (fields.keepPath ?? isBareServer(typed));

  const known = routes.find(({ settings }) => settings.target === choice);
  const draft: RouteDraft = {
    settings: known?.settings ?? {
      ...DEFAULT_ROUTE,
      target: typed.trim(),
      allow_remote: fields.allowRemote,
      skip_verify: isHttps && fields.skipVerify,
      keep_path: keepPath,
      signed_url: fields.signedUrl,
    },
    headers: [],
    secret: !known && fields.secret ? { own: fields.secret } : "endpoint",
  };
  const to: Destination = choice === ROUTES ? "routes" : { target: draft };

  const view = (
    <>
      {options.length > 1 && (
        <SelectField label={label} options={options} {...bind("choice")} value={choice} />
      )}
      {choice === OTHER && (
        <>
          <div className="field-row">
            <TextField
              label="Target"
              required
              placeholder="localhost:3000/webhooks"
              value={typed}
              onChange={setTyped}
            />
            <TextField
              label="Signing secret"
              type="password"
              placeholder={overview.endpoints.length > 0 ? "The endpoint's" : "Your handler's"}
              {...bind("secret")}
            />
          </div>
          {hasPaths && (
            <PathFields keepPath={keepPath} signedUrl={fields.signedUrl} onChange={update} />
          )}
          <div className="field">
            <CheckField label="Allow a target not on this computer" {...bind("allowRemote")} />
            {isHttps && <CheckField label="Accept any TLS certificate" {...bind("skipVerify")} />}
          </div>
        </>
      )}
    </>
  );
  return { fields: view, to, draft, isComplete: choice !== OTHER || typed.trim() !== "" };
}
