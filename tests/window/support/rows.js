import { numbered } from "../../support/sandbox.js";
import { ROWS } from "./fixtures.js";

/** Messages whose types count up, so that a row says which it is. */
export const counting = (count, from = 0) =>
  numbered(count, { from }).map((message) => ({ ...message, event_type: message.id }));

/**
 * The numbers of the rows that the next frame shows, from the top. Between two frames, a list may
 * have scrolled and not yet drawn the rows of its new place.
 */
export function inView(app) {
  return app.browser.executeAsync((rows, done) => {
    requestAnimationFrame(() => {
      const { top, bottom } = document.querySelector("[role=listbox]").getBoundingClientRect();
      const shows = (box) => box.bottom > top + 1 && box.top < bottom;
      done(
        [...document.querySelectorAll(rows)]
          .filter((row) => shows(row.getBoundingClientRect()))
          .map((row) => Number(row.querySelector("code").textContent.slice(1))),
      );
    });
  }, ROWS);
}
