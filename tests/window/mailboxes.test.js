import Stripe from "stripe";
import { expect } from "vitest";
import { signedRequest, vendorNamed } from "../support/vendors.js";
import { card, DETAIL, test } from "./support/fixtures.js";

const MODAL = ".modal";

test("a public URL is made after a warning, is shown on request, and feeds a handler", async ({
  app,
  sandbox: { svixPlay, hookdeck },
  handler,
}) => {
  const paddle = vendorNamed("paddle");
  await app.open();
  await app.click("Get a public URL");
  await app.sees(/third party's test service.*production data.*handshake/s, MODAL);
  await app.fill({ "Base URL": svixPlay.url, Name: "shop", "Forward to": handler.url });
  await app.submit("Get a public URL");
  expect(await app.sees("Whoever has it can read", card("shop"))).not.toContain(svixPlay.token);
  await app.click("Show URL");
  await app.sees(svixPlay.publicUrl, card("shop"));
  await app.click("Hide URL");

  await app.click("Secrets…");
  expect(await app.sees("Let through unverified", MODAL)).not.toMatch(/sender gets|Public URL/);
  await app.fill({ "Paste your .env file": `PADDLE_WEBHOOK_SECRET=${paddle.secret}` });
  await app.click("Use the ticked secrets");
  await app.submit("Save");
  await app.sees("It verifies Paddle", card("shop"));
  const { headers, body } = signedRequest(paddle);
  await svixPlay.receive({ headers, body });
  await app.click("Poll now");
  expect(`${(await handler.received(1))[0].body}`).toBe(body);
  await app.click("Events");
  await app.openEvent(paddle.type);
  await app.sees(/Signature valid.*In the mailbox .* pulled/s, DETAIL);

  await app.click("Endpoints");
  await app.click("Add endpoint");
  await app.select("Provider", "Hookdeck");
  await app.fill({ "Base URL": hookdeck.url, "API key": hookdeck.token, Name: "deck" });
  await app.click("List sources");
  await app.find(`option[value="${hookdeck.source}"]`).waitForExist();
  await app.select("Sources in this project", `storefront · ${hookdeck.source}`);
  await app.submit("Start polling");
  await app.sees("Live", card("deck"));
  await app.find(card("deck")).$("button=Show URL").click();
  await app.sees(hookdeck.publicUrl, card("deck"));
});

test("a Probot .env file adds an app, and Stripe's further streams get a route", async ({
  app,
  sandbox,
  handler,
}) => {
  const [github, { stripe }] = [await sandbox.githubApp(), sandbox];
  await app.open();
  await app.click("Connect an endpoint");
  const env = `APP_ID=${github.appId}\nPRIVATE_KEY=${JSON.stringify(github.token)}\nWEBHOOK_SECRET=dev`;
  // Typing a key would take a minute.
  await app.field("Paste what you have").click();
  await app.browser.execute((text) => document.execCommand("insertText", false, text), env);
  await app.sees("Filled in the app id, private key and signing secret", MODAL);
  await app.fill({ "Base URL": github.url, Name: "bot" });
  await app.click("Test connection");
  await app.sees("the key was accepted", MODAL);
  await app.submit("Start polling");
  await app.click("Endpoints");
  await app.sees(/Live.*app 410001/, card("bot"));

  await app.click("Add endpoint");
  await app.select("Provider", "Stripe");
  await app.fill({ "Base URL": stripe.url, "API key": stripe.token, Name: "pay" });
  await app.click("List accounts");
  await app.tick(`Example Rods · ${stripe.accounts[0].id}`);
  await app.tick("Also pull thin events");
  await app.submit("Start polling");
  await stripe.accounts[0].publish({ event_type: "payout.paid", payload: "{}" });
  await app.openEvent("payout.paid");
  await app.sees(
    new RegExp(`Connect.*API version ${Stripe.API_VERSION}.*no route for its Connect`, "s"),
    DETAIL,
  );
  await app.find(DETAIL).$("button=Add a route").click();
  await app.fill({ Target: handler.url });
  await app.submit("Save route");

  await stripe.thin.publish({ event_type: "v1.billing.meter.no_meter_found", payload: "{}" });
  await stripe.accounts[0].publish({ event_type: "payout.failed", payload: "{}" });
  await app.click("2 new");
  await app.sees("v1.billing.meter.no_meter_found");
  const requests = await handler.received(1);
  expect(requests.map(({ body }) => JSON.parse(body).type)).toEqual(["payout.failed"]);
});
