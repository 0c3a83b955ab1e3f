// Takes the manual's pictures: the real window, on events that went the whole way.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { Notifications } from "../../support/notifications.js";
import { numbered, Sandbox } from "../../support/sandbox.js";
import { waitFor } from "../../support/wait.js";
import { App } from "./app.js";
import { addChaos, chooseScenarios, startBilling } from "./billing.js";
import { command } from "./keyboard.js";

const TYPES = ["order.created", "order.paid", "invoice.sent", "order.shipped", "customer.updated"];

const REFUND = `{"orderId":"ord_4817","customer":{"id":"cus_31f","name":"Zoë Example"},\
"ledgerId":9007199254740993,"refund":{"amount":42.10,"currency":"EUR","reason":null},\
"items":[{"sku":"TEA-250","quantity":2}]}`;

const VIEWS = { "Handler failed": "forward:dead", Invoices: "type:invoice.*" };

function messages() {
  const COUNT = 620;
  // Over the last hour, in waves.
  const minutesAgo = (n) =>
    58 * (1 - n / COUNT) + 0.9 * Math.sin(n / 16) + 0.3 * Math.sin(n / 7) + 1.3;
  const all = Array.from({ length: COUNT }, (_, n) => ({
    event_type: TYPES[(n * 7 + (n >> 2)) % TYPES.length],
    occurred_at: new Date(Date.now() - minutesAgo(n) * 60_000).toISOString(),
    body: JSON.stringify({ orderId: `ord_${4206 + n}`, customer: n % 4 ? "cus_31f" : "cus_9Zt" }),
  }));
  Object.assign(all[611], { event_type: "order.refunded", body: REFUND });
  return all;
}

/** Painting lags behind the page, so this waits for two pictures in a row to agree. */
function settledPicture(app) {
  let latest;
  const settled = async () => {
    const before = latest;
    latest = await app.browser.takeScreenshot();
    return latest === before && latest;
  };
  return waitFor("the window to hold still", settled, { interval: 200 });
}

async function events({ app, creel, sandbox, handler }) {
  handler.answer = ({ body }) =>
    body.includes("refund") ? { status: 500, body: "TypeError: refund.reason is null" } : 200;
  await creel.addEndpoint("orders-dev", sandbox.endpoint);
  await creel.json(["routes", "add", handler.url]);
  await sandbox.endpoint.publish(messages());

  await app.open();
  await command(app, "Use the dark theme");
  await app.sees(/ord_4825 .* Valid 200/, "[role=option]:first-child");
  for (const [name, query] of Object.entries(VIEWS)) {
    await app.search(query);
    await app.click("Save view");
    await app.fill({ Name: name });
    await app.submit("Save");
  }
  await app.search("type:order.* since:1h cus_31f");
  await app.sees(/^\d+ of 620 events/, ".timeline");
  await app.openEvent("order.refunded");
  await app.sees(/three times.*ledgerId/, ".detail");
  await app.sees(/1 live Last good poll \d+ s ago .*B stored/, ".status-bar");
}

/** The sandbox and its demo account, beside an endpoint whose handler is not running. */
async function endpoints({ app, creel, sandbox, handler }) {
  await handler.close();
  await app.open();
  await command(app, "Use the light theme");
  await app.click("Try the sandbox");
  await app.sees("sandbox Valid 200", "[role=option]");

  await creel.addEndpoint("orders-dev", sandbox.endpoint);
  await creel.json(["routes", "add", handler.url, "--endpoint", "orders-dev"]);
  const occurred_at = new Date(Date.now() - 134 * 60_000).toISOString();
  await sandbox.endpoint.publish(numbered(214).map((message) => ({ ...message, occurred_at })));
  await app.click("Endpoints");
  await app.sees(/caught up.*peak 2 h.*214 not handled yet/, ".card");
  await app.sees(/^(?!.*Unknown).*Warehouse sync/, ".account-table");
}

/** The sandbox's log, with a delivery that the provider is still trying. */
async function deliveries({ app }) {
  await app.open();
  await command(app, "Use the light theme");
  await app.click("Delivery log");
  await app.click("Try the sandbox's log");
  await app.sees(/Delivered .* 200$/, "[role=option]");
  await app.find('//*[@role="option"][span="Pending"][span[starts-with(., "in ")]]').click();
  await app.sees(/Payload.*\{/, ".detail");
}

/** A handler with an ordering bug, under chaos. */
async function tests({ app, creel }) {
  const handler = await startBilling({ creel, startHandler: Handler.start });
  try {
    await app.open();
    await command(app, "Use the light theme");
    await command(app, "Test a handler");
    const stories = "stripe:checkout\nstripe:refund\nstripe:subscription";
    await chooseScenarios({ app, creel }, handler, stories);
    await addChaos(app);
    await app.submit("Run");
    await app.sees("Failing order", ".orders");
  } finally {
    await handler.close();
  }
}

async function shoot(scene, file) {
  const creel = new Creel();
  const sandbox = await Sandbox.start();
  const handler = await Handler.start();
  let app;
  try {
    await Notifications.start(creel);
    app = await App.start(creel);
    await scene({ app, creel, sandbox, handler });
    writeFileSync(file, await settledPicture(app), "base64");
  } finally {
    await app?.close();
    await Promise.all([handler.close(), sandbox.close(), creel.close()]);
  }
}

const [folder] = process.argv.slice(2);
await shoot(events, join(folder, "events.png"));
await shoot(endpoints, join(folder, "endpoints.png"));
await shoot(deliveries, join(folder, "deliveries.png"));
await shoot(tests, join(folder, "tests.png"));
