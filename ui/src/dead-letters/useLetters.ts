import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { call } from "../backend/tauri";
import type { Account, Problem, Timestamp } from "../backend/types";
import { useWorkspace } from "../state/workspace";
import { letterOf } from "./letters";

/** How far the reading of one account's DLQ has got. */
export interface DlqReading {
  account: Account;
  /** `null` until it has been read whole. */
  readAt: Timestamp | null;
  problem: Problem | null;
}

/** Every kind of dead letter, as the engine has them. It makes no request to a provider. */
export function useLetters() {
  const { accounts } = useWorkspace().overview;
  const { data, error } = useQuery({
    queryKey: ["dead-letters"],
    queryFn: () => call("dead_letters"),
    // Comparing thousands of rows costs more than drawing the few in view again.
    structuralSharing: false,
  });
  const letters = useMemo(
    () => data?.letters.flatMap((listed) => letterOf(listed, accounts) ?? []) ?? [],
    [data, accounts],
  );
  const readings = accounts.map((account): DlqReading => {
    const reading = data?.readings.find((it) => it.account === account.id);
    return { account, readAt: reading?.read_at ?? null, problem: reading?.problem ?? null };
  });
  return { letters, counts: data?.counts, readings, error };
}
