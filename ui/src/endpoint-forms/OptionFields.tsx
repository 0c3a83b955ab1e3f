// The options that only some providers have, apart from the budget.
import type { Choice, EndpointEdit, ProviderDescriptor, ProviderOptions } from "../backend/types";
import { HintedCheckField, TextField } from "../components/fields";
import { AccountsField, accountsIn, SourceField } from "./ChoiceFields";

const TEXT_OPTIONS = [
  { name: "event_type", label: "Only this type", placeholder: "All types" },
  { name: "webhook", label: "Only this webhook", placeholder: "All webhooks" },
  { name: "auth_header", label: "Header for the key", placeholder: "Authorization: Bearer" },
  { name: "app_id", label: "App id", placeholder: "123456", required: true },
] as const;

type TextOption = (typeof TEXT_OPTIONS)[number]["name"] | "source";

/** The options as a form holds them, where none is empty text. */
export type OptionValues = Record<TextOption | "accounts", string> & { thin_events: boolean };

export function optionValues(options?: ProviderOptions): OptionValues {
  return {
    event_type: options?.event_type ?? "",
    webhook: options?.webhook ?? "",
    auth_header: options?.auth_header ?? "",
    app_id: options?.app_id ?? "",
    source: options?.source ?? "",
    accounts: options?.accounts?.join(", ") ?? "",
    thin_events: options?.thin_events ?? false,
  };
}

/** What was typed for another provider stays in the form, and is not sent. */
export function toOptions({ options }: ProviderDescriptor, values: OptionValues) {
  const text = (name: TextOption) => (options.includes(name) && values[name].trim()) || null;
  return {
    event_type: text("event_type"),
    webhook: text("webhook"),
    auth_header: text("auth_header"),
    app_id: text("app_id"),
    source: text("source"),
    accounts: options.includes("accounts") ? accountsIn(values.accounts) : [],
    thin_events: options.includes("thin_events") && values.thin_events,
  } satisfies Partial<ProviderOptions>;
}

/** Only what the user has changed, so that an edit in another process is not undone. */
export function toOptionEdit(saved: OptionValues, values: OptionValues) {
  const text = (name: TextOption) =>
    values[name].trim() === saved[name] ? null : values[name].trim();
  return {
    event_type: text("event_type"),
    webhook: text("webhook"),
    auth_header: text("auth_header"),
    app_id: text("app_id"),
    source: text("source"),
    accounts: values.accounts === saved.accounts ? null : accountsIn(values.accounts),
    thin_events: values.thin_events === saved.thin_events ? null : values.thin_events,
  } satisfies Partial<EndpointEdit>;
}

interface Props {
  provider: ProviderDescriptor;
  values: OptionValues;
  onChange: (changes: Partial<OptionValues>) => void;
  /** Lists the sources or the accounts. `null` while there is no token to do that with. */
  list: (() => Promise<Choice[]>) | null;
}

export function OptionFields({ provider: { options }, values, onChange, list }: Props) {
  const texts = TEXT_OPTIONS.filter(({ name }) => options.includes(name));
  const bind = <Name extends keyof OptionValues>(name: Name) => ({
    value: values[name],
    onChange: (value: OptionValues[Name]) => onChange({ [name]: value }),
  });
  return (
    <>
      {texts.length > 0 && (
        <div className="field-row">
          {texts.map(({ name, ...wording }) => (
            <TextField key={name} {...wording} {...bind(name)} />
          ))}
        </div>
      )}
      {options.includes("source") && <SourceField list={list} {...bind("source")} />}
      {options.includes("accounts") && <AccountsField list={list} {...bind("accounts")} />}
      {options.includes("thin_events") && (
        <HintedCheckField
          label="Also pull thin events"
          hint="Thin events, and each connected account, cost one more read in every poll. A route gets them only if you choose them in that route."
          {...bind("thin_events")}
        />
      )}
    </>
  );
}
