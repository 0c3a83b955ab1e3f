import type { Consent } from "../backend/types";
import { Callout } from "../components/Callout";
import { CheckField } from "../components/fields";
import "./project.css";

interface Props {
  consent: Consent;
  value: boolean;
  onChange: (isAgreed: boolean) => void;
}

/** What a project file may do only after the user has agreed. */
export function ConsentCallout({ consent, ...agreement }: Props) {
  return (
    <Callout tone="warning" title="This file asks Creel to do this">
      <ul className="project-terms">
        {consent.sentences.map((sentence, index) => (
          <li key={index}>{sentence}</li>
        ))}
      </ul>
      <CheckField label="I trust this file to do that" {...agreement} />
    </Callout>
  );
}
