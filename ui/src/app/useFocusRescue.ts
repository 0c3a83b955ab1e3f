import { useEffect } from "react";

/** Best first. None is a button or a field, so that the next key does nothing unintended. */
const FOCUS_FALLBACKS = [".rows[role=listbox]", "h1", "h2"];

/**
 * When what has the focus is removed or hidden and nothing else claims it, the focus goes to the dialog,
 * card or screen that held it, so that the keyboard carries on from there.
 */
export function useFocusRescue(): void {
  useEffect(() => {
    /** What had the focus last, and all that was around it. */
    let path: EventTarget[] = [];
    let frame = 0;
    function remember(event: Event) {
      path = event.type === "focusin" ? event.composedPath() : [];
    }
    function rescue() {
      const focused = document.activeElement;
      if (focused && focused !== document.body && isShown(focused)) return;
      const refuge = refugeNear(path.filter((node) => node instanceof HTMLElement));
      if (refuge && !refuge.hasAttribute("tabindex")) refuge.tabIndex = -1;
      refuge?.focus({ preventScroll: true });
    }
    const observer = new MutationObserver(() => {
      const [last] = path;
      if (!(last instanceof Element) || isShown(last)) return;
      cancelAnimationFrame(frame);
      // A closing dialog, and then the detail pane, may take the focus first.
      frame = requestAnimationFrame(() => {
        frame = requestAnimationFrame(rescue);
      });
    });
    observer.observe(document.body, {
      childList: true,
      subtree: true,
      attributeFilter: ["hidden"],
    });
    document.addEventListener("focusin", remember);
    document.addEventListener("pointerdown", remember);
    return () => {
      observer.disconnect();
      cancelAnimationFrame(frame);
      document.removeEventListener("focusin", remember);
      document.removeEventListener("pointerdown", remember);
    };
  }, []);
}

const isShown = (element: Element) => element.isConnected && !element.closest("[hidden]");

function refugeNear(path: HTMLElement[]): HTMLElement | null | undefined {
  if (path.length === 0) return null;
  const dialog = [...document.querySelectorAll<HTMLElement>(".modal")].at(-1);
  if (dialog) return dialog;
  const card = path.find((element) => element.isConnected && element.matches(".card"));
  const area = card ?? document.querySelector("main");
  return FOCUS_FALLBACKS.map((selector) => area?.querySelector<HTMLElement>(selector)).find(
    Boolean,
  );
}
