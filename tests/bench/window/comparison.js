import { waitFor } from "../../support/wait.js";
import { wheel, xdotool } from "../../window/support/display.js";
import { range, signed } from "../support/events.js";
import { page } from "../support/hookbase.js";
import { number, progress } from "../support/report.js";
import { gapsDuring } from "./stalls.js";

const BODY_BYTES = 5e6;
const RECORDS = 64_000;

/** For each pair of bodies: how it differs, and what the comparison must find. */
const PAIRS = [
  { type: "large.few", isChanged: (n) => n % 20_000 === 10_000, differences: /^3 differences/ },
  { type: "large.many", isChanged: () => true, differences: /^64,000 differences/ },
];

/** Compares each pair as a user would, and gives the page's longest gaps for each. */
export async function compareLargeBodies(app, creel, hookbase) {
  const events = PAIRS.flatMap(({ type, isChanged }) =>
    [() => false, isChanged].map((changes, side) =>
      signed({ id: `${type}.${side}`, type, body: largeBody(changes) }),
    ),
  );
  // Made beforehand, and one event a page, so that the mocks of the load never wait for long.
  const pages = events.map((event, index) => page([event], { end: index + 1, done: false }));
  const last = page([], { end: events.length, done: true });
  await creel.addEndpoint(
    "bench-large",
    hookbase.addEndpoint((position) => pages[position] ?? last),
  );

  const gaps = [];
  for (const { type, differences } of PAIRS) {
    await app.search(`type:${type}`);
    await waitFor(`both events of ${type}`, async () => {
      const types = await app.texts(".rows[aria-busy=false] [role=option] > code");
      return types.join() === `${type},${type}`;
    });
    await xdotool("key", "X");
    await app.sees("2 ticked", ".tick-bar");
    gaps.push(await gapsDuring(app, () => compare(app, differences)));
    progress(`Comparing ${type}: ${number(gaps.at(-1).timer)} ms`);
  }
  await app.click("Clear the search");
  return gaps;
}

/** Opens the comparison, steps and scrolls through it, shows all lines and the raw bodies, and closes it. */
async function compare(app, differences) {
  await app.find(".tick-bar").$("button=Compare").click();
  await app.sees(differences, ".modal output");
  await xdotool("key", "--delay", 300, "n", "n", "n", "N");
  await app.sees(/^Difference 2 of/, ".modal output");
  await app.tick("Show unchanged lines");
  await wheel("down", 60);
  await waitFor("the comparison to scroll", () =>
    app.find(".cm-mergeView").getProperty("scrollTop"),
  );
  await app.click("Raw body");
  await app.sees("more characters", ".modal .code-fold");
  await app.submit("Close");
}

/** An export as JSON, which has about 380,000 lines once it is laid out. */
function largeBody(isChanged) {
  const records = range(RECORDS).map((n) => ({
    id: `ord_${n}`,
    customer: `cus_${n % 997}`,
    total: 1000 + ((n * 31) % 4000) + (isChanged(n) ? 4321 : 0),
    status: "shipped",
  }));
  const room = BODY_BYTES - JSON.stringify({ records, note: "" }).length;
  return JSON.stringify({ records, note: "x".repeat(room) });
}
