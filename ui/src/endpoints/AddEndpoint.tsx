import { useRef } from "react";
import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import {
  type Credentials,
  DEFAULT_ROUTE,
  type Pasted,
  type ProviderKind,
  type RouteDraft,
} from "../backend/types";
import { Callout } from "../components/Callout";
import { CheckField, SelectField, TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { typedCount } from "../format/typed";
import { BudgetField, isRationed } from "./Budget";
import { HookPicker } from "./HookPicker";
import { OptionFields, optionTexts, type TextOption } from "./OptionFields";
import { PasteBox } from "./PasteBox";
import { labelOf, PROVIDER_CHOICES, PROVIDERS } from "./providers";
import { TokenWarning } from "./TokenWarning";
import { useConnectionTest } from "./useConnectionTest";

interface Props {
  /** The one that the form starts with. */
  provider?: ProviderKind;
  onClose: () => void;
}

/** A paste may add a missing part. One that contradicts an earlier one replaces all of it. */
function isOfAnotherEndpoint(found: Pasted, earlier: Pasted[]): boolean {
  const parts = ["provider", "url", "token"] as const;
  return earlier.some((old) => parts.some((it) => found[it] && old[it] && found[it] !== old[it]));
}

export function AddEndpoint({ provider: kind = "hookbase", onClose }: Props) {
  const { show, showEvents } = useWorkspace();
  const { fields, update, bind } = useFields({
    kind,
    name: "",
    url: "",
    hook: "",
    token: "",
    budget: "",
    secret: "",
    target: "",
    backfill: false,
    ...optionTexts(),
  });
  const pasted = useRef<Pasted[]>([]);
  const provider = PROVIDERS[fields.kind];
  const picksHook = fields.kind === "github";
  const rationed = isRationed({ provider: fields.kind });
  const url = fields.url.trim();
  // What was typed for another provider stays in the form, and is not sent.
  const option = (name: TextOption) =>
    (provider.options.includes(name) && fields[name].trim()) || null;
  const credentials: Credentials = {
    provider: fields.kind,
    url: (picksHook && fields.hook) || url,
    token: provider.token ? fields.token : "",
    signing_secret: fields.secret.trim() || null,
    options: {
      event_type: option("event_type"),
      webhook: option("webhook"),
      auth_header: option("auth_header"),
      backfill: provider.options.includes("backfill") && fields.backfill,
      monthly_budget: rationed && fields.budget ? typedCount(fields.budget) : null,
    },
  };
  const test = useConnectionTest(provider, credentials, () =>
    call("test_connection", { credentials }),
  );

  function fill(found: Pasted) {
    if (isOfAnotherEndpoint(found, pasted.current)) {
      pasted.current = [];
      update({ url: "", token: "", secret: "" });
    }
    pasted.current.push(found);
    const { provider: kind, url, token, signing_secret: secret } = found;
    update({
      ...(kind && { kind }),
      ...((url || token) && { hook: "" }),
      ...(url && { url }),
      ...(token && { token }),
      ...(secret && { secret }),
    });
  }

  async function add() {
    const [name, target] = [fields.name.trim(), fields.target.trim()];
    if (target) {
      const route: RouteDraft = {
        settings: { ...DEFAULT_ROUTE, target },
        headers: [],
        secret: "endpoint",
      };
      await call("add_endpoint_with_route", { name, credentials, route });
    } else {
      await call("add_endpoint", { name, credentials });
    }
    if (provider.screen === "events") showEvents("");
    else show(provider.screen);
  }

  // A hook is chosen from the list that one place gave to one token.
  const source = (name: "url" | "token") => ({
    value: fields[name],
    onChange: (value: string) => update({ [name]: value, hook: "" }),
  });

  return (
    <FormModal
      title="Connect an endpoint"
      submitLabel={provider.startLabel}
      onSubmit={add}
      onClose={onClose}
      aside={test.button}
    >
      <PasteBox provider={fields.kind} onFound={fill} />
      <div className="field-row">
        <SelectField
          label="Provider"
          options={PROVIDER_CHOICES}
          value={fields.kind}
          onChange={(kind) => update({ kind, hook: "" })}
        />
        <TextField
          label={labelOf(provider.url) + (provider.url.whenEmpty === "usual" ? " (optional)" : "")}
          required={!provider.url.whenEmpty}
          placeholder={provider.url.placeholder}
          {...source("url")}
        />
      </div>
      {provider.token ? (
        <TextField
          label={labelOf(provider.token)}
          type="password"
          required
          placeholder={provider.token.placeholder}
          hint={provider.guide}
          {...source("token")}
        />
      ) : (
        <p className="hint">{provider.guide}</p>
      )}
      <TokenWarning provider={fields.kind} token={credentials.token} />
      {picksHook && (
        <HookPicker
          key={`${url} ${fields.token}`}
          place={url}
          token={fields.token}
          {...bind("hook")}
        />
      )}
      <div className="field-row">
        <TextField
          label="Signing secret (optional)"
          type="password"
          placeholder={provider.secret.placeholder}
          hint={provider.secret.hint}
          {...bind("secret")}
        />
        {rationed && <BudgetField {...bind("budget")} />}
      </div>
      <div className="field-row">
        <TextField label="Name" required placeholder="orders-dev" {...bind("name")} />
        <TextField
          label="Forward to (optional)"
          placeholder="localhost:3000/webhooks"
          {...bind("target")}
        />
      </div>
      <OptionFields provider={provider} bind={bind} />
      {provider.history && (
        <CheckField label={`Backfill: also forward ${provider.history}`} {...bind("backfill")} />
      )}
      {provider.notPulled && <p className="hint">{provider.notPulled}</p>}
      {provider.warning && <Callout tone="warning">{provider.warning}</Callout>}
      {test.result}
    </FormModal>
  );
}
