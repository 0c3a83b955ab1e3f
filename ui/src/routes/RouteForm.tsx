import { type ReactNode, useState } from "react";
import { call } from "../backend/tauri";
import {
  DEFAULT_ROUTE,
  type EndpointId,
  type Headers,
  type Route,
  type RouteDraft,
  type Stream,
} from "../backend/types";
import { CheckField, TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { isBareServer } from "../format/target";
import { isLocal } from "../schemes/reception";
import { QueryField } from "../search/QueryField";
import { openPast } from "../state/sendDialog";
import { useWorkspace } from "../state/workspace";
import { type RouteFields, toDraft, toFields } from "./draft";
import { PathFields } from "./PathFields";
import { StreamChoice } from "./StreamChoice";
import "./routes.css";

interface AddProps {
  /** Those that are ticked at first. */
  endpoints?: EndpointId[];
  stream?: Stream;
  onClose: () => void;
}

export function AddRoute({ endpoints, stream = "own", onClose }: AddProps) {
  const { endpoints: all, events } = useWorkspace().overview;
  const [withPast, setWithPast] = useState(false);
  // The default excludes the sandbox, so it would take nothing while the sandbox is the only
  // endpoint.
  const onlySandbox = all.length > 0 && all.every(({ sandbox }) => sandbox);
  const usual = onlySandbox ? all.map(({ id }) => id) : null;

  async function add(draft: RouteDraft) {
    const route = await call("add_route", { draft });
    if (withPast) openPast(route);
  }
  return (
    <RouteForm
      isNew
      title="Add a route"
      initial={toFields(
        { ...DEFAULT_ROUTE, endpoints: endpoints ?? usual, streams: [stream] },
        [],
        false,
      )}
      onSave={add}
      aside={
        events > 0 && (
          <CheckField
            label="Also send past events, after a count"
            value={withPast}
            onChange={setWithPast}
          />
        )
      }
      onClose={onClose}
    />
  );
}

interface EditProps {
  route: Route;
  headers: Headers;
  onClose: () => void;
}

export function EditRoute({ route, headers, onClose }: EditProps) {
  return (
    <RouteForm
      title="Edit route"
      initial={toFields(route.settings, headers, route.has_own_secret)}
      onSave={(draft) => call("edit_route", { id: route.id, draft })}
      onClose={onClose}
    />
  );
}

interface FormProps {
  isNew?: boolean;
  title: string;
  initial: RouteFields;
  onSave: (draft: RouteDraft) => Promise<unknown>;
  aside?: ReactNode;
  onClose: () => void;
}

function RouteForm({ isNew = false, title, initial, onSave, aside, onClose }: FormProps) {
  const { endpoints } = useWorkspace().overview;
  const { fields, update, bind } = useFields(initial);
  // In a new route the box follows the target and the endpoints, until the user sets it.
  const [suggestsPath, setSuggestsPath] = useState(isNew);
  const isFromLocal = endpoints
    .filter(isLocal)
    .some(({ id, sandbox }) => fields.endpoints?.includes(id) ?? !sandbox);
  const keepPath = suggestsPath ? isFromLocal && isBareServer(fields.target) : fields.keepPath;
  const whole = { type: "number", min: 1, required: true };
  const duration = { type: "number", min: 0, step: "any" };
  return (
    <FormModal
      title={title}
      submitLabel="Save route"
      aside={aside}
      onSubmit={async () => onSave(toDraft({ ...fields, keepPath }))}
      onClose={onClose}
    >
      <div className="field-row">
        <TextField
          label="Target"
          required
          placeholder="localhost:3000/webhooks"
          hint="A port, a host and path, or a URL."
          {...bind("target")}
        />
        <TextField
          label="Event types"
          placeholder="All"
          hint="Such as order.*, invoice.paid"
          {...bind("eventTypes")}
        />
      </div>
      <QueryField
        label="Only events that match"
        hint="A search, such as body.currency=EUR"
        {...bind("query")}
      />
      <EndpointChoice {...bind("endpoints")} />
      <StreamChoice {...bind("streams")} />
      <PathFields
        keepPath={keepPath}
        signedUrl={fields.signedUrl}
        onChange={(change) => {
          if ("keepPath" in change) setSuggestsPath(false);
          update(change);
        }}
      />
      <div className="field-row">
        <TextField
          label="Timeout"
          placeholder="None"
          hint="In seconds. Leave it empty for no limit."
          {...duration}
          {...bind("timeoutSeconds")}
        />
        <TextField
          label="Attempts"
          hint="After that, the event is a dead letter."
          {...whole}
          {...bind("maxAttempts")}
        />
        <TextField
          label="At a time"
          hint="With more than 1, the order is not kept."
          {...whole}
          {...bind("concurrency")}
        />
        <TextField
          label="Skip older than"
          placeholder="Never"
          hint="In minutes. They stay stored."
          {...duration}
          {...bind("maxAgeMinutes")}
        />
      </div>
      <TextField label="Extra headers" lines={2} placeholder="Name: value" {...bind("headers")} />
      <div className="field">
        <CheckField label="Allow a target that is not on this computer" {...bind("allowRemote")} />
        <CheckField label="Accept any TLS certificate from the handler" {...bind("skipVerify")} />
        <CheckField
          label="Sign with a secret of its own, not the endpoint's"
          {...bind("ownSecret")}
        />
      </div>
      {fields.ownSecret && (
        <TextField
          label="The route's secret"
          type="password"
          required={!initial.ownSecret}
          placeholder={initial.ownSecret ? "Unchanged" : "whsec_…"}
          {...bind("secret")}
        />
      )}
    </FormModal>
  );
}

interface ChoiceProps {
  value: EndpointId[] | null;
  onChange: (value: EndpointId[] | null) => void;
}

function EndpointChoice({ value, onChange }: ChoiceProps) {
  const { endpoints } = useWorkspace().overview;
  // Ticking one while "every" is ticked means that one alone.
  const chosen = value ?? [];
  return (
    <fieldset className="field">
      <legend>From</legend>
      <div className="endpoint-choice">
        <CheckField
          label="Every endpoint but the sandbox"
          value={value === null}
          onChange={(every) => onChange(every ? null : [])}
        />
        {endpoints.map(({ id, name }) => (
          <CheckField
            key={id}
            label={name}
            value={chosen.includes(id)}
            onChange={(on) =>
              onChange(on ? [...chosen, id] : chosen.filter((other) => other !== id))
            }
          />
        ))}
      </div>
    </fieldset>
  );
}
