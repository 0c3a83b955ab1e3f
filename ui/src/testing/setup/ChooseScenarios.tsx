import { useEffect, useState } from "react";
import { useFields } from "../../components/fields";
import { useWorkspace } from "../../state/workspace";
import { lastSource } from "../runs";
import { CheckFields } from "./CheckFields";
import { recallFields, rememberFields, toChoices } from "./choices";
import { HandlerFields } from "./HandlerFields";
import { RunForm } from "./RunForm";
import { ScenarioFields } from "./ScenarioFields";
import { typedIn } from "./signers";

export function ChooseScenarios({ onClose }: { onClose: () => void }) {
  const { overview } = useWorkspace();
  const form = useFields(recallFields());
  const last = lastSource.useValue();
  const [secret, setSecret] = useState(last && "chosen" in last ? typedIn(last.chosen.secret) : "");
  useEffect(() => rememberFields(form.fields), [form.fields]);

  const chosen = toChoices(overview, form.fields, secret);
  const hasTarget = "route" in chosen.target || chosen.target.other.target !== "";
  const isReady = chosen.scenarios.length > 0 && hasTarget;
  return (
    <RunForm
      title="Test a handler"
      wide
      source={{ chosen }}
      isReady={isReady}
      reminder={!isReady && "First name a scenario and a target."}
      onClose={onClose}
    >
      <div className="test-form">
        <div>
          <ScenarioFields {...form} />
          <HandlerFields {...form} secret={secret} onSecret={setSecret} />
        </div>
        <div>
          <CheckFields {...form} />
        </div>
      </div>
    </RunForm>
  );
}
