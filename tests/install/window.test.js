import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { connect, ROWS, test } from "../window/support/fixtures.js";
import { expectPulledAndForwarded, MESSAGE, outputOf } from "./support.js";

test("the window pulls, forwards, shows and notifies", async ({
  app,
  creel,
  endpoint,
  handler,
  notifications,
}) => {
  await endpoint.configure({ retry_after: 1 });
  await connect(creel, endpoint, handler);
  await app.open();
  // A window that has the focus does not notify.
  const other = await focusAnotherWindow(creel);
  await waitFor("Creel to lose the focus", () => app.browser.execute(() => !document.hasFocus()));

  await endpoint.publish(MESSAGE);
  await expectPulledAndForwarded(endpoint, handler);
  await app.sees(/order\.paid.*Valid 200/, ROWS);
  expect(await outputOf("xdotool", "getwindowfocus")).toBe(other);
  await notifications.find(/order\.paid/);
});

/** Opens a window, gives it the keyboard as a window manager would, and returns its id. */
async function focusAnotherWindow(creel) {
  creel.spawn("xev", ["-name", "elsewhere", "-geometry", "100x100-0-0"]);
  const id = await outputOf("xdotool", "search", "--sync", "--onlyvisible", "--name", "elsewhere");
  await outputOf("xdotool", "windowfocus", "--sync", id);
  return id;
}
