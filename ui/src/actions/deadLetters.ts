// Starts the engine's dead-letter job, and shows its progress and its report.
import { startJob } from "../backend/tauri";
import type { DeadLetterJob, DeadLetterReport, ForwardId } from "../backend/types";
import { announce, perform, warn } from "../components/Toasts";
import { follow } from "../transfer/work";

import { whatWaits } from "./waitingRoutes";

type Letter = { key: string };
type Risks = Partial<Pick<DeadLetterJob, "repeat_unknown" | "include_received">>;

function run(doing: string, action: DeadLetterJob["action"], ids: string[], risks: Risks = {}) {
  return perform(async () => {
    const work = { action, ids, repeat_unknown: false, include_received: false, ...risks };
    const job = startJob("run_dead_letter_job", { work });
    await follow(job, { doing, noun: "dead letter", total: ids.length });
    show(await job.reply);
  });
}

function show(report: DeadLetterReport): void {
  const { summary, details, tally } = report;
  const { sentences, offer } = whatWaits(report);
  const failure = tally.error ? [tally.error.message, tally.error.next_step] : [];
  const rest = [...details, ...failure, ...sentences].join(" ");
  if (rest) warn(summary, rest, offer);
  else announce(summary);
}

const idsOf = (letters: Letter[]) => letters.map(({ key }) => key);

export const retry = (letters: Letter[]) => run("Retrying", "retry", idsOf(letters));

export const discard = (letters: Letter[]) => run("Discarding", "discard", idsOf(letters));

export const discardForward = (id: ForwardId) => run("Discarding", "discard", [id]);

export const requeue = (letters: Letter[], risks: Risks = {}) =>
  run("Requeuing", "retry", idsOf(letters), risks);

export const erase = (letters: Letter[]) => run("Deleting", "discard", idsOf(letters));
