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
import { OptionFields, optionTexts, type TextOption } from "./OptionFields";
import { PasteBox } from "./PasteBox";
import { labelOf, PROVIDER_CHOICES, PROVIDERS } from "./providers";
import { useConnectionTest } from "./useConnectionTest";

interface Props {
  /** The one that the form starts with. */
  provider?: ProviderKind;
  onClose: () => void;
}

export function AddEndpoint({ provider: kind = "hookbase", onClose }: Props) {
  const { show, showEvents } = useWorkspace();
  const { fields, update, bind } = useFields({
    kind,
    name: "",
    url: "",
    token: "",
    secret: "",
    target: "",
    backfill: false,
    ...optionTexts(),
  });
  const provider = PROVIDERS[fields.kind];
  const canBackfill = provider.options.includes("backfill");
  // What was typed for another provider stays in the form, and is not sent.
  const option = (name: TextOption) =>
    (provider.options.includes(name) && fields[name].trim()) || null;
  const credentials: Credentials = {
    provider: fields.kind,
    url: fields.url.trim(),
    token: fields.token,
    signing_secret: fields.secret.trim() || null,
    options: {
      event_type: option("event_type"),
      webhook: option("webhook"),
      auth_header: option("auth_header"),
      backfill: canBackfill && fields.backfill,
    },
  };
  const test = useConnectionTest(provider, credentials, () =>
    call("test_connection", { credentials }),
  );

  function fill({ provider: kind, url, token, signing_secret: secret }: Pasted) {
    update({
      ...(kind && { kind }),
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
        <SelectField label="Provider" options={PROVIDER_CHOICES} {...bind("kind")} />
        <TextField
          label={labelOf(provider.url)}
          required
          placeholder={provider.url.placeholder}
          {...bind("url")}
        />
      </div>
      <div className="field-row">
        <TextField
          label={labelOf(provider.token)}
          type="password"
          required
          placeholder={provider.token.placeholder}
          {...bind("token")}
        />
        <TextField
          label="Signing secret (optional)"
          type="password"
          placeholder={provider.secret.placeholder}
          {...bind("secret")}
        />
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
      {canBackfill && (
        <CheckField
          label="Backfill: also forward what is in the log already"
          {...bind("backfill")}
        />
      )}
      {provider.warning && <Callout tone="warning">{provider.warning}</Callout>}
      {test.result}
    </FormModal>
  );
}
