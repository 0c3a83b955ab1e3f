import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { connect, ROWS, test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";

test("a route made in the form sends what it was told to, with its own secret", async ({
  app,
  creel,
  endpoint,
  startHandler,
}) => {
  const secret = `whsec_${Buffer.alloc(32, 1).toString("base64")}`;
  const handler = await startHandler({ secret });
  await creel.addEndpoint("shop", endpoint);
  await app.open();
  await app.click("Routes");
  await app.click("Add route");
  await app.tick("Sign with a secret of its own, not the endpoint's");
  await app.fill({
    Target: handler.url,
    "Event types": "order.*",
    "Extra headers": "X-Team: payments",
    "The route's secret": secret,
  });
  await app.submit("Save route");

  await app.click("Copy handler secret");
  await app.sees("Copied the handler secret");
  await app.click("More for order.*");
  await app.click("Edit");
  await app.field("Target").click();
  await app.press(["Control", "a"], ["Control", "v"]);
  expect(await app.field("Target").getValue()).toBe(secret);
  await app.fill({ Target: `${handler.url}/edited` });
  await app.submit("Save route");

  await endpoint.publish([...numbered(1, { type: "invoice.paid" }), ...numbered(1, { from: 1 })]);
  const [request] = await handler.received(1);
  const headers = { "x-team": "payments" };
  expect(request).toMatchObject({ id: "m1", path: "/hook/edited", verified: true, headers });
});

test("a queue that waits for its handler says so, and can be cleared", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await handler.close();
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(4));
  await app.open();
  await app.click("Routes");
  await app.sees(/Waiting for the handler.*Queued 4/, ".card");
  await app.click("More for *");
  await app.click("Clear queue");
  await app.sees(`4 events queued for localhost:${handler.port}/hook`, ".modal");
  await app.submit("Clear queue");
  await app.click("Events");
  await app.sees("Valid Skipped", ROWS);
});

test("changes made from the command line show in the open window", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await app.open();
  await app.sees("Try the sandbox");
  await connect(creel, endpoint, handler);
  await app.sees("No events yet");
  await app.sees("Routes 1", "nav");

  await creel.json(["endpoints", "pause", "shop"]);
  await app.sees("Polling is paused");
  await endpoint.publish(numbered(1));
  await creel.json(["endpoints", "resume", "shop"]);
  await app.sees("order.created shop Valid 200", ROWS);
  await app.search("is:held");
  await app.sees("No events match");

  await creel.json(["endpoints", "remove", "shop", "--yes"]);
  await app.sees("Try the sandbox");
});

test("a route with a query takes past events, and is stepped through", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  const order = (id, total) => ({ id, event_type: "order.paid", body: `{"total":${total}}` });
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish([order("a", 500), order("small", 5), order("b", 600), order("c", 700)]);
  await app.open();
  await app.sees("Events 4", "nav");
  await app.click("Routes");
  await app.click("Add route");
  await app.fill({ Target: handler.url, "Only events that match": "staus:500" });
  await app.sees("staus", "[aria-invalid=true] + .hint");
  await app.fill({ "Only events that match": "body.total>100" });
  await app.tick("Also send past events, after a count");
  await app.click("Save route");
  await app.sees("3 events will be sent", ".forecast");

  // It sits at a breakpoint.
  handler.answer = () => new Promise(() => {});
  await app.submit("Send 3 events");
  await app.sees(/In flight order\.paid.*no answer for \d+ s/, ".queue-head");
  await app.click("Cancel request");
  await app.sees(/Paused.*Queued 3.*Next order\.paid/, ".card");
  await app.sees("is paused", ".toast");

  handler.answer = 200;
  await command(app, `Step localhost:${handler.port}`);
  await app.sees(/Paused.*Queued 2/, ".card");
  await command(app, "Skip the next event");
  await app.sees(/Paused.*Queued 1/, ".card");
  await endpoint.publish([order("tiny", 1), order("d", 800)]);
  await app.sees(/Paused.*Queued 2/, ".card");
  await app.press(".");
  await app.sees(/Paused.*Queued 1/, ".card");
  expect(handler.ids).toEqual(["a", "a", "c"]);
  await app.click("Resume");
  await app.sees("Up to date", ".card");
  expect(handler.ids).toEqual(["a", "a", "c", "d"]);
});
