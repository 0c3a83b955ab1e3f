import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { connect, DETAIL, ROWS, test } from "./support/fixtures.js";

const WRONG_SECRET = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;

test("a wrong secret holds events, and correcting it releases them", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, { ...endpoint, signingSecret: WRONG_SECRET }, handler);
  await endpoint.publish(numbered(3));
  await app.open();
  await app.sees("Invalid Held", ROWS);

  await app.press("j");
  await app.sees("Signature invalid", DETAIL);
  await app.press("r");
  await app.sees(/held/i, ".toast");
  await app.click("Correct the secret");
  await app.fill({ "New signing secret": endpoint.signingSecret });
  expect(handler.requests).toEqual([]);
  await app.submit("Save");

  await app.sees("3 held events released, 0 still held");
  await app.sees("Signature valid", DETAIL);
  const requests = await handler.received(3);
  expect(handler.ids).toEqual(["m0", "m1", "m2"]);
  expect(requests.every(({ verified }) => verified)).toBe(true);
});

test("releasing a held event asks first", async ({ app, creel, endpoint, handler }) => {
  await connect(creel, { ...endpoint, signingSecret: WRONG_SECRET }, handler);
  await endpoint.publish(numbered(2));
  await app.open();
  await app.sees("Invalid Held", ROWS);
  await app.press("j");
  await app.click("Release");
  await app.submit("Cancel");

  await app.press("j");
  await app.sees("m0", DETAIL);
  await app.click("Release");
  await app.submit("Release and forward");
  await app.sees("Invalid 200", ROWS);
  expect(handler.ids).toEqual(["m0"]);
});

test("a dead letter shows the handler's HTML as text, and is retried", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  const trace = '<h1 id="trace">TypeError</h1><img src="x" onerror="document.body.remove()">';
  handler.answer = { status: 500, headers: { "content-type": "text/html" }, body: trace };
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(1));
  await app.open();
  await app.sees("500 · gave up", ROWS);

  await app.click("Dead letters");
  await app.sees(/Handler answered 500.*1 event/, ".letter-group");
  await app.click("order.created");
  await app.sees("answered 500 three times", DETAIL);
  await app.click("Attempts 3");
  await app.sees(trace, ".attempt pre");
  await app.sees("content-type text/html", ".attempt");
  expect(await app.find("#trace").isExisting()).toBe(false);

  handler.answer = 200;
  await app.tick("Select all");
  await app.click("Retry 1 selected");
  await app.sees("No dead letters");
  await app.sees(/^200/, ".attempt summary");
  expect(handler.ids).toEqual(["m0", "m0", "m0", "m0"]);
});

test("a refused token stops the endpoint until a new one is pasted", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await endpoint.rotateToken();
  await endpoint.publish(numbered(1));
  await app.open();
  await app.sees("Creel cannot poll shop");
  await app.click("Show endpoints");
  await app.sees(/Token refused.*Consumer lag Unknown.*Waiting Unknown/, ".card");

  await app.click("Paste new token");
  await app.fill({ "New poll token": endpoint.token });
  await app.submit("Save");
  await app.sees("1 live", ".status-bar");
  await handler.received(1);
});

test("a fault in drawing is explained, and leaves the forwarding alone", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await app.open();
  await app.sees("1 live", ".status-bar");
  await app.browser.execute(() => {
    window.parseDate = Date.parse;
    Date.parse = undefined;
  });
  await app.sees(/Creel could not show this.*TypeError/);
  await endpoint.publish(numbered(1));
  await handler.received(1);

  await app.browser.execute(() => {
    Date.parse = window.parseDate;
  });
  await app.click("Try again");
  await app.sees("order.created shop Valid 200", ROWS);
});
