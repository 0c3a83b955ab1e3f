import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { countActivity } from "./support/activity.js";
import { minimise } from "./support/display.js";
import { ROWS, test } from "./support/fixtures.js";

/** Longer than the second after which a visible page redraws its times and asks for its status. */
const WATCHED_MS = 1500;

test("a minimised window does no work, and shows what it missed when it is restored", async ({
  app,
  creel,
  desktop: _,
}) => {
  const url = await creel.addLocal();
  const post = (n) => fetch(url, { method: "POST", body: JSON.stringify({ type: `m${n}` }) });
  await app.open();
  await waitFor("the endpoint to listen", () => post(0).catch(() => false));
  await app.sees("m0", ROWS);
  const takeActivity = await countActivity(app);
  async function activityInAWhile() {
    await sleep(WATCHED_MS);
    return Object.keys(await takeActivity());
  }

  // Only in the second round does the count include the timers that the page started with.
  for (const n of [1, 2]) {
    const restore = await minimise(app);
    await takeActivity();
    await waitFor("the page to rest", async () => (await activityInAWhile()).length === 0);
    expect((await post(n)).ok).toBe(true);
    expect(await activityInAWhile()).toEqual([]);

    await restore();
    await app.sees(`m${n}`, ROWS);
    await app.sees(`Events ${n + 1}`, "nav");
  }

  await post(3);
  await app.sees("m3", ROWS);
  expect(await activityInAWhile()).toEqual(
    expect.arrayContaining(["queries", "messages", "setInterval", "changes"]),
  );
});
