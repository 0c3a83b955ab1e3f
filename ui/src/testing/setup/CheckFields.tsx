import { useState } from "react";
import { CheckField, HintedCheckField, TextField } from "../../components/fields";
import { SchemeChoice } from "../../schemes/SchemeChoice";
import type { Form } from "./choices";

export function CheckFields({ fields, bind }: Form) {
  return (
    <>
      <TextField
        label="Reset command"
        placeholder="npm run db:reset"
        hint="It empties your handler's state before each run."
        {...bind("reset")}
      />
      <HintedCheckField
        label="Add chaos"
        hint="Creel also repeats and reorders the events, and sends some at once, as vendors do."
        {...bind("chaos")}
      />
      {fields.chaos && (
        <>
          <TextField
            label="State command"
            placeholder="sqlite3 app.db 'select * from customers'"
            hint="It prints the state, which must end the same in every order."
            {...bind("state")}
          />
          <div className="field-row">
            <TextField label="Runs" type="number" min={1} placeholder="30" {...bind("runs")} />
            <TextField
              label="Seed"
              type="number"
              min={0}
              max={Number.MAX_SAFE_INTEGER}
              placeholder="Random"
              {...bind("seed")}
            />
            <TextField
              label="Seconds to settle"
              title="How long to wait before the state command, for a handler that works after it has answered."
              type="number"
              min={0}
              step="any"
              placeholder="0"
              {...bind("settleSeconds")}
            />
          </div>
        </>
      )}
      <TextField
        label="Fields to ignore"
        placeholder="updated_at, data.request_id"
        hint="Those that vary in an answer or in the state."
        {...bind("ignore")}
      />
      <MoreFields fields={fields} bind={bind} />
    </>
  );
}

function MoreFields({ fields, bind }: Omit<Form, "update">) {
  // It starts open if it holds a choice, so that none acts unseen.
  const [startsOpen] = useState(
    Boolean(fields.set || fields.scheme || fields.asPayload || fields.freshTime),
  );
  return (
    <details open={startsOpen}>
      <summary>Stories and files</summary>
      <div className="stack">
        <TextField
          label="Values to set in stories"
          lines={2}
          placeholder="data.object.customer=cus_123"
          {...bind("set")}
        />
        <SchemeChoice automatic="That of each request" {...bind("scheme")} />
        <div className="field">
          <CheckField label="Send each file whole, as one payload" {...bind("asPayload")} />
          <CheckField label="Renew the time in a body that has one" {...bind("freshTime")} />
        </div>
      </div>
    </details>
  );
}
