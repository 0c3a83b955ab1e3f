// The wheel and the keys come from the X server, as WebDriver's would run scripts in the page.

import { waitFor } from "../../support/wait.js";
import { SEARCH_BOX } from "../../window/support/app.js";
import { xdotool } from "../../window/support/display.js";

const LIST = ".rows[role=listbox]";
const [WHEEL_UP, WHEEL_DOWN] = [4, 5];
/** Each has matches in the load, whatever the folder holds. */
const QUERIES = ["invoice", "type:order.created refund", "cus_ kettle", "forward:ok since:1h"];

export async function pointAtList(app) {
  const centre = await app.browser.execute((list) => {
    const { x, y, width, height } = document.querySelector(list).getBoundingClientRect();
    return [x + width / 2, y + height / 2].map(Math.round);
  }, LIST);
  await xdotool(
    "search",
    "--onlyvisible",
    "--name",
    "^Creel$",
    "mousemove",
    "--window",
    "%1",
    ...centre,
  );
}

/** Down several hundred rows, part of the way up, and back to the newest. */
export async function scroll(app) {
  const wheel = (button, clicks) => xdotool("click", "--repeat", clicks, "--delay", 25, button);
  const start = await look(app);
  await wheel(WHEEL_DOWN, 160);
  await until(app, "older rows", ({ top }) => top < start.top);
  await wheel(WHEEL_UP, 60);
  await until(app, "word of new rows", ({ hasNews }) => hasNews);
  // A list that is still gliding can glide on from the top, and then a user presses again.
  await until(app, "newer rows", async ({ top, offset }) => {
    if (offset > 0) await xdotool("key", "g");
    return offset === 0 && top > start.top;
  });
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
      top: Number(list?.querySelector("[role=option]")?.id.slice("cr_".length) ?? 0),
      offset: list?.scrollTop,
      isBusy: list?.getAttribute("aria-busy") === "true",
      hasNews: /\d new/.test(textOf(".live-list-newest")),
      isFiltered: /\d of \d/.test(textOf(".timeline [role=status]")),
      text: document.querySelector(boxSelector).value,
    };
  };
  return app.browser.execute(read, LIST, SEARCH_BOX);
}
