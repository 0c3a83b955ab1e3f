import { asCreelError } from "../backend/errors";
import type { Tally } from "../backend/types";
import { count } from "../format/amount";

export const NOTHING: Tally = {
  done: 0,
  already_sent: 0,
  already_received: 0,
  gone: 0,
  unknown: 0,
  untouched: 0,
  error: null,
};

/** One request's worth of a larger piece of work. */
export interface Step {
  size: number;
  run: () => Promise<Tally>;
}

export function counted({ done, already_sent, gone, unknown, untouched }: Tally): number {
  return done + already_sent + gone + unknown + untouched;
}

/** Runs the steps in turn, until one fails or `goOn` says no. What is left counts as untouched. */
export async function runSteps(steps: Step[], goOn: (soFar: Tally) => boolean): Promise<Tally> {
  let total = NOTHING;
  let stopped = false;
  for (const { size, run } of steps) {
    stopped ||= total.error !== null || !goOn(total);
    const untouched = { ...NOTHING, untouched: size };
    const failed = (thrown: unknown) => ({ ...untouched, error: asCreelError(thrown) });
    total = add(total, stopped ? untouched : await run().catch(failed));
  }
  return total;
}

function add(a: Tally, b: Tally): Tally {
  return {
    done: a.done + b.done,
    already_sent: a.already_sent + b.already_sent,
    already_received: a.already_received + b.already_received,
    gone: a.gone + b.gone,
    unknown: a.unknown + b.unknown,
    untouched: a.untouched + b.untouched,
    error: a.error ?? b.error,
  };
}

/** What became of those that were not done. */
export function describeRest({ already_sent, gone, unknown, untouched, error }: Tally): string {
  const were = (amount: number) => `${count(amount)} ${amount === 1 ? "was" : "were"}`;
  return [
    unknown > 0 && `${were(unknown)} sent with no answer, so the outcome is unknown.`,
    already_sent > 0 && `${were(already_sent)} left alone, having been requeued before.`,
    gone > 0 && `${were(gone)} skipped, as no longer dead.`,
    untouched > 0 && `${were(untouched)} not touched.`,
    error && `${error.message} ${error.next_step}`,
  ]
    .filter(Boolean)
    .join(" ");
}
