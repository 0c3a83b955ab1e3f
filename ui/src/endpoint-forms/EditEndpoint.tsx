import { call } from "../backend/tauri";
import type { Endpoint, EndpointEdit } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";
import { count, plural } from "../format/amount";
import { typedCount } from "../format/typed";
import { describeSecretChange, hasWholeRequests, isPulled, labelOf } from "../looks/providers";
import { BudgetField, hasBudget } from "./Budget";
import { OptionFields, optionValues, toOptionEdit } from "./OptionFields";
import { TokenWarning } from "./TokenWarning";
import { useConnectionTest } from "./useConnectionTest";

/** The field that the user came for. */
export type EditFocus = "name" | "url" | "token" | "secret" | "limit" | "budget";

export const UNCHANGED: EndpointEdit = {
  name: null,
  token: null,
  signing_secret: null,
  max_message_mb: null,
  event_type: null,
  webhook: null,
  auth_header: null,
};

interface Props {
  endpoint: Endpoint;
  focus: EditFocus;
  onClose: () => void;
}

function describeLimit(endpoint: Endpoint): string {
  if (!isPulled(endpoint)) return "A larger request is refused with 413.";
  return `A larger message stops the endpoint${endpoint.acknowledges ? ", and stays unacknowledged" : ""}.`;
}

export function EditEndpoint({ endpoint, focus, onClose }: Props) {
  const { id, name } = endpoint;
  const provider = PROVIDERS[endpoint.provider];
  const saved = optionValues(endpoint.options);
  const { fields, update, bind } = useFields({
    name,
    url: endpoint.url,
    token: "",
    secret: "",
    limit: String(endpoint.max_message_mb),
    budget: String(endpoint.poll_budget),
    ...saved,
  });
  const edit: EndpointEdit = {
    name: fields.name.trim(),
    token: fields.token.trim() || null,
    signing_secret: fields.secret.trim() || null,
    max_message_mb: typedCount(fields.limit),
    ...toOptionEdit(saved, fields),
    monthly_budget: hasBudget(endpoint) ? typedCount(fields.budget) : null,
  };
  const change = { id, url: fields.url.trim() === endpoint.url ? null : fields.url, edit };
  const test = useConnectionTest(provider, change, () => call("test_endpoint", change));
  const field = (which: EditFocus) => ({ ...bind(which), autoFocus: which === focus });

  async function save() {
    const { released, still_held } = await call("edit_endpoint", change);
    const rejudged = `${plural(released, "held event")} released, ${count(still_held)} still held.`;
    announce(`Saved ${edit.name}`, released + still_held > 0 ? rejudged : undefined);
  }

  return (
    <FormModal
      title={`Edit ${name}`}
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
      aside={test.button}
    >
      <TextField label="Name" required {...field("name")} />
      <TextField
        label={provider.url.saved_label ?? labelOf(provider.url)}
        required
        readOnly={endpoint.sandbox}
        hint={
          isPulled(endpoint)
            ? "Correct it if the endpoint has moved. Its events stay. If the host changes, enter the token again."
            : "Only the port is used."
        }
        {...field("url")}
      />
      {provider.token && (
        <TextField
          label={`New ${provider.token.noun}`}
          type="password"
          placeholder="Unchanged"
          {...field("token")}
        />
      )}
      <TokenWarning provider={endpoint.provider} token={fields.token} />
      <TextField
        label="New signing secret"
        type="password"
        placeholder={endpoint.has_signing_secret ? "Unchanged" : provider.secret_placeholder}
        hint={
          hasWholeRequests(provider)
            ? `This is the general secret, for vendors that have none of their own. ${describeSecretChange(provider)}`
            : describeSecretChange(provider)
        }
        {...field("secret")}
      />
      <OptionFields
        provider={provider}
        values={fields}
        onChange={update}
        list={() => call("list_endpoint_choices", { id })}
      />
      {hasBudget(endpoint) && <BudgetField provider={provider} required {...field("budget")} />}
      <TextField
        label="Size limit for one message, in MB"
        type="number"
        min={1}
        required
        hint={describeLimit(endpoint)}
        {...field("limit")}
      />
      {test.result}
    </FormModal>
  );
}
