// The options whose values the provider can list: a source, and connected accounts. They are listed
// only when asked, or the token would go to every half-typed address.
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { Choice } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { CheckField, SelectField, TextField } from "../components/fields";

interface Props {
  /** `null` while there is no token to list them with. */
  list: (() => Promise<Choice[]>) | null;
  value: string;
  onChange: (value: string) => void;
}

const describe = ({ id, name }: Choice) => (name ? `${name} · ${id}` : id);

/** Splits the text of the accounts' field. */
export const accountsIn = (text: string) => text.split(/[\s,]+/).filter(Boolean);

export function SourceField({ list, ...field }: Props) {
  return (
    <Listed
      what="sources"
      list={list}
      field={<TextField label="Source" required placeholder="src_…" {...field} />}
    >
      {(choices) => (
        <SelectField
          label="Sources in this project"
          options={[
            { value: "", label: "Choose one" },
            ...choices.map((choice) => ({ value: choice.id, label: describe(choice) })),
          ]}
          {...field}
        />
      )}
    </Listed>
  );
}

export function AccountsField({ list, ...field }: Props) {
  const chosen = accountsIn(field.value);
  const toggle = (id: string, on: boolean) =>
    field.onChange((on ? [...chosen, id] : chosen.filter((other) => other !== id)).join(", "));
  return (
    <Listed
      what="accounts"
      list={list}
      field={<TextField label="Connected accounts (optional)" placeholder="acct_…" {...field} />}
    >
      {(choices) => (
        <fieldset className="field">
          <legend>Accounts of this platform</legend>
          {choices.map((choice) => (
            <CheckField
              key={choice.id}
              label={describe(choice)}
              value={chosen.includes(choice.id)}
              onChange={(on) => toggle(choice.id, on)}
            />
          ))}
        </fieldset>
      )}
    </Listed>
  );
}

interface ListedProps extends Pick<Props, "list"> {
  what: string;
  field: ReactNode;
  children: (choices: Choice[]) => ReactNode;
}

function Listed({ what, list, field, children }: ListedProps) {
  const { data, error, isPending, mutate } = useMutation({ mutationFn: async () => list?.() });
  return (
    <>
      <div className="hook-picker">
        {field}
        <Button busy={isPending} disabled={!list} onClick={() => mutate()}>
          List {what}
        </Button>
      </div>
      {error && <ErrorCallout error={error} />}
      {data?.length === 0 && <Callout tone="warning" title={`This key has no ${what}.`} />}
      {data && data.length > 0 && children(data)}
    </>
  );
}
