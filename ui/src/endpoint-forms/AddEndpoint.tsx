import { useRef, useState } from "react";
import { call } from "../backend/tauri";
import {
  ACKNOWLEDGEMENT_WARNING,
  type Credentials,
  DEFAULT_ROUTE,
  type FoundSecret,
  type Pasted,
  PROVIDERS,
  type ProviderKind,
  type RouteDraft,
  type Source,
} from "../backend/types";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { CheckField, SelectField, TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { isBareServer } from "../format/target";
import { typedCount } from "../format/typed";
import { describeSecret, labelOf, PROVIDER_CHOICES } from "../looks/providers";
import { FoundSecrets } from "../schemes/FoundSecrets";
import { SecretFields } from "../schemes/SecretFields";
import { type SecretRow, toChanges, withFound } from "../schemes/secretRows";
import { openTunnel } from "../state/tunnelDialog";
import { useWorkspace } from "../state/workspace";
import { BudgetField, hasBudget } from "./Budget";
import { HookPicker } from "./HookPicker";
import { OptionFields, optionTexts, type TextOption } from "./OptionFields";
import { PasteBox } from "./PasteBox";
import { TokenWarning } from "./TokenWarning";
import { useConnectionTest } from "./useConnectionTest";

const START_LABELS: Record<Source, string> = {
  queue: "Start polling",
  feed: "Start polling",
  log: "Start reading",
  push: "Start listening",
};

interface Props {
  /** The one that the form starts with. */
  provider?: ProviderKind | undefined;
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
  const [offered, setOffered] = useState<FoundSecret[]>([]);
  const [rows, setRows] = useState<SecretRow[]>([]);
  const provider = PROVIDERS[fields.kind];
  const isLocal = provider.source === "push";

  const budgeted = hasBudget({ provider: fields.kind });
  const url = fields.url.trim();
  // What was typed for another provider stays in the form, and is not sent.
  const option = (name: TextOption) =>
    (provider.options.includes(name) && fields[name].trim()) || null;
  const credentials: Credentials = {
    provider: fields.kind,
    url: (provider.has_hooks && fields.hook) || url,
    token: provider.token ? fields.token : "",
    signing_secret: fields.secret.trim() || null,
    options: {
      event_type: option("event_type"),
      webhook: option("webhook"),
      auth_header: option("auth_header"),
      backfill: provider.history !== null && fields.backfill,
      monthly_budget: budgeted && fields.budget ? typedCount(fields.budget) : null,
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

  function switchToTunnel(secrets: FoundSecret[] = []) {
    onClose();
    openTunnel(secrets);
  }

  function takeSecrets(chosen: FoundSecret[]) {
    setOffered([]);
    if (isLocal) setRows(withFound(rows, chosen));
    else if (chosen.length > 0) switchToTunnel(chosen);
  }

  async function add() {
    const [name, target] = [fields.name.trim(), fields.target.trim()];
    const route: RouteDraft = {
      settings: { ...DEFAULT_ROUTE, target, keep_path: isLocal && isBareServer(target) },
      headers: [],
      secret: "endpoint",
    };
    if (isLocal) {
      const settings = { reception: null, secrets: toChanges(rows) };
      await call("add_local_endpoint", {
        name,
        credentials,
        settings,
        route: target ? route : null,
      });
    } else if (target) {
      await call("add_endpoint_with_route", { name, credentials, route });
    } else {
      await call("add_endpoint", { name, credentials });
    }
    if (provider.source === "log") show("deliveries");
    else if (isLocal) show("endpoints");
    else showEvents("");
  }

  // A hook is chosen from the list that one place gave to one token.
  const source = (name: "url" | "token") => ({
    value: fields[name],
    onChange: (value: string) => update({ [name]: value, hook: "" }),
  });

  return (
    <FormModal
      title="Connect an endpoint"
      submitLabel={START_LABELS[provider.source]}
      blocked={isLocal && offered.length > 0}
      onSubmit={add}
      onClose={onClose}
      aside={test.button}
    >
      <PasteBox provider={fields.kind} onFound={fill} onOffer={setOffered} />
      <FoundSecrets
        found={offered}
        useLabel={isLocal ? undefined : "Use them with a tunnel"}
        onAnswer={takeSecrets}
      />
      <div className="field-row">
        <SelectField
          label="Provider"
          options={PROVIDER_CHOICES}
          value={fields.kind}
          onChange={(kind) => update({ kind, hook: "" })}
        />
        <TextField
          label={
            labelOf(provider.url) + (provider.url.when_empty === "default" ? " (optional)" : "")
          }
          required={provider.url.when_empty === "refused"}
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
          hint={provider.guide ?? undefined}
          {...source("token")}
        />
      ) : (
        <p className="hint">
          {provider.guide} To give each vendor your handler's own answer,{" "}
          <Button kind="link" onClick={switchToTunnel}>
            receive through a tunnel
          </Button>
          .
        </p>
      )}
      <TokenWarning provider={fields.kind} token={credentials.token} />
      {provider.has_hooks && (
        <HookPicker
          key={`${url} ${fields.token}`}
          provider={fields.kind}
          place={url}
          token={fields.token}
          {...bind("hook")}
        />
      )}
      <div className="field-row">
        <TextField
          label="Signing secret (optional)"
          type="password"
          placeholder={provider.secret_placeholder}
          hint={describeSecret(provider)}
          {...bind("secret")}
        />
        {budgeted && <BudgetField provider={provider} {...bind("budget")} />}
      </div>
      {isLocal && <SecretFields value={rows} onChange={setRows} />}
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
      {provider.not_pulled && <p className="hint">{provider.not_pulled}</p>}
      {provider.source === "queue" && <Callout tone="warning">{ACKNOWLEDGEMENT_WARNING}</Callout>}
      {test.result}
    </FormModal>
  );
}
