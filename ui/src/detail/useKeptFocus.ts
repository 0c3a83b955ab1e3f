import { useEffect, useRef } from "react";

const LIST = ".split-list :is([role=listbox], [role=grid])";
/** It holds the focus until its body has been read. */
const BODY_PANEL = ".body-panel:not([hidden])";
/** Best first. */
const READERS = ["[aria-label=Body]", BODY_PANEL, ".tab-panel:not([hidden])"];

const isFocusLost = () => document.activeElement === document.body;

/**
 * The focused element in a pane can disappear: a button, a tab's content or the pane itself. The
 * focus then moves to the pane's content, or back to the list.
 */
export function useKeptFocus() {
  const ref = useRef<HTMLElement>(null);
  const last = useRef<Element | null>(null);

  useEffect(() => {
    let frame = 0;
    const observer = new MutationObserver(() => {
      if (ref.current && document.activeElement?.matches(BODY_PANEL)) enter(ref.current);
      cancelAnimationFrame(frame);
      if (!last.current || last.current.isConnected) return;
      // A closing dialog or menu may take the focus first.
      frame = requestAnimationFrame(() => {
        last.current = null;
        if (isFocusLost() && ref.current) enter(ref.current);
      });
    });
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
      requestAnimationFrame(() => {
        if (isFocusLost()) document.querySelector<HTMLElement>(LIST)?.focus();
      });
    };
  }, []);

  function onFocus({ target }: { target: Element }) {
    last.current = target;
  }
  return { ref, onFocus };
}

export function enter(pane: HTMLElement): void {
  const readers = READERS.map((selector) => pane.querySelector<HTMLElement>(selector));
  readers.find(Boolean)?.focus({ preventScroll: true });
}
