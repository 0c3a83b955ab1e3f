import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { connect, DETAIL, openWithAccount, test } from "./support/fixtures.js";

const GROUPS = ".letter-group";

async function expire(endpoint, messages) {
  await endpoint.publish(messages);
  await endpoint.expire();
}

test("a message that expired shows in dead letters, is requeued and reaches the handler", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  const body = '{"id":9007199254740993,"p":1.10}';
  await expire(endpoint, { event_type: "order.paid", body });
  await openWithAccount({ app, creel, account, endpoint, handler }, "Dead letters");
  await app.sees("Not pulled before expiry at Hookbase · 1 event", GROUPS);
  await app.sees("Dead letters 1", "nav");
  await app.click("order.paid");
  await app.sees('{ "id": 9007199254740993, "p": 1.10 }', DETAIL);
  await app.click("History");
  await app.sees("Moved to the DLQ", DETAIL);

  await app.click("Requeue…");
  await app.sees("back in the queue of shop", ".modal");
  expect(await account.calls("POST")).toEqual([]);
  await app.submit("Requeue 1");
  const [request] = await handler.received(1);
  expect(request.body.toString()).toBe(body);
  expect(request.verified).toBe(true);

  await app.sees(request.id, `${DETAIL} .callout`);
  await app.sees("At the provider 0");
  await app.click("Open the event");
  await app.sees(new RegExp(`Signature valid ${request.id}`), DETAIL);
});

test("a requeue that fails part of the way says so, and repeats none", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await account.configure({ keeps_retried: true });
  await expire(endpoint, numbered(230));
  await account.loseReply("POST", "retry");
  await openWithAccount({ app, creel, account, endpoint, handler }, "Dead letters");
  await app.click("Requeue 230");
  await app.submit("Requeue 230");
  await app.sees(/Requeued 0 of 230.*100 were sent with no answer.*130 were not touched/, ".toast");

  await app.click("Requeue 130");
  await app.submit("Requeue 130");
  await app.sees("Requeued 130 dead letters", ".toast");
  const bodies = (await handler.received(230)).map(({ body }) => body.toString());
  expect(new Set(bodies).size).toBe(230);

  const unknown = await app.sees("Requeue outcome unknown", GROUPS);
  expect(unknown).toMatch(/100 events$/);
  await app.press("j");
  await app.click("Requeue again");
  await app.sees("twice", ".modal");
  await app.submit("Requeue again");
  expect(await handler.received(231)).toHaveLength(231);
});

test("a long requeue shows its progress, and can be cancelled", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await expire(endpoint, numbered(230));
  await openWithAccount({ app, creel, account, endpoint, handler }, "Dead letters");
  await app.click("Requeue 230");
  await account.fail("POST", "retry", { status: { status: 429, retry_after: "5" } });
  await app.submit("Requeue 230");
  await app.sees("Requeuing 0 of 230", ".foot-bar");
  await app.click("Cancel");
  await app.sees(/Requeued 100 of 230.*130 were not touched/, ".toast");
  await app.sees("At the provider 130");
});

test("another service's dead letters carry a warning, and deleting them asks first", async ({
  app,
  creel,
  account,
  endpoint,
}) => {
  await expire(endpoint, numbered(2));
  await creel.connect(account);
  await app.open();
  await app.click("Dead letters");
  await app.click("Requeue 2");
  await app.sees("This sends to someone's real service", ".modal");
  await app.submit("Cancel");

  await app.tick("Select all");
  await app.click("Delete 2");
  expect(await account.calls("DELETE")).toEqual([]);
  await app.submit("Delete permanently");
  await app.sees(/^No dead letters$/, "h2");
  expect((await account.api("GET", "outbound-messages/dlq/messages")).data).toEqual([]);
  expect(await account.calls("POST")).toEqual([]);
});

test("without a key it says what it cannot see, and a local one is discarded", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  handler.answer = 500;
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(1));
  await app.open();
  await app.click("Dead letters");
  await app.sees("The provider's DLQ needs an API key");
  await app.click("order.created");
  await app.click("Discard");
  await app.submit("Discard");
  await app.sees("No dead letters in Creel");
  await app.sees("was discarded", DETAIL);
  expect(await creel.json(["events", "list"])).toHaveLength(1);
});

test("a retry on a paused route says so and offers to resume it, in the first order", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  handler.answer = 500;
  await endpoint.publish(numbered(8));
  await app.open();
  await app.sees("Route: paused itself", ".status-bar");
  handler.answer = 200;
  await app.click("Dead letters");
  await app.click("Retry 5");
  await app.sees(/Queued 5 dead letters again.*is paused, so nothing is sent yet/, ".toast");
  await app.click("Resume");
  await handler.received(13);
  expect(handler.ids.slice(5).join(" ")).toBe("m0 m1 m2 m3 m4 m5 m6 m7");
});

test("a requeue goes oldest first, and leaves out what Creel has received unless asked", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(2));
  // It is killed while it rests, before the poll that would acknowledge the two.
  const listen = creel.start(["listen", "--interval", "1h"]);
  await listen.until("both answers", async () => (await creel.find("forward:ok")).length === 2);
  await listen.stop("SIGKILL");
  await expire(endpoint, numbered(10, { from: 2 }));
  await creel.connect(account);
  await app.open();
  await app.click("Dead letters");
  await app.sees("Already received by Creel at Hookbase · 2 events", GROUPS);

  await app.click("Requeue 10");
  await app.submit("Requeue 10");
  const numbers = async (count) =>
    (await handler.received(count)).map(({ body }) => JSON.parse(body).n).join(" ");
  expect(await numbers(12)).toBe("0 1 2 3 4 5 6 7 8 9 10 11");

  await app.sees("At the provider 2");
  await app.tick("Select all");
  await app.click("Requeue 2 already received");
  await app.sees("a second time, with a new id", ".modal");
  await app.submit("Requeue anyway");
  expect(await numbers(14)).toMatch(/11 0 1$/);
});

test("after a requeue's reply is lost, the tabs count what the provider still has", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await expire(endpoint, numbered(3));
  await account.loseReply("POST", "retry");
  await openWithAccount({ app, creel, account, endpoint, handler }, "Dead letters");
  await app.click("Requeue 3");
  await app.submit("Requeue 3");
  await app.sees("most likely worked", ".toast");
  await app.sees(/All 0 In Creel 0 At the provider 0/);
  await app.sees("Probably requeued", GROUPS);
});
