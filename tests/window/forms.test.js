// What people paste and type into the forms.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { card, connect, ROWS, test } from "./support/fixtures.js";
import { CTRL_ENTER, command } from "./support/keyboard.js";

const MODAL = ".modal";

const envLines = (env) =>
  Object.entries(env)
    .map((pair) => pair.join("="))
    .join("\n");

test("a paste replaces the one before, and a secret's field takes its .env line", async ({
  app,
  sandbox: { svix },
  endpoint,
}) => {
  const paste = (text) => app.fill({ "Paste what you have": text });
  await app.open();
  await app.click("Connect an endpoint");
  await paste(envLines(endpoint.env));
  await app.sees("Filled in the poll URL, poll token and signing secret", MODAL);
  await paste(`${svix.iteratorUrl} ${svix.token}`);
  await app.sees("Filled in the poll URL and polling token.", MODAL);
  expect(await app.field("Signing secret").getValue()).toBe("");
  await paste("rkcs_test_1");
  await app.sees(/Filled in the API key.*Stripe Connect/, MODAL);

  await paste(envLines(endpoint.env));
  await app.sees("Filled in the poll URL, poll token and signing secret", MODAL);
  await app.fill({ Name: "shop" });
  await app.submit("Start polling");
  await app.click("Endpoints");
  await endpoint.rotateToken();
  await app.click("Paste new token");
  await app.fill({ "New poll token": `HOOKBASE_POLL_TOKEN=${endpoint.token}` });
  await app.submit("Save");
  await app.sees(/^shop Live/, card("shop"));
});

test("an endpoint that has moved is given its new URL, and keeps its events", async ({
  app,
  creel,
  sandbox,
  endpoint,
}) => {
  await creel.stock(endpoint, numbered(1));
  await endpoint.fail({ status: { status: 404 } }, 100);
  const moved = await sandbox.addEndpoint();
  await moved.publish(numbered(1, { from: 1 }));
  await app.open();
  await app.click("Endpoints");
  await app.click("Correct the URL");
  await app.fill({
    "Poll URL": moved.url,
    "New poll token": moved.token,
    "New signing secret": moved.signingSecret,
  });
  await app.click("Test connection");
  await app.sees("has a valid signature", MODAL);
  await app.submit("Save");
  await app.sees(/^shop Live/, card("shop"));
  await app.sees("Events 2", "nav");
});

test("a number that is far too large gets the range that is allowed", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await app.open();
  await app.click("Routes");
  await app.click("Add route");
  await app.fill({ Target: "3000", Attempts: "5000000000" });
  await app.click("Save route");
  await app.sees("Choose from 1 to 100.", MODAL);
});

test("an import names ignored fields, and shows the edited events that it added", async ({
  app,
  creel,
}) => {
  const file = join(creel.folder, "events.jsonl");
  writeFileSync(file, '{"type":"order.paid","origin":"edited","body":"{}","author":"jane"}');
  await app.open();
  await app.sees("Import events", ".welcome");
  await app.find("input[type=file]").addValue(file);
  await app.sees("ignored these fields: author", MODAL);
  await app.submit("Show imported events");
  await app.sees("order.paid", ROWS);
});

test("the editor says that it replaced a typed id, and a check names its event", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(1));
  await app.open();
  await app.openEvent("order.created");
  await handler.received(1);
  await command(app, "Check a handler");
  await app.click("Check handler");
  await app.sees("checked with cr_1 (order.created)", MODAL);
  await app.submit("Close");

  await app.press("e");
  await app.fill({ Headers: "webhook-id: mine" });
  await app.press(CTRL_ENTER);
  await app.sees("replaced those that you typed", ".answers");
});

test("Try now says why it has to wait, and Check backlog what it cannot see", async ({
  app,
  creel,
  account,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["endpoints", "pause", "shop"]);
  await endpoint.publish(numbered(300));
  await app.open();
  await app.click("Endpoints");
  await app.click("Check backlog");
  await app.sees(/At least 100 .*API key/, ".toast");
  await creel.connect(account);
  await app.sees(/Waiting about 300/, card("shop"));
  await app.click("Check backlog");
  await app.sees("shows the account's count", ".toast");
  await app.sees(/Waiting about 300/, card("shop"));

  await endpoint.fail({ status: { status: 429, retry_after: "600" } });
  await app.click("Resume");
  await app.click("Try now");
  await app.sees(/cannot be polled yet.*next poll is in \d+ m/, ".toast");
});
