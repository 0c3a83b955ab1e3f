import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { reservePort } from "../support/ports.js";
import { numbered } from "../support/sandbox.js";
import { addChaos, chooseScenarios, startBilling } from "./support/billing.js";
import { DETAIL, ROWS, test } from "./support/fixtures.js";
import { CTRL_ENTER, command, focusIn } from "./support/keyboard.js";
import { acme, addTunnel, linear, push, shopify, slack } from "./support/requests.js";
import { startTour } from "./support/tour.js";

// Nothing in these offers a place to break a line.
const long = (start, length) => start.padEnd(length, "_europe_west_staging");
const [SHOP, PAYMENTS] = [long("shop", 100), long("payments", 100)];
const TYPE = long("order.refunded.", 150);
const PATH = long("/", 180);

const PATIENCE = { timeout: 300_000 };

async function dismiss(app) {
  await app.press("Escape");
  await app.find(".modal").waitForExist({ reverse: true });
  await focusIn(app, "#root");
}

/** Opens a dialog from the palette, checks it, and closes it. */
async function visit(app, stop, name, words, shows = /./) {
  await command(app, words);
  await app.sees(shows, ".modal:has(.modal-footer)");
  await focusIn(app, ".modal");
  await stop(name);
  await dismiss(app);
}

test(
  "empty and failing screens are accessible",
  PATIENCE,
  async ({ app, creel, endpoint, log }) => {
    const stop = await startTour(app, creel);
    await app.sees("Try the sandbox");
    await app.press("Tab");
    await stop("welcome");
    await visit(app, stop, "add-endpoint", "Add an endpoint");
    await visit(app, stop, "add-tunnel", "Receive through a tunnel", "ngrok http");
    for (const [key, name, shows] of [
      ["3", "dead-letters-empty", "No dead letters"],
      ["4", "log-empty", "Did they send it"],
      ["5", "routes-empty", "No routes yet"],
    ]) {
      await app.press(key);
      await app.sees(shows, "main");
      await stop(name);
    }
    await visit(app, stop, "add-route", "Add a route");
    await visit(app, stop, "shortcuts", "Show the keyboard");

    await creel.addEndpoint(SHOP, endpoint);
    await creel.addLog(PAYMENTS, log);
    await app.press("2");
    await app.sees("No events yet");
    await stop("events-empty");

    await Promise.all([endpoint.rotateToken(), log.rotateKey()]);
    await app.sees("Creel cannot poll");
    await stop("events-failing");
    await app.click("Show endpoints");
    await app.sees(/Token refused/, ".card");
    await app.sees(/Key refused/, ".card");
    await stop("endpoints-failing");
    await app.press("4");
    await app.sees("Creel cannot read");
    await stop("log-failing");
    await visit(app, stop, "doctor", "Run the doctor", /Creel \d/);
  },
);

test(
  "busy screens with very long names are accessible",
  PATIENCE,
  async ({ app, creel, account, endpoint, log, handler, startHandler }) => {
    const absent = await startHandler();
    await absent.close();
    handler.answer = ({ body }) =>
      body.includes("null") ? { status: 500, body: long("TypeError: ", 300) } : 200;
    const refund = (reason) => ({
      event_type: TYPE,
      headers: [[long("x-trace", 80), long("", 200)]],
      body: JSON.stringify({ orderId: long("ord", 120), amount: 42.1, reason }),
    });
    await endpoint.publish(refund("expired"));
    await endpoint.expire();
    await endpoint.publish([
      ...numbered(30),
      { event_type: "order.paid", body: "{}", flaw: "wrong_signature" },
      refund("damaged"),
      refund(null),
    ]);
    const created_at = new Date(Date.now() - 600_000).toISOString();
    const delivery = (status) => ({ event_type: TYPE, status, created_at, payload: '{"n":1}' });
    await log.append(["delivered", "pending", "failed"].map(delivery));
    await creel.addEndpoint(SHOP, endpoint);
    await creel.addLog(PAYMENTS, log);
    await creel.connect(account);
    for (const { url } of [handler, absent]) {
      await creel.json(["routes", "add", url + PATH, "--endpoint", SHOP]);
    }

    const stop = await startTour(app, creel);
    await app.sees(/500 at :/, ROWS);
    await app.search(`type:order.* endpoint:${SHOP}`);
    await app.click("Save view");
    await app.fill({ Name: long("Orders", 60) });
    await app.submit("Save");
    await app.sees("33 of", ".timeline");
    await app.find(ROWS).moveTo();
    await app.find(`${ROWS} .event-star`).click();
    await app.find(`${ROWS} .checkbox`).click();
    await app.find(`${ROWS}:has(.starred):has(.checked)[aria-selected=false]`).waitForExist();
    await stop("events");
    await app.press("j");
    await app.sees(/three times.*orderId/, DETAIL);
    await app.press("o");
    await stop("event-body");
    for (const [key, tab] of Object.entries({ h: "Headers", v: "Signature", a: "Attempts" })) {
      await app.press(key);
      await app.sees(tab, "[role=tab][aria-selected=true]");
      await stop(`event-${tab.toLowerCase()}`);
    }
    await app.press(["Control", "k"]);
    await focusIn(app, "[aria-label=Command]");
    await stop("palette");
    await dismiss(app);
    await visit(app, stop, "compare", "Compare with the prev", "damaged");
    await visit(app, stop, "replay", "Replay all", "will be sent");
    await app.press("e");
    await focusIn(app, "[aria-label='Body to send']");
    await app.press(CTRL_ENTER);
    await app.sees("500", ".answers");
    await stop("edit-and-send");
    await app.submit("Close");

    await app.press("3");
    await app.sees("Not pulled before expiry", ".letter-group");
    await app.sees("Sending waits", ".toast");
    await stop("dead-letters");
    await app.click("Hide the progress");
    await focusIn(app, "main");
    await app.press("j", ["Shift", "x"]);
    await app.sees("orderId", DETAIL);
    await stop("dead-letter");
    await app.press("j");
    await app.sees(/Requeue.*"expired"/, DETAIL);
    await stop("dead-letter-at-provider");

    await app.press("4");
    await app.sees("Failed", ROWS);
    await app.press("j");
    await app.sees('"n"', DETAIL);
    await stop("log");
    await app.press("Escape");
    await app.click("Reconcile");
    await app.click("Read and compare");
    await app.sees("never handled", ".report-groups");
    await stop("reconcile");

    await app.press("1");
    await app.sees("Waiting for the handler", ".card");
    await stop("endpoints");
    await scrollToEnd(app);
    await stop("endpoints-end");

    await app.press("5");
    await app.sees("Success rate", ".card");
    await stop("routes");
    await app.choose("", "Remove");
    await stop("remove-route");
    await app.submit("Remove route");
    await app.sees("Routes 1", "nav");
    await stop("route-removed");

    await app.press("6");
    await app.sees("Retention", ".card");
    await stop("settings");
    await app.browser.execute(() => document.querySelector(".cards").scrollBy(0, 480));
    await stop("settings-middle");
    await scrollToEnd(app);
    await stop("settings-end");
  },
);

test("the screens of a tunnel are accessible", PATIENCE, async ({ app, creel, handler }) => {
  const port = await reservePort();
  await addTunnel(creel, port, handler, ["slack", "linear"]);
  const stop = await startTour(app, creel);
  await app.sees("1 live", ".status-bar");
  await push(port, `${PATH}?token=a`, acme());
  await push(port, "/linear", linear());
  await push(port, "/slack/actions?token=a", slack());
  await push(port, "/shopify/orders", shopify("orders/create"));

  await app.click("Endpoints");
  await app.sees("It verifies Linear and Slack", ".card");
  await stop("tunnel-card");
  await app.click("Secrets and replies");
  await app.fill({ "Paste your .env": "SHOPIFY_API_SECRET=a" });
  await app.sees("Use the ticked", ".modal");
  await stop("tunnel-secrets");
  await app.fill({ "Also listen on": "127.0.0.2" });
  await stop("tunnel-replies");
  await dismiss(app);

  await app.press("2");
  await app.sees("orders/create", ROWS);
  await stop("tunnel-events");
  await app.openEvent("block_actions");
  await app.sees("Zoë", DETAIL);
  await stop("tunnel-event");
  await visit(app, stop, "curl", "Copy as curl for");
  await app.openEvent("Issue");
  await app.sees("may be too old", DETAIL);
  await visit(app, stop, "tunnel-edit", "Edit and send", "Set the time");
  for (const [type, button, name] of [
    ["orders/create", "Add the Shopify secret", "add-secret"],
    ["orders/create", "Let through", "let-through"],
    ["acme.ping", "Define its scheme", "define-scheme"],
  ]) {
    await app.openEvent(type);
    await app.sees(button, DETAIL);
    if (name !== "let-through") await stop(`held-before-${name}`);
    await app.click(button);
    await focusIn(app, ".modal");
    await stop(name);
    await dismiss(app);
  }
});

test("the Tests screen is accessible", PATIENCE, async ({ app, creel, startHandler }) => {
  const handler = await startBilling({ creel, startHandler });
  const stop = await startTour(app, creel);
  await app.press("7", "Tab");
  await app.sees("Find ordering bugs", "main");
  await stop("tests-empty");
  await app.click("Choose scenarios");
  await chooseScenarios({ app, creel }, handler, "stripe:refund\nstripe:subscription");
  await addChaos(app);
  await stop("tests-form");
  await app.submit("Run");
  await app.sees("Failing order", ".orders");
  await stop("tests-failure");
  await app.press("d", "s");
  await app.sees("Send step 1", ".foot-bar:not(:has([aria-busy=true]))");
  await app.press("s");
  await app.sees("Reply", ".steps");
  await stop("tests-steps");
  await app.press("a");
  await app.sees("received", ".request-detail");
  await stop("tests-requests");

  writeFileSync(
    join(creel.folder, "creel.toml"),
    `[[test]]\nname = "${long("billing", 60)}"\nscenarios = ["stripe:refund"]
     target = "${handler.url}${PATH}"\nsecret_env = "STRIPE_WEBHOOK_SECRET"
     reset = "${long("./reset", 150)}"\n`,
  );
  await command(app, "Run a project's tests");
  await app.fill({ Project: creel.folder });
  await app.sees("Run the command", ".modal");
  await stop("tests-project");
});

function scrollToEnd(app) {
  return app.browser.execute(() => document.querySelector(".cards").scrollBy(0, 10_000));
}
