import { useCommand } from "../../commands/useCommand";
import { setupDialog } from "../runs";
import { ChooseScenarios } from "./ChooseScenarios";
import { ProjectTestsDialog } from "./ProjectTestsDialog";
import "../testing.css";

/** The dialogs that start a run. They can be opened from any screen. */
export function TestSetup() {
  const dialog = setupDialog.useValue();
  const close = () => setupDialog.set(null);
  useCommand("chooseScenarios", () => setupDialog.set("scenarios"));
  useCommand("testProject", () => setupDialog.set("project"));
  if (dialog === "scenarios") return <ChooseScenarios onClose={close} />;
  return dialog === "project" && <ProjectTestsDialog onClose={close} />;
}
