import { useRef, useState } from "react";
import { changeNotifications } from "../actions/notifications";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { FormModal } from "../components/Modal";
import { QueryField } from "../search/QueryField";
import { useWorkspace } from "../state/workspace";
import { Row } from "./parts";

/** The notification rules. A new event must match one of them. */
export function Rules({ rules }: { rules: string[] }) {
  const { rule_problems } = useWorkspace().overview;
  // The empty one is a new rule.
  const [editing, edit] = useState<string | null>(null);
  const addButton = useRef<HTMLButtonElement>(null);

  async function remove(rule: string) {
    await changeNotifications((now) => ({ rules: now.rules.filter((other) => other !== rule) }));
    addButton.current?.focus();
  }

  const list = rules.length > 0 && (
    <ul className="setting-list">
      {rules.map((rule, index) => (
        // By its place, so that an edit leaves the focus where it was.
        <li key={index}>
          <code className="grow clip" title={rule}>
            {rule}
          </code>
          <Button
            kind="link"
            command="editRule"
            subject={rule}
            aria-label={`Edit ${rule}`}
            onClick={() => edit(rule)}
          >
            Edit
          </Button>
          <Button
            kind="link"
            command="removeRule"
            subject={rule}
            aria-label={`Remove ${rule}`}
            onClick={() => remove(rule)}
          >
            Remove
          </Button>
        </li>
      ))}
    </ul>
  );
  return (
    <>
      <Row
        label="Rules"
        hint={
          list
            ? "Only an event that matches one of these notifies you."
            : "With no rules, every new event notifies you."
        }
        control={
          <Button ref={addButton} command="addRule" onClick={() => edit("")}>
            Add rule…
          </Button>
        }
      >
        {list}
        {rule_problems.map(([rule, { message, next_step }]) => (
          <Callout key={rule} tone="warning" title={message}>
            <code>{rule}</code> {next_step}
          </Callout>
        ))}
      </Row>
      {editing !== null && <RuleForm rule={editing} onClose={() => edit(null)} />}
    </>
  );
}

function RuleForm({ rule, onClose }: { rule: string; onClose: () => void }) {
  const [typed, setTyped] = useState(rule);
  const query = typed.trim();
  const save = () =>
    changeNotifications(({ rules }) => {
      const edited = rules.map((other) => (other === rule ? query : other));
      return { rules: [...new Set([...edited, query])] };
    });
  return (
    <FormModal
      title={rule ? "Edit the rule" : "Add a rule"}
      submitLabel="Save rule"
      blocked={query === ""}
      onSubmit={save}
      onClose={onClose}
    >
      <QueryField
        label="Tell me of events that match"
        placeholder="type:invoice.* body.total>100"
        hint="A query, as in the search box."
        value={typed}
        onChange={setTyped}
      />
    </FormModal>
  );
}
