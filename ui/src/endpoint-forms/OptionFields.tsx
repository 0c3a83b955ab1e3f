import type { ProviderDescriptor, ProviderOptions } from "../backend/types";
import { TextField } from "../components/fields";

const TEXT_OPTIONS = [
  { name: "event_type", label: "Only this type", placeholder: "All types" },
  { name: "webhook", label: "Only this webhook", placeholder: "All webhooks" },
  { name: "auth_header", label: "Header for the key", placeholder: "Authorization: Bearer" },
] as const;

export type TextOption = (typeof TEXT_OPTIONS)[number]["name"];

/** The options as a form holds them, where none is empty text. */
export function optionTexts(options?: ProviderOptions): Record<TextOption, string> {
  return {
    event_type: options?.event_type ?? "",
    webhook: options?.webhook ?? "",
    auth_header: options?.auth_header ?? "",
  };
}

interface Props {
  provider: ProviderDescriptor;
  bind: (name: TextOption) => { value: string; onChange: (value: string) => void };
}

export function OptionFields({ provider, bind }: Props) {
  const its = TEXT_OPTIONS.filter(({ name }) => provider.options.includes(name));
  return (
    its.length > 0 && (
      <div className="field-row">
        {its.map(({ name, ...wording }) => (
          <TextField key={name} {...wording} {...bind(name)} />
        ))}
      </div>
    )
  );
}
