import { type KeyboardEvent, type PointerEvent, type ReactNode, useRef } from "react";
import { usePreference } from "./usePreference";
import "./layout.css";

// The detail pane's share of the width, in percent, so that it suits any size of window.
const USUAL = { storedAs: "detail-share", min: 25, initial: 40, max: 70 };
const BESIDE_NARROW_LIST = { storedAs: "wide-detail-share", min: 50, initial: 74, max: 84 };
const KEY_STEPS: Record<string, number> = { ArrowLeft: 2, ArrowRight: -2 };

interface Props {
  list: ReactNode;
  detail: ReactNode;
  /** For a list of names, whose detail is the main thing on the screen. */
  isListNarrow?: boolean;
}

/** A list, and beside it the detail of its selection when there is one. */
export function SplitPane({ list, detail, isListNarrow }: Props) {
  const { storedAs, min, initial, max } = isListNarrow ? BESIDE_NARROW_LIST : USUAL;
  const clamp = (share: number) => Math.min(max, Math.max(min, share));
  const [share, setShare] = usePreference(storedAs, (stored) => clamp(Number(stored) || initial));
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
      <div className="split-list" data-narrow={isListNarrow}>
        {list}
      </div>
      {detail && (
        <>
          <hr
            className="split-handle"
            tabIndex={0}
            aria-label="Width of the detail pane"
            aria-orientation="vertical"
            aria-valuemin={min}
            aria-valuemax={max}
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
