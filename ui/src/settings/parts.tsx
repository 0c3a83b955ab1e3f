import type { ReactNode } from "react";
import { useCommand } from "../commands/useCommand";
import { perform } from "../components/Toasts";

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
      </header>
      {children}
    </section>
  );
}

interface RowProps {
  label: string;
  hint: ReactNode;
  /** Shown at the right end. */
  control?: ReactNode;
  /** Beneath, at full width. */
  children?: ReactNode;
}

export function Row({ label, hint, control, children }: RowProps) {
  return (
    <div className="setting">
      <div>
        <h3>{label}</h3>
        <p className="hint">{hint}</p>
      </div>
      <div className="cluster">{control}</div>
      {children && <div className="setting-more">{children}</div>}
    </div>
  );
}

interface SwitchProps {
  label: string;
  /** For the palette, after "Turn on". */
  subject: string;
  on: boolean;
  onChange: (on: boolean) => unknown;
}

export function Switch({ label, subject, on, onChange }: SwitchProps) {
  useCommand(on ? "turnOff" : "turnOn", () => onChange(!on), subject);
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-label={label}
      aria-checked={on}
      onClick={() => perform(() => onChange(!on))}
    >
      {on ? "On" : "Off"}
    </button>
  );
}

export function SwitchRow({ hint, ...control }: SwitchProps & { hint: string }) {
  return <Row label={control.label} hint={hint} control={<Switch {...control} />} />;
}
