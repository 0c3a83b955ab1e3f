// A window that is hidden or minimised does no work, and catches up as soon as it is shown.
import { useSyncExternalStore } from "react";
import { onResize } from "./tauri";

const listeners = new Set<() => void>();
let isHidden = false;

export async function followVisibility(): Promise<void> {
  // On Windows the page is not told that it is minimised, but its window then has no area.
  let hasArea = true;
  function update() {
    const wasHidden = isHidden;
    isHidden = document.hidden || !hasArea;
    if (isHidden !== wasHidden) for (const listener of [...listeners]) listener();
  }
  document.addEventListener("visibilitychange", update);
  update();
  await onResize(({ width, height }) => {
    hasArea = width > 0 && height > 0;
    update();
  });
}

function onVisibilityChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useIsHidden(): boolean {
  return useSyncExternalStore(onVisibilityChange, () => isHidden);
}

/**
 * Calls `start` whenever the window is visible, and the function that it returns whenever the
 * window is hidden. `isBack` says that the window has been hidden, and so may have missed something.
 * Returns a function that ends this.
 */
export function whileVisible(start: (isBack: boolean) => () => void): () => void {
  let stop = isHidden ? undefined : start(false);
  const stopListening = onVisibilityChange(() => {
    stop?.();
    stop = isHidden ? undefined : start(true);
  });
  return () => {
    stopListening();
    stop?.();
  };
}

/**
 * Like `setInterval`, but there is no timer while the window is hidden, and `work` runs at once when
 * it is shown again. Returns a function that ends this.
 */
export function repeatWhileVisible(work: () => void, intervalMs: number): () => void {
  return whileVisible((isBack) => {
    const next = setInterval(work, intervalMs);
    const first = isBack ? setTimeout(work) : undefined;
    return () => {
      clearInterval(next);
      clearTimeout(first);
    };
  });
}
