import { useEffect } from "react";

const CONTROLS = "button, [role=menuitem], [role=option], .mark";
/** For a control that is meant to be pressed many times in a row, such as "Next match". */
const REPEATABLE = "[data-repeatable]";
const TEXT_AREAS = "textarea, [contenteditable=true]";

/**
 * Makes a double click, or a key that is held down, one action. This is done for the whole window
 * and not in each button, because the first action often replaces the button: the second click
 * then lands on Resume in place of Pause, on the next event's Skip, or in a dialog that just opened.
 */
export function useSingleActions(): void {
  useEffect(() => {
    let firstClickActed = false;
    function onMouse(event: MouseEvent) {
      // `detail` counts the clicks that the system takes to belong together.
      if (event.detail > 1) {
        if (firstClickActed) ignore(event);
      } else if (event.type === "mousedown") {
        firstClickActed = isWithin(event, CONTROLS) && !isWithin(event, REPEATABLE);
      }
    }
    function onKey(event: KeyboardEvent) {
      if (event.repeat && wouldAct(event) && !isWithin(event, REPEATABLE)) ignore(event);
    }
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    for (const type of ["mousedown", "mouseup", "click"] as const) {
      window.addEventListener(type, onMouse, options);
    }
    window.addEventListener("keydown", onKey, options);
    return () => listening.abort();
  }, []);
}

/** Whether the key presses a button, submits a form or closes something. Typing may repeat. */
function wouldAct(event: KeyboardEvent): boolean {
  if (event.key === "Enter") return !isWithin(event, TEXT_AREAS);
  if (event.key === " ") return isWithin(event, CONTROLS);
  return event.key === "Escape";
}

function isWithin({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.closest(selector) !== null;
}

function ignore(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}
