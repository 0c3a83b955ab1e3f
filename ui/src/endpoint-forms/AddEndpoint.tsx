import { useRef, useState } from "react";
import { call } from "../backend/tauri";
import {
  ACKNOWLEDGEMENT_WARNING,
  type Credentials,
  DEFAULT_ROUTE,
  type FoundSecret,
  MAILBOX_LIMITS,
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
import { describeSecret, hasWholeRequests, labelOf, PROVIDER_CHOICES } from "../looks/providers";
import { FoundSecrets } from "../schemes/FoundSecrets";
import { SecretFields } from "../schemes/SecretFields";
import { type SecretRow, toChanges, withFound } from "../schemes/secretRows";
import { openTunnel } from "../state/tunnelDialog";
import { useWorkspace } from "../state/workspace";
import { BudgetField, hasBudget } from "./Budget";
import { HookPicker } from "./HookPicker";
import { OptionFields, optionValues, toOptions } from "./OptionFields";
import { PasteBox } from "./PasteBox";
import { TokenWarning } from "./TokenWarning";
import { useConnectionTest } from "./useConnectionTest";

const START_LABELS: Record<Source, string> = {
  queue: "Start polling",
  feed: "Start polling",
  log: "Start reading",
  push: "Start listening",
  mailbox: "Start polling",
};

interface Props {
  /** The one that the form starts with. */
  provider?: ProviderKind | undefined;
  onClose: () => void;
}

/** A paste may add a missing part. One that contradicts an earlier one replaces all of it. */
function isOfAnotherEndpoint(found: Pasted, earlier: Pasted[]): boolean {
  const parts = ["provider", "url", "token", "app_id"] as const;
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
    ...optionValues(),
  });
  const pasted = useRef<Pasted[]>([]);
  const [offered, setOffered] = useState<FoundSecret[]>([]);
  const [rows, setRows] = useState<SecretRow[]>([]);
  const provider = PROVIDERS[fields.kind];
  const isLocal = provider.source === "push";
  const takesVendors = hasWholeRequests(provider);
  const mailboxWarning = provider.mailbox?.warning_before_making;
  const makesMailbox = Boolean(mailboxWarning) && !fields.token.trim();

  const budgeted = hasBudget({ provider: fields.kind });
  const url = fields.url.trim();
  const credentials: Credentials = {
    provider: fields.kind,
    url: (provider.has_hooks && fields.hook) || url,
    token: provider.token ? fields.token : "",
    signing_secret: fields.secret.trim() || null,
    options: {
      ...toOptions(provider, fields),
      backfill: provider.history !== null && !makesMailbox && fields.backfill,
      monthly_budget: budgeted && fields.budget ? typedCount(fields.budget) : null,
    },
  };
  const test = useConnectionTest(provider, credentials, () =>
    call("test_connection", { credentials }),
  );

  function fill(found: Pasted) {
    if (isOfAnotherEndpoint(found, pasted.current)) {
      pasted.current = [];
      update({ url: "", token: "", secret: "", app_id: "" });
    }
    pasted.current.push(found);
    const { provider: kind, url, token, signing_secret: secret, app_id } = found;
    update({
      ...(kind && { kind }),
      ...((url || token) && { hook: "" }),
      ...(url && { url }),
      ...(token && { token }),
      ...(secret && { secret }),
      ...(app_id && { app_id }),
    });
  }

  function switchProvider(kind: ProviderKind) {
    // Another provider's key must not become part of a URL that is given to vendors.
    update({ kind, hook: "", ...(PROVIDERS[kind].mailbox?.is_url_secret && { token: "" }) });
  }

  function switchToTunnel(secrets: FoundSecret[] = []) {
    onClose();
    openTunnel(secrets);
  }

  function takeSecrets(chosen: FoundSecret[]) {
    setOffered([]);
    if (takesVendors) setRows(withFound(rows, chosen));
    else if (chosen.length > 0) switchToTunnel(chosen);
  }

  async function add() {
    const [name, target] = [fields.name.trim(), fields.target.trim()];
    const route: RouteDraft = {
      settings: { ...DEFAULT_ROUTE, target, keep_path: isLocal && isBareServer(target) },
      headers: [],
      secret: "endpoint",
    };
    if (takesVendors) {
      const settings = { reception: null, secrets: toChanges(rows) };
      await call(makesMailbox ? "add_new_mailbox" : "add_local_endpoint", {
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
    else if (takesVendors) show("endpoints");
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
      submitLabel={makesMailbox ? "Get a public URL" : START_LABELS[provider.source]}
      blocked={takesVendors && offered.length > 0}
      onSubmit={add}
      onClose={onClose}
      aside={!makesMailbox && test.button}
    >
      <PasteBox provider={fields.kind} onFound={fill} onOffer={setOffered} />
      <FoundSecrets
        found={offered}
        useLabel={takesVendors ? undefined : "Use them with a tunnel"}
        onAnswer={takeSecrets}
      />
      <div className="field-row">
        <SelectField
          label="Provider"
          options={PROVIDER_CHOICES}
          value={fields.kind}
          onChange={switchProvider}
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
      {mailboxWarning && <Callout tone="warning">{mailboxWarning}</Callout>}
      {provider.token ? (
        <TextField
          label={labelOf(provider.token) + (mailboxWarning ? " (optional)" : "")}
          type="password"
          required={!mailboxWarning}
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
      <OptionFields
        // A list belongs to the token that it was read with.
        key={`${fields.kind} ${url} ${fields.token}`}
        provider={provider}
        values={fields}
        onChange={update}
        list={fields.token ? () => call("list_choices", { credentials }) : null}
      />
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
      {takesVendors && <SecretFields value={rows} onChange={setRows} />}
      <div className="field-row">
        <TextField label="Name" required placeholder="orders-dev" {...bind("name")} />
        <TextField
          label="Forward to (optional)"
          placeholder="localhost:3000/webhooks"
          {...bind("target")}
        />
      </div>
      {provider.history && !makesMailbox && (
        <CheckField label={`Backfill: also forward ${provider.history}`} {...bind("backfill")} />
      )}
      {provider.not_pulled && <p className="hint">{provider.not_pulled}</p>}
      {provider.mailbox && <p className="hint">{MAILBOX_LIMITS}</p>}
      {provider.source === "queue" && <Callout tone="warning">{ACKNOWLEDGEMENT_WARNING}</Callout>}
      {test.result}
    </FormModal>
  );
}
