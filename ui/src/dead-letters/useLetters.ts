import { skipToken, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { useWorkspace } from "../app/workspace";
import { call } from "../backend/tauri";
import type { Account, Delivery, Problem, Timestamp } from "../backend/types";
import { failedLetter, localLetter, remoteLetter } from "./letters";

/** How far the reading of one account's DLQ has got. */
export interface DlqReading {
  account: Account;
  /** `null` until it has been read whole. */
  readAt: Timestamp | null;
  problem: Problem | null;
}

// Comparing thousands of rows costs more than drawing the few in view again.
const LARGE = { structuralSharing: false };

const PAGE_ROWS = 500;

/** Every kind of dead letter, as the engine has them. It makes no request to a provider. */
export function useLetters() {
  const { accounts } = useWorkspace().overview;
  const here = useQuery({
    queryKey: ["dead-letters"],
    queryFn: () => call("dead_letters"),
    ...LARGE,
  });
  const there = useQuery({
    queryKey: ["accounts", "dead-letters", accounts.map(({ id }) => id)],
    queryFn: accounts.length > 0 ? () => Promise.all(accounts.map(readDlq)) : skipToken,
    ...LARGE,
  });
  const logged = useQuery({ queryKey: ["deliveries", "dead"], queryFn: readFailed, ...LARGE });

  const local = useMemo(() => (here.data ?? []).map(localLetter), [here.data]);
  const remote = useMemo(() => (there.data ?? []).flatMap(({ letters }) => letters), [there.data]);
  const failed = useMemo(() => (logged.data ?? []).map(failedLetter), [logged.data]);
  const readings = accounts.map((account, index): DlqReading => {
    const dlq = there.data?.[index];
    return {
      account,
      readAt: dlq?.read_at ?? null,
      problem: account.problem ?? dlq?.problem ?? null,
    };
  });
  const loaded = here.isSuccess && logged.isSuccess;
  const error = here.error ?? there.error ?? logged.error;
  return { local, remote, failed, readings, loaded, error };
}

async function readFailed(): Promise<Delivery[]> {
  const all: Delivery[] = [];
  for (;;) {
    const before = all.at(-1)?.key ?? null;
    const page = await call("deliveries", { filter: { dead: true }, before, limit: PAGE_ROWS });
    if (page.length === 0) return all;
    all.push(...page);
  }
}

async function readDlq(account: Account) {
  const { value, ...dating } = await call("provider_dead_letters", { account: account.id });
  return { ...dating, letters: (value ?? []).map((letter) => remoteLetter(letter, account)) };
}
