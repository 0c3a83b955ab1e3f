import { useState } from "react";
import { call } from "../backend/tauri";
import type { ProjectPlan } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { FormModal } from "../components/Modal";
import { PathField } from "../components/PathField";
import { openProject, projectDialog, projectFile, writeProject } from "../state/project";
import { ReviewProject } from "./ReviewProject";
import { WriteProject } from "./WriteProject";

/** Opening a project and writing its file, which can be started from any screen. */
export function ProjectDialogs() {
  const dialog = projectDialog.useValue();
  const [plan, setPlan] = useState<ProjectPlan | null>(null);
  const close = () => projectDialog.set(null);
  useCommand("openProject", openProject);
  useCommand("writeProject", writeProject);
  if (dialog === "open") return <ChooseProject onRead={setPlan} onClose={close} />;
  if (dialog === "write") return <WriteProject onClose={close} />;
  return plan && <ReviewProject first={plan} onClose={() => setPlan(null)} />;
}

interface Props {
  onRead: (plan: ProjectPlan) => void;
  onClose: () => void;
}

function ChooseProject({ onRead, onClose }: Props) {
  const [path, setPath] = useState(projectFile.get() ?? "");
  async function read() {
    const plan = await call("plan_project", { path, variables: {} });
    // Already now, because the user may want its tests without its set-up.
    projectFile.set(plan.path);
    onRead(plan);
  }
  return (
    <FormModal title="Open a project" submitLabel="Continue" onSubmit={read} onClose={onClose}>
      <PathField
        kind="file"
        label="Project file"
        placeholder="~/code/shop/creel.toml"
        hint="A creel.toml, or its folder. Creel shows what it would change before it changes anything."
        required
        value={path}
        onChange={setPath}
      />
    </FormModal>
  );
}
