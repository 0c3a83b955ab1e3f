import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";
import { DETAIL, test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";
import { openAtSmallest } from "./support/tour.js";

test("an error and an export's path go away by themselves, and leave a list's buttons free", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, numbered(2));
  await openAtSmallest(app, creel);
  await app.openEvent("order.created");
  await app.sees("Replay", DETAIL);
  await app.press("r");
  await app.sees("No route takes this event", ".toast");
  await app.press("r", "Escape", ["Shift", "x"]);
  await app.sees("2 ticked", ".foot-bar");
  await command(app, "Export the ticked");
  await app.sees("Exported 2 events", ".toast");
  expect(
    (await app.texts(".toast")).filter((text) => text.includes("No route")).length,
  ).toBeLessThan(2);

  const overlap = () =>
    document.querySelector(".toasts").getBoundingClientRect().bottom -
    document.querySelector(".foot-bar").getBoundingClientRect().top;
  expect(await app.browser.execute(overlap)).toBeLessThanOrEqual(0);
  await waitFor("the toasts to go", async () => (await app.texts(".toast")).length === 0);
});
