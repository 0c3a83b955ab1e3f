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
  await app.sees("Requeuing 0 of 230", ".letter-bar");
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
  await app.submit("Delete for good");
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
