import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";
import { usePreference } from "./usePreference";
import "./layout.css";

// The detail pane's share of the width, in percent, so that it suits any size of window.
const [MIN, DEFAULT, MAX] = [25, 40, 70];
const KEY_STEPS: Record<string, number> = { ArrowLeft: 2, ArrowRight: -2 };

const clamp = (share: number) => Math.min(MAX, Math.max(MIN, share));

/** A list, and beside it the detail of its selection when there is one. */
export function SplitPane({ list, detail }: { list: ReactNode; detail: ReactNode }) {
  const [share, setShare] = usePreference("detail-share", (stored) =>
    clamp(Number(stored) || DEFAULT),
  );
  const whole = useRef<HTMLDivElement>(null);

  function drag(event: PointerEvent) {
    if (!whole.current || !event.currentTarget.hasPointerCapture(event.pointerId)) return;
    const { right, width } = whole.current.getBoundingClientRect();
    setShare(clamp((100 * (right - event.clientX)) / width));
  }

  function nudge(event: KeyboardEvent) {
    const step = KEY_STEPS[event.key];
    if (step) setShare(clamp(share + step));
  }

  return (
    <div className="split" ref={whole}>
      <div className="split-list">{list}</div>
      {detail && (
        <>
          <hr
            className="split-handle"
            tabIndex={0}
            aria-label="Width of the detail pane"
            aria-orientation="vertical"
            aria-valuemin={MIN}
            aria-valuemax={MAX}
            aria-valuenow={Math.round(share)}
            onPointerDown={(event) => {
              event.preventDefault();
              event.currentTarget.setPointerCapture(event.pointerId);
            }}
            onPointerMove={drag}
            onKeyDown={nudge}
          />
          <div className="split-detail" style={{ width: `${share}%` }}>
            {detail}
          </div>
        </>
      )}
    </div>
  );
}
