import { expect } from "vitest";
import { verifies } from "../support/handler.js";
import { idsOf, numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";
import { card, openWithAccount, ROWS, test } from "./support/fixtures.js";

const endpointsIn = async (account) => (await account.api("GET", "webhook-endpoints")).data;

async function fillNewEndpoint(app, handler) {
  await app.click("Create polling endpoint");
  await app.tick("order.paid");
  await app.fill({ Name: "orders-dev", "Forward to": handler.url });
}

test("an account is connected, an endpoint created, and its test event forwarded", async ({
  app,
  sandbox,
  account,
  handler,
}) => {
  await app.open();
  await app.click("Connect your account");
  await app.find("summary").click();
  await app.fill({ "API key": "whr_wrong", "Base URL": account.url });
  await app.click("Connect");
  await app.sees(/key/, ".modal [role=alert]");
  await app.fill({ "API key": account.key });
  await app.submit("Connect");
  await app.sees(/Polling Enabled 6/, ".account-table tr");

  await fillNewEndpoint(app, handler);
  await app.submit("Create and start polling");
  await app.sees("Live", card("orders-dev"));

  const [application] = (await account.api("GET", "webhook-applications")).data;
  await app.click("Send test event");
  await app.sees(`real event in your application ${application.name}`, ".modal");
  await app.sees("the type's example", ".modal");
  const payload = '{"id":9007199254740993,"p":1.10}';
  await app.fill({ Payload: payload });
  await app.submit("Send event");

  const [request] = await handler.received(1);
  expect(request.body.toString()).toBe(payload);
  const created = (await endpointsIn(account)).find(({ id }) => id !== sandbox.endpoint.id);
  const { signing_secret } = await sandbox.endpointAt(created.pollUrl).inspect();
  expect(verifies(signing_secret, request)).toBe(true);
  expect((await sandbox.endpoint.inspect()).unacknowledged).toBe(0);
  await app.sees("1 forwarded · 100% success", card("orders-dev"));
  await app.click("Events");
  await app.sees(/order\.paid .*orders-dev Valid 200/, ROWS);
});

test("a creation whose reply is lost is finished without a second endpoint", async ({
  app,
  creel,
  sandbox,
  account,
  handler,
}) => {
  await creel.connect(account);
  await account.loseReply("POST", "webhook-endpoints");
  await app.open();
  await app.click("Endpoints");
  await fillNewEndpoint(app, handler);
  await app.submit("Create and start polling");
  await app.sees("Setup unfinished", card("Setup of orders-dev"));

  await app.click("Finish");
  await app.sees("Live", card("orders-dev"));
  const all = await endpointsIn(account);
  expect(all).toHaveLength(2);
  const created = all.find(({ id }) => id !== sandbox.endpoint.id);
  expect(created.subscriptionCount).toBe(1);
  await sandbox.endpointAt(created.pollUrl).publish(numbered(1));
  await handler.received(1);
  await app.sees("1 forwarded", card("orders-dev"));
  expect(await app.texts(card("Setup of orders-dev"))).toEqual([]);
});

test("an unfinished setup can be undone, which leaves nothing behind", async ({
  app,
  creel,
  account,
  handler,
}) => {
  await creel.connect(account);
  await account.fail("POST", "webhook-subscriptions", { status: { status: 500 } }, 10);
  await app.open();
  await app.click("Endpoints");
  await fillNewEndpoint(app, handler);
  await app.submit("Create and start polling");
  await app.click("Undo");
  expect(await endpointsIn(account)).toHaveLength(2);
  await app.submit("Undo setup");
  expect(await endpointsIn(account)).toHaveLength(1);
  expect(await creel.json(["endpoints", "list"])).toEqual([]);
});

test("a token rotated in the middle of a backlog loses nothing", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  const messages = numbered(900);
  await endpoint.publish(messages.slice(0, 300));
  await openWithAccount({ app, creel, account, endpoint, handler }, "Endpoints");
  await app.sees("Send test event", card("shop"));
  await app.choose("shop", "Rotate the poll token");
  await app.sees("stops working at once, for anyone who has it", ".modal");
  await handler.received(300);

  // A reply that stops half way keeps Creel in the backlog for as long as the test needs.
  await creel.json(["endpoints", "pause", "shop"]);
  await app.sees("Paused", card("shop"));
  await endpoint.publish(messages.slice(300));
  await endpoint.fail("stall");
  const before = (await endpoint.polls()).length;
  await creel.json(["endpoints", "resume", "shop"]);
  await waitFor("the poll that stalls", async () => (await endpoint.polls()).length > before);
  expect((await endpoint.inspect()).unacknowledged).toBe(600);
  await app.submit("Rotate token");

  // Nothing arrives until the stalled poll reaches its deadline of 30 seconds.
  const requests = await handler.received(900, { timeout: 60_000 });
  expect(handler.ids).toEqual(idsOf(messages));
  expect(requests.every(({ verified }) => verified)).toBe(true);
  expect((await endpoint.inspect()).token).not.toBe(endpoint.token);
  await app.sees(/Live.*900 forwarded/, card("shop"));
});

test("after a secret is rotated, forwards carry both signatures until the old one is retired", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await openWithAccount({ app, creel, account, endpoint, handler }, "Endpoints");
  await app.sees("Send test event", card("shop"));
  await app.choose("shop", "Rotate the signing secret");
  await app.submit("Rotate secret");
  await app.sees("Forwards carry both signatures", card("shop"));
  await app.click("Copy new secret");
  await app.sees("Copied the new handler secret");
  await app.choose("shop", "Edit");
  await app.field("Name").click();
  await app.press(["Control", "a"], ["Control", "v"]);
  const copied = await app.field("Name").getValue();
  await app.submit("Cancel");

  async function verdictsOnNext() {
    const from = handler.requests.length;
    await endpoint.publish(numbered(1, { from }));
    await app.click("Poll now");
    const request = (await handler.received(from + 1))[from];
    return { old: request.verified, copied: verifies(copied, request) };
  }
  expect(await verdictsOnNext()).toEqual({ old: true, copied: true });
  await app.click("Retire old secret");
  await app.submit("Retire old secret");
  expect(await verdictsOnNext()).toEqual({ old: false, copied: true });
});

test("a pulled endpoint is resubscribed, disabled, enabled and deleted at the provider", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await openWithAccount({ app, creel, account, endpoint, handler }, "Endpoints");
  await app.sees("Send test event", card("shop"));
  await app.choose("shop", "Subscriptions");
  await app.tick("order.paid");
  await app.submit("Save subscriptions");
  expect(await endpointsIn(account)).toMatchObject([{ subscriptionCount: 5 }]);

  await app.choose("shop", "Disable");
  await app.submit("Disable endpoint");
  expect(await endpointsIn(account)).toMatchObject([{ isDisabled: true }]);
  await app.click("Enable");
  await app.submit("Enable endpoint");
  expect(await endpointsIn(account)).toMatchObject([{ isDisabled: false }]);
  await app.sees("Live", card("shop"));

  await app.choose("shop", "Delete at Hookbase");
  await app.submit("Delete endpoint");
  expect(await endpointsIn(account)).toEqual([]);
  expect(await creel.json(["endpoints", "list"])).toEqual([]);
});

test("a 403 takes away one feature and says why, and the rest work", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await account.fail("GET", "/dlq/", { status: { status: 403 } }, 1000);
  await openWithAccount({ app, creel, account, endpoint, handler }, "Endpoints");
  await app.sees(/cannot read its dead letters.*scope/i, ".account .callout");
  await app.sees("unknown at Hookbase", card("shop"));
  await app.click("Send test event");
  await app.submit("Send event");
  await handler.received(1);

  await app.click("Dead letters");
  await app.sees(/cannot read the dead letters.*scope/i, ".callout");
  await app.sees("No dead letters in Creel");
  await app.sees(/^At the provider$/, ".view-choice");
});

test("an account's lists are read only once their screen is open", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await endpoint.publish(numbered(1));
  await openWithAccount({ app, creel, account, endpoint, handler }, "Routes");
  const calls = async (part) => (await account.calls("GET", part)).length;
  await waitFor("the count of dead letters to be read", () => calls("dlq/stats"));
  await handler.received(1);
  expect(await calls("dlq/messages")).toBe(0);
  expect(await calls("status=pending")).toBe(0);
  await app.click("Dead letters");
  await waitFor("the dead letters to be read", () => calls("dlq/messages"));
});

test("a test event whose reply lists another endpoint brings a warning", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  const endpoints = [
    { id: endpoint.id, url: endpoint.url },
    { id: "other", url: "https://billing.example/hooks" },
  ];
  const body = JSON.stringify({ data: { eventId: "e1", messagesQueued: 2, endpoints } });
  await account.fail("POST", "send-event", { reply: { status: 201, body } });
  await openWithAccount({ app, creel, account, endpoint, handler }, "Endpoints");
  await app.click("Send test event");
  await app.submit("Send event");
  await app.sees(/also went to 1 other endpoint.*billing\.example/, ".toast");
});

test("a refused key is replaced, and disconnecting leaves the polling alone", async ({
  app,
  creel,
  account,
  endpoint,
  handler,
}) => {
  await openWithAccount({ app, creel, account, endpoint, handler }, "Endpoints");
  await app.sees(/Read \d+ s ago/, ".account");
  await account.fail("GET", "webhook-applications", { status: { status: 401 } });
  await app.choose("the account", "Refresh");
  await app.click("Paste new key");
  await app.fill({ "API key": account.key });
  await app.submit("Replace key");
  await waitFor(
    "the refusal to go",
    async () => !(await app.find(".account .callout").isExisting()),
  );

  await app.choose("the account", "Disconnect");
  await app.submit("Disconnect");
  await app.sees("Connect account");
  await app.sees(/^(?!.*Send test event).*Live/, card("shop"));
  await endpoint.publish(numbered(1));
  await handler.received(1);
});
