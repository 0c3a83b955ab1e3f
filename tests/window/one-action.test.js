// WebDriver's clicks and keys never count as repeats, so these come from the X server, as a user's do.
import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { lookAtWindow, xdotool } from "./support/display.js";
import { connect, test } from "./support/fixtures.js";
import { CTRL_ENTER } from "./support/keyboard.js";

/** Slow enough for the first click's action to finish, and well within the 400 ms that GTK allows. */
const BETWEEN_CLICKS_MS = 200;

async function doubleClick(app, name) {
  const button = app.find(`//button[starts-with(normalize-space(), "${name}")]`);
  await button.waitForDisplayed();
  const { x, y } = await button.getLocation();
  const window = ["search", "--onlyvisible", "--name", "^Creel$"];
  const move = ["mousemove", "--window", "%1", Math.round(x) + 12, Math.round(y) + 12];
  await xdotool(...window, ...move, "click", "--repeat", 2, "--delay", BETWEEN_CLICKS_MS, 1);
}

test("a double click, or a key that is held, acts once", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await creel.json(["routes", "pause", handler.url]);
  await endpoint.publish(numbered(5));
  await app.open();
  await lookAtWindow(creel);
  await app.click("Routes");
  await app.sees("Queued 5", ".card");

  await doubleClick(app, "Step");
  await app.sees("Queued 4", ".card");
  await doubleClick(app, "Skip");
  await app.sees("Queued 3", ".card");
  // Skip has the focus, and the key repeats after 660 ms.
  await xdotool("keydown", "Return", "sleep", 1.2, "keyup", "Return");
  await app.sees("Queued 2", ".card");
  // The second click lands on Pause.
  await doubleClick(app, "Resume");
  await app.sees("Up to date", ".card");
  expect(handler.ids).toEqual(["m0", "m3", "m4"]);

  await app.press("n");
  await app.fill({ Type: "sent.by.enter\n" });
  await app.fill({ Type: "sent.by.click" });
  await doubleClick(app, "Send");
  await app.sees("200", ".answers");
  await app.fill({ Type: "sent.by.keys" });
  await app.press(CTRL_ENTER);
  await handler.received(5);
  const composed = await creel.json(["events", "list", "is:composed"]);
  expect(composed.map(({ type }) => type)).toEqual(["sent.by.keys", "sent.by.click"]);
});
