import { call } from "../backend/tauri";
import type { TestSource } from "../backend/types";
import { announceExport } from "../components/announceExport";
import { projectFile } from "../state/project";
import { createStore } from "../state/store";
import { changeRun } from "./queries";

/** What the latest run was started with. It may hold secrets, so it ends with the window. */
export const lastSource = createStore<TestSource | null>(null);

export const setupDialog = createStore<"scenarios" | "project" | null>(null);

/** For one run only. "Run again" does not repeat it. */
interface Variation {
  record?: boolean;
  seed?: number;
}

export async function startRun(source: TestSource, variation: Variation = {}): Promise<void> {
  const { record = false, seed = null } = variation;
  await changeRun(call("start_tests", { source, record, seed }));
  lastSource.set(source);
}

/** A project file may have changed since, so that the user has to agree again. */
export async function runAgain(source: TestSource, variation: Variation = {}): Promise<void> {
  const project = "project" in source && (await call("project_tests", { choice: source.project }));
  if (!project || project.consent.sentences.length === 0) return startRun(source, variation);
  projectFile.set(project.path);
  setupDialog.set("project");
}

export const stopRun = () => changeRun(call("stop_tests"));

export async function exportJunit(): Promise<void> {
  announceExport(await call("export_test_reports"), "scenario");
}
