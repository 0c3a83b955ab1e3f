import type { LucideIcon } from "lucide-react";
import { memo } from "react";
import "./feedback.css";

export type Tone = "good" | "warning" | "bad" | "dim";

/** How a state is shown. Its colour never comes without its icon and its word. */
export interface Look {
  tone: Tone;
  icon: LucideIcon;
  label: string;
}

/** A list has many, and few of them change when its rows are drawn again. */
export const Status = memo(({ tone, icon: Icon, label }: Look) => {
  return (
    <span className={`status ${tone}`}>
      <Icon />
      <span>{label}</span>
    </span>
  );
});

export function Pill({ tone, icon: Icon, label }: Look) {
  return (
    <span className={`status pill ${tone}`}>
      <Icon />
      {label}
    </span>
  );
}

/** A fact about a thing that is not a state, such as "Sandbox". */
export function Tag({ children }: { children: string }) {
  return <span className="pill dim">{children}</span>;
}
