// The chart's paths. Along x each step is 1 wide, and y runs down from 0 at the top.
import type { Sample } from "../../backend/types";

export type Steps = (Sample | null)[];

export const HEIGHT = 58;
const LAG = { top: 2, base: 40 };
const BARS = { top: 44, base: HEIGHT };
/** Without a floor, a lag of one second would fill the chart. */
const MIN_LAG_SCALE = 30;
/** One failure among a thousand events still has to show. */
const MIN_BAR = 2;

export const failuresOf = ({ failed_polls, failed_attempts, held }: Sample) =>
  failed_polls + failed_attempts + held;

export function peakLag(steps: Steps): number | null {
  const lags = steps.flatMap((sample) => sample?.lag_seconds ?? []);
  return lags.length > 0 ? Math.max(...lags) : null;
}

/**
 * The lag of each step. Steps that are shorter than the time between two polls have none, so up to
 * `bridged` of them in a row get the value on the straight line between their neighbours.
 */
function lagsOf(steps: Steps, bridged: number): (number | null)[] {
  const lags = steps.map((sample) => sample?.lag_seconds ?? null);
  const isBetweenPolls = (sample: Sample | null) =>
    sample?.lag_seconds === null && sample.failed_polls === 0;
  for (const [from, to] of runs(steps, isBetweenPolls)) {
    const [before = null, after = null] = [lags[from - 1], lags[to]];
    if (to - from > bridged || before === null || after === null) continue;
    for (let x = from; x < to; x++) {
      lags[x] = before + ((after - before) * (x - from + 1)) / (to - from + 1);
    }
  }
  return lags;
}

export function shapes(steps: Steps, bridged = 0) {
  const lagScale = Math.max(MIN_LAG_SCALE, peakLag(steps) ?? 0);
  const levels = lagsOf(steps, bridged).map((lag) =>
    lag === null ? null : LAG.base - (lag / lagScale) * (LAG.base - LAG.top),
  );
  const lines = runs(levels, (level) => level !== null).map(([from, to]) => {
    const points = levels.slice(from, to).map((level, index) => `L${from + index + 0.5} ${level}`);
    return { from, to, path: `M${from} ${levels[from]}${points.join("")}H${to}` };
  });

  const samples = steps.flatMap((sample) => sample ?? []);
  const barScale = Math.max(1, ...samples.map((one) => Math.max(one.events, failuresOf(one))));
  const bars = (amountOf: (sample: Sample) => number, inset: number) =>
    steps.map((sample, x) => {
      const amount = sample ? amountOf(sample) : 0;
      const height = Math.max(MIN_BAR, (amount / barScale) * (BARS.base - BARS.top));
      return amount > 0 ? box(x + inset, x + 1 - inset, BARS.base - height) : "";
    });

  return {
    gaps: runs(steps, (sample) => sample === null)
      .map(([from, to]) => box(from, to, 0))
      .join(""),
    line: lines.map(({ path }) => path).join(""),
    area: lines.map(({ from, path }) => `${path}V${LAG.base}H${from}Z`).join(""),
    events: bars((sample) => sample.events, 0.1).join(""),
    failures: bars(failuresOf, 0.25).join(""),
  };
}

function box(left: number, right: number, top: number): string {
  return `M${left} ${top}H${right}V${HEIGHT}H${left}Z`;
}

/**
 * Returns each run of consecutive items that pass `test`, as its first index and the index after
 * its last.
 */
function runs<Item>(items: Item[], test: (item: Item) => boolean): [number, number][] {
  const found: [number, number][] = [];
  items.forEach((item, index) => {
    if (!test(item)) return;
    const last = found.at(-1);
    if (last?.[1] === index) last[1] += 1;
    else found.push([index, index + 1]);
  });
  return found;
}
