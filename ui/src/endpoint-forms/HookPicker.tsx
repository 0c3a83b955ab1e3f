import { useMutation } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import { type Hook, PROVIDERS, type ProviderKind } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { SelectField } from "../components/fields";

const EVENTS_NAMED = 3;

interface Props {
  provider: ProviderKind;
  /** A repository or an organisation, as the user gave it. */
  place: string;
  token: string;
  /** The chosen hook's URL. */
  value: string;
  onChange: (url: string) => void;
}

/** Lists only when asked, or the token would go to every half-typed address. */
export function HookPicker({ provider, place, token, value, onChange }: Props) {
  const list = useMutation({ mutationFn: () => call("list_hooks", { provider, place, token }) });
  const hooks = list.data ?? [];
  const chosen = hooks.find(({ url }) => url === value);

  function choose(found: Hook[]) {
    const obvious = found.length === 1 ? found[0] : found.find(({ url }) => url === place);
    onChange(obvious?.url ?? "");
  }

  return (
    <>
      <div className="hook-picker">
        <SelectField
          label="Hook"
          value={value}
          onChange={onChange}
          options={[
            { value: "", label: hooks.length > 0 ? "Choose one" : "List the hooks to choose one" },
            ...hooks.map((hook) => ({ value: hook.url, label: describe(hook) })),
          ]}
        />
        <Button
          busy={list.isPending}
          disabled={!place || !token}
          onClick={() => list.mutate(undefined, { onSuccess: choose })}
        >
          List hooks
        </Button>
      </div>
      {list.error && <ErrorCallout error={list.error} />}
      {list.data?.length === 0 && (
        <Callout tone="warning" title="It has no hooks.">
          Add a webhook in its settings at {PROVIDERS[provider].name}, then list them again.
        </Callout>
      )}
      {chosen?.active === false && (
        <Callout tone="warning" title="This hook is inactive, so it gets no new deliveries.">
          Turn it on in its settings at {PROVIDERS[provider].name}.
        </Callout>
      )}
    </>
  );
}

function describe({ url, target, events, active }: Hook): string {
  const more = events.length - EVENTS_NAMED;
  const named = events.slice(0, EVENTS_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
  return [
    target,
    events.includes("*") ? "all events" : named,
    `#${url.split("/").at(-1)}`,
    !active && "inactive",
  ]
    .filter(Boolean)
    .join(" · ");
}
