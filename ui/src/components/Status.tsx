import type { LucideIcon } from "lucide-react";
import "./feedback.css";

export type Tone = "good" | "warning" | "bad" | "dim";

/** How a state is shown. Its colour never comes without its icon and its word. */
export interface Look {
  tone: Tone;
  icon: LucideIcon;
  label: string;
}

export function Status({ tone, icon: Icon, label }: Look) {
  return (
    <span className={`status ${tone}`}>
      <Icon />
      <span>{label}</span>
    </span>
  );
}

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
