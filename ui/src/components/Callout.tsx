import type { ReactNode } from "react";
import type { CreelError } from "../backend/types";
import type { Tone } from "./Status";
import "./feedback.css";

interface Props {
  tone: Tone;
  title?: string;
  children?: ReactNode;
  /** The button for the next step. */
  action?: ReactNode;
}

export function Callout({ tone, title, children, action }: Props) {
  return (
    <div className={`callout ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <div className="callout-text">
        {title && <strong>{title}</strong>}
        <div>{children}</div>
      </div>
      {action && <div className="cluster">{action}</div>}
    </div>
  );
}

interface ErrorProps {
  error: CreelError;
  tone?: Tone;
  action?: ReactNode;
}

export function ErrorCallout({ error, tone = "bad", action }: ErrorProps) {
  return (
    <Callout tone={tone} title={error.message} action={action}>
      {error.next_step}
    </Callout>
  );
}
