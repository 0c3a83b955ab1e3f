import { sign, verify } from "@octokit/webhooks-methods";
import Stripe from "stripe";
import { Webhook } from "svix";
import { expect } from "vitest";
import { reservePort } from "../support/ports.js";
import { waitFor } from "../support/wait.js";
import { card, DETAIL, ROWS, test } from "./support/fixtures.js";

const MODAL = ".modal";

test("Svix, Stripe, GitHub and a local port are each added by form, and feed a handler", async ({
  app,
  sandbox: { svix, stripe, github },
  handler,
}) => {
  const paste = (text) => app.fill({ "Paste what you have": text });
  const cardText = async (name) => (await app.texts(card(name)))[0];
  const nth = async (count) => {
    const { body, headers } = (await handler.received(count))[count - 1];
    return { body: body.toString(), headers };
  };
  async function finish(Name, secret, start = "Start polling") {
    await app.fill({ Name, "Signing secret": secret, "Forward to": handler.url });
    await app.submit(start);
    await app.click("Endpoints");
  }

  await app.open();
  await app.sees("Stripe, GitHub, Svix");

  // Local: an address, and nothing about polls.
  const port = await reservePort();
  const url = `http://127.0.0.1:${port}/`;
  await app.click("Connect an endpoint");
  await app.select("Provider", "Local (anything that can POST)");
  expect(await app.sees("stripe listen", MODAL)).not.toMatch(/Test connection|Backfill|token/);
  await app.fill({ Port: String(port) });
  await finish("tunnel", "any text", "Start listening");
  await app.sees(/Listening No request yet/, card("tunnel"));
  await app.sees(url, card("tunnel"));
  const posted = '{"action":"created"}';
  const headers = {
    "x-github-event": "star",
    "x-hub-signature-256": await sign("any text", posted),
  };
  expect((await fetch(url, { method: "POST", headers, body: posted })).status).toBe(200);
  const local = await nth(1);
  expect(await verify("any text", local.body, local.headers["x-hub-signature-256"])).toBe(true);
  await app.sees(/Last request \d+ s ago/, ".status-bar");
  expect(await cardText("tunnel")).not.toMatch(/poll|lag/i);
  await app.click("Pause");
  await app.sees("Creel stores nothing that is sent here", card("tunnel"));
  await waitFor("the port to close", () =>
    fetch(url).then(
      () => false,
      () => true,
    ),
  );
  await app.click("Resume");
  await app.sees("Listening", card("tunnel"));

  // Svix: one token holds everything.
  await app.click("Add endpoint");
  await paste(svix.autoConfigToken);
  await app.sees("Filled in the poll URL, polling token and signing secret", MODAL);
  await finish("svix", svix.signingSecret);
  await app.sees("Live", card("svix"));
  await svix.publish({ event_type: "user.created", payload: '{"n":1}' });
  await app.click("Poll now");
  const fromSvix = await nth(2);
  expect(new Webhook(svix.signingSecret).verify(fromSvix.body, fromSvix.headers)).toEqual({ n: 1 });
  expect(await cardText("svix")).not.toMatch(/acknowledge/);

  // Stripe: a live key is warned of, and the budget shows and changes.
  // One event is older than the overlap, so Creel keeps its id as the place to read on from.
  const charge = { event_type: "charge.succeeded", payload: '{"amount":1.10}' };
  await stripe.publishLate(charge, 1200);
  await stripe.publish(charge);
  await app.click("Add endpoint");
  await paste(svix.iteratorUrl);
  await app.sees("Filled in the poll URL", MODAL);
  await paste("STRIPE_SECRET_KEY=sk_live_madeup");
  await app.sees("This is a live key", MODAL);
  expect(await app.field("Base URL").getValue()).toBe("");
  await app.fill({ "Base URL": stripe.url, "API key": stripe.token, "Monthly budget": "2000" });
  expect(await app.field("Base URL").getValue()).toBe(stripe.url);
  await app.tick("Backfill: also forward the events of the last 30 days");
  await app.click("Test connection");
  expect(await app.sees("the key was accepted", MODAL)).not.toContain("live key");
  await finish("stripe", "whsec_handlers_own");
  const fromStripe = await nth(4);
  const signature = fromStripe.headers["stripe-signature"];
  expect(
    Stripe.webhooks.constructEvent(fromStripe.body, signature, "whsec_handlers_own").type,
  ).toBe("charge.succeeded");
  await app.sees(/Next poll in \d.* \d+ of 2,000 reads/, card("stripe"));
  await app.click("Adjust budget");
  await app.fill({ "Monthly budget": "5000" });
  await app.submit("Save");
  await app.sees("of 5,000 reads", card("stripe"));

  // GitHub: the hook comes from a list.
  await github.publish({ event_type: "issues.opened", payload: '{"action":"opened"}' });
  await app.click("Add endpoint");
  await paste(github.token);
  await app.sees("Filled in the access token", MODAL);
  await app.fill({ "Repository or organisation": github.hooksUrl });
  expect(await app.field("Repository or organisation").getValue()).toBe(github.hooksUrl);
  await app.click("List hooks");
  await app.find(`option[value="${github.hookUrl}"]`).waitForExist();
  await app.find('select[aria-label="Hook"]').selectByAttribute("value", github.hookUrl);
  await app.tick("Backfill: also forward the deliveries that GitHub still keeps");
  await finish("github", "hook secret");
  const { body, headers: sent } = await nth(5);
  expect(sent["x-github-event"]).toBe("issues");
  expect(await verify("hook secret", body, sent["x-hub-signature-256"])).toBe(true);
  await app.sees(/Live .* of 4,000\/h/, card("github"));

  // A place that Stripe no longer knows is told of.
  await stripe.purge();
  await app.find(card("stripe")).$("button=Poll now").click();
  await app.sees(/gap from [^.]*\d\d:\d\d:\d\d to [^.]*\d\d:\d\d:\d\d\./, card("stripe"));
  await app.choose("github", "Copy handler secret");
  await app.sees("Copied the handler secret");

  await app.click("Events");
  await app.sees(/charge\.succeeded .*stripe Unsigned 200/, ROWS);
  await app.openEvent("star.created");
  await app.click("Signature");
  await app.sees("with no id and no timestamp", DETAIL);
}, 240_000);
