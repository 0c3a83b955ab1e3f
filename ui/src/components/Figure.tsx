import type { ReactNode } from "react";
import { count } from "../format/amount";
import type { Tone } from "./Status";
import "./layout.css";

interface Props {
  label: string;
  /** `null` is unknown, which must never be shown as 0. */
  value: ReactNode;
  /** Goes before a value that is not exact, such as "at least". */
  qualifier?: string | undefined;
  note: string;
  tone?: Tone | undefined;
}

/** One entry of a card's `<dl className="figures">`. */
export function Figure({ label, value, qualifier, note, tone }: Props) {
  return (
    <div>
      <dt className="hint">{label}</dt>
      <dd className={`figure-value ${value === null ? "dim" : (tone ?? "")}`}>
        {qualifier && <small>{qualifier} </small>}
        {value ?? <small>Unknown</small>}
      </dd>
      <dd className="hint">{note}</dd>
    </div>
  );
}

interface TroubleProps extends Omit<Props, "value"> {
  amount: number;
  onShow: () => void;
}

/** A count that should be 0. Otherwise it is coloured, and links to what it counts. */
export function TroubleFigure({ amount, onShow, ...figure }: TroubleProps) {
  if (amount === 0) return <Figure {...figure} tone={undefined} value="0" />;
  const link = (
    <button type="button" aria-label={`${figure.label}: show ${count(amount)}`} onClick={onShow}>
      {count(amount)}
    </button>
  );
  return <Figure {...figure} value={link} />;
}
