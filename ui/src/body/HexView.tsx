import { useLayoutEffect, useRef, useState } from "react";
import { hexRow } from "./hex";

const ROW_HEIGHT = 19;
/** Browsers cap an element's height. Past this, a pixel of scrolling passes more of the body. */
const MAX_HEIGHT = 16_000_000;
const WIDTH_FOR_16_BYTES = 590;

/** Only the rows in view are ever made, so the body's size costs nothing. */
export function HexView({ bytes }: { bytes: ArrayBuffer }) {
  const scroller = useRef<HTMLElement>(null);
  const [box, setBox] = useState({ width: 0, height: 0 });
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setBox(entry.contentRect));
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  const perRow = box.width >= WIDTH_FOR_16_BYTES ? 16 : 8;
  const rows = Math.ceil(bytes.byteLength / perRow);
  // One more, for the padding.
  const fullHeight = (rows + 1) * ROW_HEIGHT;
  const height = Math.min(fullHeight, MAX_HEIGHT);
  const passed =
    fullHeight > height ? (top * (fullHeight - box.height)) / (height - box.height) : top;
  const first = Math.max(0, Math.floor(passed / ROW_HEIGHT) - 8);
  const shown = Math.min(rows - first, Math.ceil(box.height / ROW_HEIGHT) + 16);

  return (
    <section
      ref={scroller}
      className="hex-view"
      aria-label="Body"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and the keyboard must reach it.
      tabIndex={0}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
    >
      <div style={{ height }}>
        <pre style={{ top: top - passed + first * ROW_HEIGHT }}>
          {Array.from({ length: shown }, (_, index) => {
            const { offset, digits, letters } = hexRow(bytes, (first + index) * perRow, perRow);
            return (
              <div key={offset}>
                <span className="dim">{offset}</span> <span className="hex-digits">{digits}</span>{" "}
                <span className="code-string">{letters}</span>
              </div>
            );
          })}
        </pre>
      </div>
    </section>
  );
}
