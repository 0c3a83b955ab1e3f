import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";
import { SEARCH_BOX } from "./support/app.js";
import { card, ROWS, test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";

const STATUS_BAR = ".status-bar";

test("notifications are set up, and the window keeps its choices and its place", async ({
  app,
  creel,
  endpoint,
  notifications,
}) => {
  const [message] = numbered(1);
  await creel.stock(endpoint, [{ ...message, occurred_at: "2020-02-29T23:45:10Z" }]);
  await app.open();
  await app.click("Settings");

  await app.click("Add rule");
  await app.fill({ "Tell me of": "staus:500" });
  await app.sees("staus", "[aria-invalid=true] + .hint");
  await app.click("Save rule");
  await app.sees("staus", ".modal [role=alert]");
  await app.fill({ "Tell me of": "type:invoice.*" });
  await app.submit("Save rule");
  await app.select("Lag threshold", "Past 15 minutes");
  await app.click("Hide content");
  await command(app, "Turn off notifications for shop");
  await app.sees("shop Off", ".setting-list");
  await app.click("Send a test");
  await notifications.find(/Creel can notify you/);

  await command(app, "Snooze notifications for 1 hour");
  await app.sees(/Snoozed until .*\d\d:\d\d/, STATUS_BAR);
  await app.click("Dark");
  await app.click("UTC");
  await app.click("Endpoints");
  await app.sees("Notifications off", card("shop"));
  await app.choose("shop", "Turn on notifications");
  await app.click("Events");
  await app.search("type:order.*");
  await app.sees("29 Feb 2020 23:45:10", ROWS);
  await app.click("Settings");

  await app.browser.refresh();
  await app.sees(/type:invoice\.\*.*Hide content.*screen\. On.*shop On/, card("Notifications"));
  expect(await app.find('[aria-label="Lag threshold"]').getValue()).toBe("900");
  expect(await app.find("html").getAttribute("data-theme")).toBe("dark");
  await command(app, "End the snooze");
  await app.sees(/^(?!.*Snoozed).*Times in UTC/, STATUS_BAR);
  await app.click("Events");
  expect(await app.find(SEARCH_BOX).getValue()).toBe("type:order.*");

  await command(app, "Run the doctor");
  await app.sees(/Creel \d.*Pass.*shop/, ".modal");
  await app.click("Copy report");
  await app.sees("Copied the report", ".toast");
});

test("deleting by query or by retention counts first, and spares what is starred", async ({
  app,
  creel,
  endpoint,
}) => {
  const bulky = numbered(40, { from: 5, type: "file.stored" }).map((message) => ({
    ...message,
    body: message.body.padEnd(200_000),
  }));
  await creel.stock(endpoint, [...numbered(1, { type: "a.kept" }), ...numbered(4, { from: 1 })]);
  await endpoint.publish(bulky);
  await creel.drain([]);
  await app.open();
  await app.search("type:a.kept");
  await app.openEvent("a.kept");
  await app.sees("a.kept", ".detail");
  await app.press("s");
  await waitFor("the star", async () => (await creel.find("is:starred")).length === 1);

  await app.search("-type:file.stored");
  await app.sees("5 of 45 events");
  await command(app, "Delete all that match");
  await app.sees("4 events will be deleted 1 protected will stay", ".modal");
  await app.submit("Delete 4 events");
  await app.sees("1 of 41 events");

  await app.click("Settings");
  await app.sees(/Protected 1 .*kept for 90 days and up to 5 GB/, card("Retention"));
  await app.sees(creel.dataDir, ".setting code");
  await app.click("Delete events");
  await app.sees("Waiting for a valid query", ".modal");
  await app.fill({ "Events that match": "until:now" });
  await app.sees("40 events will be deleted 1 protected", ".modal");
  await app.submit("Cancel");

  await app.fill({ Days: "1,5" });
  await app.click("Save limits");
  await app.sees('"1,5" is not a whole number', "[role=alert]");
  await app.fill({ Days: "30" });
  await app.select("Unit of the size", "MB");
  await app.click("Save limits");
  await app.sees(/Delete about \d+ events\?/, ".modal");
  await app.submit("Cancel");
  expect(await creel.find("type:file.stored")).toHaveLength(40);

  await app.click("Save limits");
  await app.sees("30 days and up to 5 MB", ".modal");
  await app.submit("Save and delete");
  const [, deleted] = (await app.sees("up to 5 MB Deleted", ".toast")).match(/Deleted (\d+)/);
  expect(await creel.find("type:file.stored")).toHaveLength(40 - deleted);
  expect(await creel.find("is:starred")).toEqual(["m0"]);
});

test("a run in a terminal shows, and the queue that it leaves can be discarded", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await handler.close();
  await creel.addEndpoint("shop", endpoint);
  const run = await creel.listen(["-f", handler.url]);
  await endpoint.publish(numbered(3));
  await app.open();
  await app.click("1 terminal run");
  await app.sees(/shop Live.*Waiting for the handler 3 queued/, card(`Process ${run.child.pid}`));

  await run.stop();
  await app.sees("creel listen ended and left 3 queued events", ".card");
  await app.sees(/^(?!.*terminal run).*3 left behind/, STATUS_BAR);
  await app.click("Discard");
  await app.sees(`3 queued events for localhost:${handler.port}`, ".modal");
  await app.submit("Discard");
  await app.sees("No routes yet");
  expect(await creel.find()).toHaveLength(3);
});
