import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from "react";
import type { Bar, Histogram } from "../backend/types";
import { useNow } from "../components/useNow";
import { count, plural } from "../format/amount";
import type { Range } from "../format/terms";
import { isToday, minute, moment } from "../format/time";

const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

interface Props {
  histogram: Histogram | undefined;
  outdated: boolean;
  /** Whether the query says where the last bar ends. */
  hasEnd: boolean;
  caption: ReactNode;
  onNarrow: (range: Range) => void;
}

/** The selected bars, as the index where the selection began and the index where it is now. */
interface Reach {
  anchor: number;
  head: number;
  /** The bars hold still until the choice is made, however many events arrive. */
  frozen?: Histogram;
}

/** When the matching events happened. Dragging, or Shift with the arrows, picks a part of it. */
export function Timeline({ histogram: latest, outdated, hasEnd, caption, onNarrow }: Props) {
  const [reach, setReach] = useState<Reach | null>(null);
  const histogram = reach?.frozen ?? latest;
  const now = useNow();
  if (!histogram || histogram.bars.length === 0) {
    return (
      <div className="timeline">
        <div className="timeline-caption">{caption}</div>
      </div>
    );
  }

  const { bars, step_ms } = histogram;
  const last = bars.length - 1;
  const clamp = (index: number) => Math.max(0, Math.min(last, index));
  const ends = reach ? [reach.anchor, reach.head].map(clamp) : [0, last];
  const [from, to] = [Math.min(...ends), Math.max(...ends)];
  const startOf = (index: number) => Date.parse(histogram.start) + index * step_ms;
  const label = (ms: number) =>
    step_ms < 60_000 ? moment(new Date(ms).toISOString(), now) : minute(ms, now);
  const [start, end] = [startOf(from), startOf(to + 1)];
  // After a date, a bare time would read as one of that day.
  const today = isToday(end, now) && !isToday(start, now) ? "today " : "";
  const period = `${label(start)} – ${today}${label(end)}`;
  const readout = reach ? `${describe(bars.slice(from, to + 1))} · ${period}` : period;
  const tallest = Math.max(...bars.map(({ events }) => events));

  function narrow() {
    setReach(null);
    if (outdated || !reach || bars.length === 1) return;
    // An end that was not moved keeps the query's own bound, and one in the present stays open.
    const keepsEnd = to === last && (hasEnd || startOf(to + 1) > now);
    onNarrow({
      ...(from > 0 && { since: startOf(from) }),
      ...(!keepsEnd && { until: startOf(to + 1) }),
    });
  }

  function barAt({ currentTarget, clientX }: PointerEvent): number {
    const { left, width } = currentTarget.getBoundingClientRect();
    return clamp(Math.floor((bars.length * (clientX - left)) / width));
  }

  function onPointerMove(event: PointerEvent) {
    const head = barAt(event);
    const dragging = reach && event.currentTarget.hasPointerCapture(event.pointerId);
    setReach(dragging ? { ...reach, head } : { anchor: head, head });
  }

  function onKeyDown(event: KeyboardEvent) {
    const move = MOVES[event.key];
    if (move && histogram) {
      const head = clamp((reach?.head ?? last + 1) + move);
      setReach({ anchor: event.shiftKey && reach ? reach.anchor : head, head, frozen: histogram });
    } else if (reach && event.key === "Enter") narrow();
    else if (reach && event.key === "Escape") setReach(null);
    else return;
    event.preventDefault();
  }

  return (
    <div className="timeline">
      <div className="timeline-caption">
        {caption}
        {!outdated && <span className="clip">{readout}</span>}
      </div>
      <div
        id="timeline"
        className="timeline-bars"
        role="slider"
        tabIndex={0}
        title="Drag to narrow the time, or use ← → with Shift, then Enter"
        aria-label="When they happened"
        aria-busy={outdated}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={reach?.head ?? last}
        aria-valuetext={readout}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setReach({ anchor: barAt(event), head: barAt(event), frozen: histogram });
        }}
        onPointerMove={onPointerMove}
        onPointerUp={() => reach?.frozen && narrow()}
        onPointerLeave={() => setReach(null)}
        onKeyDown={onKeyDown}
        onBlur={() => setReach(null)}
      >
        {bars.map(({ events, troubled }, index) => (
          <div key={index} className={reach && index >= from && index <= to ? "reached" : ""}>
            {events > troubled && <i style={height(events - troubled, tallest)} />}
            {troubled > 0 && <i className="troubled" style={height(troubled, tallest)} />}
          </div>
        ))}
      </div>
    </div>
  );
}

const height = (part: number, whole: number) => ({ height: `${(100 * part) / whole}%` });

function describe(bars: Bar[]): string {
  const sum = (field: keyof Bar) => bars.reduce((total, bar) => total + bar[field], 0);
  const trouble = sum("troubled") > 0 ? `, ${count(sum("troubled"))} held or dead` : "";
  return `${plural(sum("events"), "event")}${trouble}`;
}
