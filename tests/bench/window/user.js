// The wheel and the keys come from the X server, as WebDriver's would run scripts in the page.

import { waitFor } from "../../support/wait.js";
import { LIST, SEARCH_BOX } from "../../window/support/app.js";
import { wheel, xdotool } from "../../window/support/display.js";

/** Each has matches in the load, whatever the folder holds. */
const QUERIES = ["invoice", "type:order.created refund", "cus_ kettle", "forward:ok since:1h"];

/** Down several hundred rows, part of the way up, and back to the newest. */
export async function scroll(app) {
  const start = await look(app);
  await wheel("down", 160);
  await until(app, "older rows", ({ top }) => top < start.top);
  await wheel("up", 60);
  await until(app, "word of new rows", ({ hasNews }) => hasNews);
  await xdotool("key", "g");
  await until(app, "newer rows", ({ top, offset }) => offset === 0 && top > start.top);
}

/** Types a query slowly enough for each keystroke to be searched for, and deletes it quickly. */
export async function type(app, round) {
  const query = QUERIES[round % QUERIES.length];
  await xdotool("key", "slash");
  // xdotool halves this delay.
  await xdotool("type", "--delay", 400, query);
  await until(app, `matches of ${query}`, ({ text, isFiltered }) => text === query && isFiltered);
  await xdotool("key", "--repeat", query.length, "--repeat-delay", 30, "BackSpace");
  await xdotool("key", "Return");
  await until(app, "every event again", ({ text, isFiltered }) => text === "" && !isFiltered);
}

/** Waits for the list to have settled on rows of which `holds` is true. */
function until(app, what, holds) {
  let seen;
  const check = async () => {
    seen = await look(app);
    return seen.top > 0 && !seen.isBusy && holds(seen);
  };
  return waitFor(() => `${what}: ${JSON.stringify(seen)}`, check, { interval: 200 });
}

function look(app) {
  const read = (listSelector, boxSelector) => {
    const list = document.querySelector(listSelector);
    const textOf = (selector) => document.querySelector(selector)?.textContent ?? "";
    return {
      // Keys count up: cr_1, cr_2.
      top: Number(list?.querySelector("[role=option]")?.dataset.key.slice("cr_".length) ?? 0),
      offset: list?.scrollTop,
      isBusy: list?.getAttribute("aria-busy") === "true",
      hasNews: /\d new/.test(textOf(".live-list-newest")),
      isFiltered: /\d of \d/.test(textOf(".timeline [role=status]")),
      text: document.querySelector(boxSelector).value,
    };
  };
  return app.browser.execute(read, LIST, SEARCH_BOX);
}
