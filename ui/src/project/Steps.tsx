import { Check, Pencil, Plus } from "lucide-react";
import type { ProjectAction, ProjectStep } from "../backend/types";
import { type Look, Status } from "../components/Status";
import "./project.css";

const LOOKS: Record<ProjectAction, Look> = {
  add: { tone: "good", icon: Plus, label: "Add" },
  update: { tone: "warning", icon: Pencil, label: "Change" },
  keep: { tone: "dim", icon: Check, label: "Keep" },
};

/** What applying a project file does to each thing that it names. */
export function Steps({ steps }: { steps: ProjectStep[] }) {
  if (steps.length === 0) return <p>The file has no endpoint, route, scheme or view.</p>;
  return (
    <ul className="project-steps" aria-label="Changes">
      {steps.map(({ part, name, url, action, differences }) => (
        <li key={`${part} ${name}`}>
          <Status {...LOOKS[action]} />
          <span>
            {part} <b>{name}</b> {url && <code className="dim">{url}</code>}
            {differences.length > 0 && <div className="hint">{differences.join(", ")}</div>}
          </span>
        </li>
      ))}
    </ul>
  );
}
