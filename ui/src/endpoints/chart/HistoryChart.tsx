import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type KeyboardEvent, type PointerEvent, useMemo, useState } from "react";
import { call } from "../../backend/tauri";
import type { Endpoint, History, Period, Sample } from "../../backend/types";
import { count, plural } from "../../format/amount";
import { minute, moment, span } from "../../format/time";
import { lagReading } from "../../looks/readings";
import { failuresOf, HEIGHT, peakLag, type Steps, shapes } from "./shapes";
import "./chart.css";

const KEY_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };
/** A new chart has room for this many steps, and fills it from the left. */
const MIN_WIDTH = 12;

export function HistoryChart({ endpoint, period }: { endpoint: Endpoint; period: Period }) {
  const { data, error } = useQuery({
    queryKey: ["history", endpoint.id, period],
    queryFn: () => call("history", { id: endpoint.id, period }),
    refetchInterval: 3000,
    placeholderData: keepPreviousData,
  });
  const lagging = lagReading(endpoint, Date.now()).tone !== undefined;
  return (
    <div className={lagging ? "chart lagging" : "chart"}>
      {error ? <p className="hint">{error.message}</p> : data && <Plot history={data} />}
    </div>
  );
}

function Plot({ history }: { history: History }) {
  const { steps, step_seconds } = history;
  // The line crosses a wait of less than a minute between two polls.
  const bridged = Math.ceil(60 / step_seconds) - 1;
  const paths = useMemo(() => shapes(steps, bridged), [steps, bridged]);
  const columns = Math.max(MIN_WIDTH, steps.length);
  const [pointed, point] = useState<number | null>(null);
  const last = steps.length - 1;
  const clamp = (index: number) => Math.min(last, Math.max(0, index));
  const index = clamp(pointed ?? last);
  const reading = describeStep(history, index);

  function follow(event: PointerEvent) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    point(Math.floor(((event.clientX - left) / width) * columns));
  }

  function nudge(event: KeyboardEvent) {
    const step = KEY_STEPS[event.key];
    if (step) point(clamp(index + step));
  }

  return (
    <>
      {pointed === null ? <Totals history={history} /> : <p className="hint clip">{reading}</p>}
      <div
        className="chart-plot"
        role="slider"
        tabIndex={0}
        aria-label="Lag, events and failures over time"
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index}
        aria-valuetext={reading}
        onPointerMove={follow}
        onPointerLeave={() => point(null)}
        onKeyDown={nudge}
        onBlur={() => point(null)}
      >
        <svg viewBox={`0 0 ${columns} ${HEIGHT}`} preserveAspectRatio="none" aria-hidden="true">
          {Object.entries(paths).map(([name, path]) => (
            <path key={name} className={`chart-${name}`} d={path} />
          ))}
          {pointed !== null && <path className="chart-pointer" d={`M${index + 0.5} 0V${HEIGHT}`} />}
        </svg>
        <GapLabel steps={steps} columns={columns} />
      </div>
    </>
  );
}

/** Names a gap at the start that is wide enough for the words. */
function GapLabel({ steps, columns }: { steps: Steps; columns: number }) {
  const first = steps.findIndex((sample) => sample !== null);
  const share = (first < 0 ? steps.length : first) / columns;
  return (
    share > 0.5 && (
      <span className="chart-gap-label hint" style={{ width: `${100 * share}%` }}>
        Creel was not polling
      </span>
    )
  );
}

function Totals({ history: { start, steps } }: { history: History }) {
  const peak = peakLag(steps);
  const since = minute(Date.parse(start), Date.now());
  const total = (amountOf: (sample: Sample) => number) =>
    steps.reduce((sum, sample) => sum + (sample ? amountOf(sample) : 0), 0);
  return (
    <p className="hint cluster">
      <span className="grow clip">
        Consumer lag · {peak === null ? "unknown" : `peak ${span(peak * 1000)} since ${since}`}
      </span>
      <span className="chart-key events">
        {plural(
          total(({ events }) => events),
          "event",
        )}
      </span>
      <span className="chart-key failures">{plural(total(failuresOf), "failure")}</span>
    </p>
  );
}

function describeStep({ start, step_seconds, steps }: History, index: number): string {
  const [begins, now] = [Date.parse(start) + index * step_seconds * 1000, Date.now()];
  const time =
    step_seconds < 60 ? moment(new Date(begins).toISOString(), now) : minute(begins, now);
  const sample = steps[index];
  if (!sample) return `${time} · Creel was not polling`;
  const { lag_seconds, events, held, failed_polls, failed_attempts } = sample;
  return [
    time,
    `lag ${lag_seconds === null ? "unknown" : span(lag_seconds * 1000)}`,
    plural(events, "event"),
    held > 0 && `${count(held)} held`,
    failed_polls > 0 && plural(failed_polls, "failed poll"),
    failed_attempts > 0 && plural(failed_attempts, "failed attempt"),
  ]
    .filter(Boolean)
    .join(" · ");
}
