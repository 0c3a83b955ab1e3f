import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../../support/wait.js";
import { countActivity } from "../../window/support/activity.js";
import { Desktop } from "../../window/support/desktop.js";
import { minimise } from "../../window/support/display.js";
import { childrenCpuSeconds, shareOfCore } from "../support/usage.js";

/** Longer than the page's slowest timer. */
const SECONDS = 40;
/** For the queries that were under way, and the rest that follows them. */
const SETTLING_MS = 5000;

/** Minimises the window while events go on arriving, and then restores it. */
export async function whileMinimised(app, creel) {
  await Desktop.start(creel);
  const takeActivity = await countActivity(app);
  const restore = await minimise(app);
  await sleep(SETTLING_MS);
  await takeActivity();
  const percent = await shareOfCore(() => childrenCpuSeconds(app.pid), SECONDS);
  const work = Object.values(await takeActivity()).reduce((sum, count) => sum + count, 0);

  const [newest] = await creel.json(["events", "list", "--limit", "1"]);
  await app.browser.execute(timeCatchUp, newest.key);
  await restore();
  const catchUpMs = await waitFor("the newest rows", () =>
    app.browser.execute(() => window.catchUpMs),
  );
  assert.ok((await takeActivity()).queries > 0, "The page's queries were not counted.");
  return { work, percent, catchUpMs };
}

/** Runs in the page. Keys count up: cr_1, cr_2. */
function timeCatchUp(newestKey) {
  const numberOf = (key) => Number(key.slice("cr_".length));
  document.addEventListener("visibilitychange", () => {
    const shownAt = performance.now();
    requestAnimationFrame(function look() {
      const isNew =
        numberOf(document.querySelector("[role=option]").dataset.key) >= numberOf(newestKey);
      if (isNew) window.catchUpMs = performance.now() - shownAt;
      else requestAnimationFrame(look);
    });
  });
}
