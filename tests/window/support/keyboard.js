// For doing without the mouse. Keys go wherever the focus is, as a user's do.
import { waitFor } from "../../support/wait.js";

export const CTRL_ENTER = ["Control", "Enter"];

export function type(app, text) {
  const typing = app.browser.action("key");
  for (const character of text) typing.down(character).up(character);
  return typing.perform();
}

export function focusIn(app, selector) {
  const isThere = (within) => document.activeElement.closest(within) !== null;
  return waitFor(`the focus to be in ${selector}`, () => app.browser.execute(isThere, selector));
}

/** Runs the command that begins with `words`, from the palette. */
export async function command(app, words) {
  await app.press(["Control", "k"]);
  await focusIn(app, "[aria-label=Command]");
  await type(app, words);
  await app.sees(words, "#commands [aria-selected=true]");
  await app.press("Enter");
}
