import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";
import { card, connect, ROWS, test } from "./support/fixtures.js";
import { turnstile } from "./support/turnstile.js";

const SHOP = card("shop");

function hoursOld(hours, messages) {
  const occurred_at = new Date(Date.now() - hours * 3_600_000).toISOString();
  return messages.map((message) => ({ ...message, occurred_at }));
}

test("a backlog whose oldest message is 2 hours old shows that lag, which falls to 0", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  const rest = hoursOld(1, numbered(250, { from: 100 }));
  await endpoint.publish([...hoursOld(2, numbered(100)), ...rest]);
  const gate = await turnstile(endpoint);
  await connect(creel, { ...endpoint, url: gate.url }, handler);
  await app.open();
  await app.click("Endpoints");
  await app.sees(/Consumer lag Unknown.*Waiting Unknown/, SHOP);

  gate.allowed = 1;
  await app.sees(/Catching up.*Consumer lag 2 h oldest waiting Waiting at least 100/, SHOP);
  gate.allowed = 2;
  await app.sees("Consumer lag 1 h oldest waiting", SHOP);
  gate.allowed = Number.POSITIVE_INFINITY;
  await app.sees(/Live.*Consumer lag 0 s caught up Waiting 0 /, SHOP);
  expect((await endpoint.inspect()).unacknowledged).toBe(0);

  await app.sees(/peak 2 h .*350 events 0 failures/, ".chart");
  // The chart starts when the endpoint was added, in steps of seconds.
  expect((await app.texts(".chart"))[0]).not.toContain("Creel was not polling");
  await app.find(".chart-plot").moveTo();
  await app.sees(/^\d\d:\d\d:\d\d · lag /, ".chart");
});

test("checking the backlog of a paused endpoint acknowledges nothing, and is dated", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["endpoints", "pause", "shop"]);
  await endpoint.publish(hoursOld(2, numbered(3)));
  await app.open();
  await app.click("Endpoints");
  await app.sees(/Consumer lag Unknown.*Waiting Unknown/, SHOP);
  await app.click("Check backlog");
  await app.sees(/Consumer lag 2 h checked \d+ s ago Waiting 3 checked/, SHOP);
  expect((await endpoint.inspect()).unacknowledged).toBe(3);

  await app.click("Resume");
  await app.sees("Live", SHOP);
  await app.choose("shop", "Poll faster");
  await app.sees("every second for", SHOP);
});

test("what a handler has yet to get is kept apart from what Creel has yet to pull", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await handler.close();
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(4));
  await app.open();
  await app.click("Endpoints");
  await app.sees(/Waiting 0 .*4 not handled yet · oldest \d+ s · on order.created m0/, SHOP);
  await handler.open();
  await app.sees(/4 forwarded · 100% success · median \d+ ms/, SHOP);
});

test("a rewind restores a deleted event, and forwards nothing again", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await app.open();
  await app.sees("1 live", ".status-bar");
  await endpoint.publish([...numbered(1), ...numbered(1, { from: 1, type: "order.paid" })]);
  await handler.received(2);
  await app.openEvent("order.paid");
  await app.choose("the event", "Delete");
  await app.sees("A rewind of shop can restore", ".modal");
  await app.submit("Delete event");
  await waitFor("its row to go", async () => (await app.texts(ROWS)).length === 1);

  await app.click("Endpoints");
  await app.choose("shop", "Rewind");
  await app.sees("Read again from", ".modal");
  await app.select("Read again from", (await app.texts(".modal option")).at(-1));
  await app.submit("Rewind");
  await app.sees(/restored/i, `${SHOP} .callout`);
  await app.click("Events");
  await app.sees("order.paid", ROWS);
  expect(await app.texts(ROWS)).toHaveLength(2);
  expect(handler.ids).toEqual(["m0", "m1"]);
});
