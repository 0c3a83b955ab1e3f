import { useQuery } from "@tanstack/react-query";
import { queryClient } from "../backend/queries";
import { call } from "../backend/tauri";

const STATUS = ["test-status"];
const PROGRESS_INTERVAL_MS = 150;

/** The latest run. Only this window changes it, so it is read only while something goes on. */
export function useTestStatus() {
  return useQuery({
    queryKey: STATUS,
    queryFn: () => call("test_status"),
    refetchInterval: (query) => query.state.data?.is_busy === true && PROGRESS_INTERVAL_MS,
  });
}

/** Waits for a command that changes the run, and then shows its effect. */
export async function changeRun(command: Promise<unknown>): Promise<void> {
  try {
    await command;
  } finally {
    await queryClient.invalidateQueries({ queryKey: STATUS });
  }
}

/** For a scenario that has its verdict. A report never changes. */
export function useReport(run: number, scenario: number) {
  return useQuery({
    queryKey: ["test-report", run, scenario],
    queryFn: () => call("test_report", { scenario }),
  });
}
