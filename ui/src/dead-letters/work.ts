// Work on many dead letters. It lives outside React, so that leaving the screen loses none of it.
import { call } from "../backend/tauri";
import type { Tally } from "../backend/types";
import { createStore } from "../components/store";
import { announce, warn } from "../components/Toasts";
import { sendToHandler } from "../deliveries/recovery";
import { count, plural } from "../format/amount";
import {
  type FailedLetter,
  isFailed,
  isLocal,
  type LocalLetter,
  type RemoteLetter,
} from "./letters";
import { counted, describeRest, NOTHING, runSteps, type Step } from "./tally";

/** The most that the provider takes in one request. */
const STEP_SIZE = 100;

export interface Job {
  doing: string;
  total: number;
  finished: number;
  cancelled: boolean;
}

const jobs = createStore<readonly Job[]>([]);
const redraw = () => jobs.set([...jobs.get()]);

export const useJobs = jobs.useValue;

export function cancel(job: Job): void {
  job.cancelled = true;
  redraw();
}

async function work(doing: string, did: string, steps: Step[]): Promise<void> {
  const total = steps.reduce((sum, { size }) => sum + size, 0);
  const job: Job = { doing, total, finished: 0, cancelled: false };
  jobs.set([...jobs.get(), job]);
  const tally = await runSteps(steps, (soFar) => {
    job.finished = counted(soFar);
    redraw();
    return !job.cancelled;
  });
  jobs.set(jobs.get().filter((other) => other !== job));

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

/** For work on this computer alone, where one that was not done is one that is no longer dead. */
function ownSteps(ids: string[], run: (some: string[]) => Promise<number>): Step[] {
  return inSteps(ids, async (some) => {
    const done = await run(some);
    return { ...NOTHING, done, gone: Math.max(0, some.length - done) };
  });
}

function localSteps(command: "retry_dead_letters" | "discard_dead_letters", all: LocalLetter[]) {
  const forwards = all.map(({ local }) => local.forward_id);
  return ownSteps(forwards, (ids) => call(command, { ids }));
}

const keysOf = (letters: FailedLetter[]) => letters.map(({ delivery }) => delivery.key);

function remoteSteps(command: "requeue" | "delete_provider_dead_letters", all: RemoteLetter[]) {
  return [...new Set(all.map(({ account }) => account.id))].flatMap((account) => {
    const its = all.flatMap(({ remote }) => (remote.account === account ? remote.id : []));
    return inSteps(its, (ids) => call(command, { account, ids }));
  });
}

export const retry = (letters: LocalLetter[]) =>
  work("Retrying", "Retrying", localSteps("retry_dead_letters", letters));

export const send = (letters: FailedLetter[]) => sendToHandler({ keys: keysOf(letters) });

export const discard = (letters: (LocalLetter | FailedLetter)[]) =>
  work("Discarding", "Discarded", [
    ...localSteps("discard_dead_letters", letters.filter(isLocal)),
    ...ownSteps(keysOf(letters.filter(isFailed)), (keys) =>
      call("discard_deliveries", { filter: { keys } }),
    ),
  ]);

export const requeue = (letters: RemoteLetter[]) =>
  work("Requeuing", "Requeued", remoteSteps("requeue", letters));

export const erase = (letters: RemoteLetter[]) =>
  work("Deleting", "Deleted", remoteSteps("delete_provider_dead_letters", letters));

export const requeueAgain = ({ remote: { account, id } }: RemoteLetter) =>
  work("Requeuing", "Requeued", [{ size: 1, run: () => call("requeue_again", { account, id }) }]);
