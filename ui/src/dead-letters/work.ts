// Work on many dead letters. It lives outside React, so that leaving the screen loses none of it.
import { useSyncExternalStore } from "react";
import { call } from "../backend/tauri";
import type { ForwardId, Tally } from "../backend/types";
import { announce, warn } from "../components/Toasts";
import { count, plural } from "../format/amount";
import type { LocalLetter, RemoteLetter } from "./letters";
import { counted, describeRest, NOTHING, runSteps, type Step } from "./tally";

/** The most that the provider takes in one request. */
const STEP_SIZE = 100;

export interface Job {
  doing: string;
  total: number;
  finished: number;
  cancelled: boolean;
}

let jobs: readonly Job[] = [];
const listeners = new Set<() => void>();

function publish(next: readonly Job[]) {
  jobs = next;
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useJobs(): readonly Job[] {
  return useSyncExternalStore(subscribe, () => jobs);
}

export function cancel(job: Job): void {
  job.cancelled = true;
  publish([...jobs]);
}

async function work(doing: string, did: string, steps: Step[]): Promise<void> {
  const total = steps.reduce((sum, { size }) => sum + size, 0);
  const job: Job = { doing, total, finished: 0, cancelled: false };
  publish([...jobs, job]);
  const tally = await runSteps(steps, (soFar) => {
    job.finished = counted(soFar);
    publish([...jobs]);
    return !job.cancelled;
  });
  publish(jobs.filter((other) => other !== job));

  const all = plural(total, "dead letter");
  if (tally.done === total) announce(`${did} ${all}`);
  else warn(`${did} ${count(tally.done)} of ${all}`, describeRest(tally));
}

/** The list has the newest first, and a handler should get the oldest first. */
function inSteps(ids: string[], run: (some: string[]) => Promise<Tally>): Step[] {
  const oldestFirst = ids.toReversed();
  return Array.from({ length: Math.ceil(ids.length / STEP_SIZE) }, (_, index) => {
    const some = oldestFirst.slice(index * STEP_SIZE, (index + 1) * STEP_SIZE);
    return { size: some.length, run: () => run(some) };
  });
}

function localSteps(command: "retry_dead_letters" | "discard_dead_letters", all: LocalLetter[]) {
  const run = async (ids: ForwardId[]) => {
    const done = await call(command, { ids });
    return { ...NOTHING, done, gone: Math.max(0, ids.length - done) };
  };
  return inSteps(
    all.map(({ local }) => local.forward_id),
    run,
  );
}

function remoteSteps(command: "requeue" | "delete_provider_dead_letters", all: RemoteLetter[]) {
  return [...new Set(all.map(({ account }) => account.id))].flatMap((account) => {
    const its = all.flatMap(({ remote }) => (remote.account === account ? remote.id : []));
    return inSteps(its, (ids) => call(command, { account, ids }));
  });
}

export const retry = (letters: LocalLetter[]) =>
  work("Retrying", "Retrying", localSteps("retry_dead_letters", letters));

export const discard = (letters: LocalLetter[]) =>
  work("Discarding", "Discarded", localSteps("discard_dead_letters", letters));

export const requeue = (letters: RemoteLetter[]) =>
  work("Requeuing", "Requeued", remoteSteps("requeue", letters));

export const erase = (letters: RemoteLetter[]) =>
  work("Deleting", "Deleted", remoteSteps("delete_provider_dead_letters", letters));

export const requeueAgain = ({ remote: { account, id } }: RemoteLetter) =>
  work("Requeuing", "Requeued", [{ size: 1, run: () => call("requeue_again", { account, id }) }]);
