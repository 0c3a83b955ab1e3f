import { useRef, useState } from "react";
import { asCreelError } from "../backend/errors";
import { call } from "../backend/tauri";
import type { ProjectPlan } from "../backend/types";
import { Callout } from "../components/Callout";
import { CheckField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";
import { plural } from "../format/amount";
import { listed } from "../format/list";
import { ConsentCallout } from "./ConsentCallout";
import { Steps } from "./Steps";
import { type Values, VariableFields } from "./VariableFields";

interface Props {
  /** The plan with no variable given. */
  first: ProjectPlan;
  onClose: () => void;
}

/** Shows what a project file would do, and asks for consent and for the secrets that it needs. */
export function ReviewProject({ first, onClose }: Props) {
  const { path } = first;
  const [plan, setPlan] = useState(first);
  const [asked, setAsked] = useState(first.missing);
  const [values, setValues] = useState<Values>({});
  const trust = useAgreement(plan);
  const overwrite = useAgreement(plan);
  const latest = useRef(0);

  async function planAgain(variables: Values) {
    const turn = ++latest.current;
    const next = await call("plan_project", { path, variables });
    if (turn !== latest.current) return;
    setPlan(next);
    // A field stays once it has a value, so that the user can still correct it.
    const names = new Set(next.missing.map(({ name }) => name));
    setAsked((old) => [
      ...old.filter(({ name }) => !names.has(name) && next.variables.includes(name)),
      ...next.missing,
    ]);
  }

  async function apply() {
    try {
      await call("apply_project", { path, variables: values, shown: plan.fingerprint });
    } catch (thrown) {
      if (asCreelError(thrown).code === "conflict") await planAgain(values);
      throw thrown;
    }
    announce(changes > 0 ? `Applied ${plural(changes, "change")}` : "Opened the project", path);
  }

  const changes = plan.steps.filter(({ action }) => action !== "keep").length;
  const overwritten = plan.steps.filter(({ overwrites }) => overwrites);
  const isAgreed = (!plan.consent || trust.value) && (overwritten.length === 0 || overwrite.value);
  return (
    <FormModal
      title="Open the project"
      submitLabel={changes > 0 ? `Apply ${plural(changes, "change")}` : "Open"}
      blocked={!isAgreed}
      aside={!isAgreed && <span className="hint">First tick what you agree to.</span>}
      onSubmit={apply}
      onClose={onClose}
    >
      <code className="dim">{path}</code>
      <Steps steps={plan.steps} />
      <p className="hint">
        Nothing is removed.
        {plan.tests > 0 &&
          ` The file also has ${plural(plan.tests, "test")}, which you can run on the Tests screen.`}
      </p>
      {plan.consent && <ConsentCallout consent={plan.consent} {...trust} />}
      {overwritten.length > 0 && (
        <Callout tone="warning" title="The file would change what it did not create">
          <p>That is {listed(overwritten.map(({ part, name }) => `the ${part} ${name}`))}.</p>
          <CheckField label="Change that to match the file" {...overwrite} />
        </Callout>
      )}
      {plan.warnings.map((warning) => (
        <p key={warning} className="hint warning">
          {warning}
        </p>
      ))}
      <VariableFields
        names={plan.variables}
        asked={asked}
        values={values}
        onChange={setValues}
        onPasted={planAgain}
      />
    </FormModal>
  );
}

/** A tick that counts only for the plan that was on screen when it was made. */
function useAgreement({ fingerprint }: ProjectPlan) {
  const [agreedTo, setAgreedTo] = useState<string | null>(null);
  return {
    value: agreedTo === fingerprint,
    onChange: (isTicked: boolean) => setAgreedTo(isTicked ? fingerprint : null),
  };
}
