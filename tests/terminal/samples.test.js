import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Stripe from "stripe";
import { describe, expect, onTestFinished } from "vitest";
import { test } from "../support/fixtures.js";
import { Handler } from "../support/handler.js";
import { SECRETS, VendorApp } from "../support/vendors.js";

const SECRET = `whsec_${Buffer.from("the handler's secret").toString("base64")}`;
const CHECKOUT = "stripe:checkout.session.completed";

async function startHandler(scheme = "stripe") {
  const handler = await Handler.start({ secret: SECRET, scheme });
  handler.answer = ({ verified }) => (verified ? 200 : 400);
  onTestFinished(() => handler.close());
  return handler;
}

const sets = (...settings) => settings.flatMap((setting) => ["--set", setting]);
const show = (creel, name, ...settings) =>
  creel.json(["samples", "show", name, ...sets(...settings)]);
const bodies = async (...args) => (await show(...args)).map(({ body }) => JSON.parse(body));

test("the list needs no data folder, and tells stories from samples", async ({ creel }) => {
  const rows = await creel.json(["samples", "list"]);
  const stories = rows.filter((row) => row.events > 1).map((row) => `${row.vendor}:${row.name}`);
  expect(stories).toEqual(
    expect.arrayContaining([
      ...["stripe:checkout", "stripe:subscription", "stripe:refund"],
      ...["github:pull-request", "shopify:order"],
    ]),
  );
  const stripe = await creel.json(["samples", "list", "Stripe"]);
  expect(stripe).toEqual(rows.filter((row) => row.vendor === "stripe"));
  expect(stripe.filter((row) => row.events === 1).length).toBeGreaterThanOrEqual(25);
  expect(existsSync(creel.dataDir)).toBe(false);
  const unknown = await creel.run(["samples", "list", "acme"]);
  expect(unknown).toMatchObject({ status: 2, stderr: expect.stringContaining("stripe, github") });
});

describe("trigger", () => {
  test("from an empty folder, gets a checkout through constructEvent", async ({ creel }) => {
    const handler = await startHandler();
    const args = ["trigger", "checkout.session.completed", "-f", handler.url];
    const { status, stdout, stderr } = await creel.run(args, { CREEL_FORWARD_SECRET: SECRET });
    expect(status, stderr).toBe(0);
    expect(stdout).toMatch(/cr_1 +checkout\.session\.completed +200/);

    const [{ body, headers }] = handler.requests;
    const event = Stripe.webhooks.constructEvent(body, headers["stripe-signature"], SECRET);
    expect(event).toMatchObject({
      type: "checkout.session.completed",
      data: { object: { payment_status: "paid" } },
    });
    expect(Math.abs(event.created - Date.now() / 1000)).toBeLessThan(60);
    expect(`${body}`).toBe(JSON.stringify(event, null, 2));

    await creel.json(["replay", "cr_1", "-f", handler.url], { CREEL_SECRET_STRIPE: SECRET });
    await creel.json(args, { CREEL_SECRET_STRIPE: SECRET });
    const [, replayed, fresh] = handler.requests;
    expect(replayed).toMatchObject({ body, verified: true });
    expect(await creel.find("is:composed")).toEqual([JSON.parse(fresh.body).id, event.id]);
    expect(JSON.parse(fresh.body).data.object.id).not.toBe(event.data.object.id);
  });

  test.for([
    ["stripe:subscription", "stripe", 9],
    ["github:pull-request", "github", 5],
    ["clerk:user", "svix", 3],
  ])("%s passes the official verifier, in order", async ([name, scheme, count], { creel }) => {
    const handler = await startHandler(scheme);
    const env = { [`CREEL_SECRET_${scheme.toUpperCase()}`]: SECRET };
    const rows = await creel.json(["trigger", name, "-f", handler.url], env);
    expect(handler.requests.map((request) => request.verified)).toEqual(Array(count).fill(true));
    const idOf = ({ headers, body }) =>
      headers["x-github-delivery"] ?? headers["svix-id"] ?? JSON.parse(body).id;
    const stored = rows.filter((row) => row.kind === "event").map((row) => row.id);
    expect(handler.requests.map(idOf)).toEqual(stored);
    expect(new Set(stored).size).toBe(count);
  });

  test("Shopify's, Paddle's and Slack's pass their official verifiers", async ({ creel }) => {
    const app = await VendorApp.start({ only: ["shopify", "paddle", "slack"] });
    onTestFinished(() => app.close());
    const names = ["shopify:order", "paddle:subscription", "slack:message", "slack:slash_command"];
    for (const name of names) {
      const args = ["trigger", name, "-f", `${app.url}/webhooks/${name.split(":")[0]}`];
      await creel.json(args, SECRETS);
      expect(new Set(app.take().map((request) => request.accepted)), name).toEqual(new Set([true]));
    }
  });

  test("says when it has no secret, and fails if the handler refuses", async ({ creel }) => {
    const handler = await startHandler();
    const args = ["trigger", "stripe:subscription", "-f", handler.url];
    const { status, stdout, stderr } = await creel.run(args);
    expect(status).toBe(3);
    expect(stdout).toMatch(/cr_1 .* 400 .*\n.*cr_2 .* 400 /);
    expect(stderr).toMatch(/no secret.*CREEL_SECRET_STRIPE/);
  });

  test("takes the secret under its usual name in --env-file", async ({ creel }) => {
    const [handler, file] = [await startHandler(), join(creel.folder, ".env")];
    writeFileSync(file, `STRIPE_WEBHOOK_SECRET=${SECRET}\n`);
    await creel.json(["trigger", CHECKOUT, "-f", handler.url, "--env-file", file, "--yes"]);
    expect(handler.requests).toMatchObject([{ verified: true }]);
  });

  test("a given secret need not be base64, and wins over a saved endpoint's", async ({
    creel,
    endpoint,
  }) => {
    const handler = await startHandler();
    handler.secret = "whsec_my-secret";
    const trigger = (name) =>
      creel.json(["trigger", CHECKOUT, "-f", handler.url], { [name]: handler.secret });
    await trigger("CREEL_SECRET_STRIPE");
    await creel.addEndpoint("shop", endpoint);
    await trigger("CREEL_SECRET_STRIPE");
    await trigger("CREEL_FORWARD_SECRET");
    expect(handler.requests).toMatchObject(Array(3).fill({ verified: true }));
  });

  test("a sample that is sent to a local endpoint is forwarded, and an export keeps both", async ({
    creel,
  }) => {
    const handler = await startHandler();
    const url = await creel.addLocal({ CREEL_SECRET_STRIPE: SECRET });
    const listen = await creel.listen(["-f", handler.url]);
    await creel.json(["trigger", CHECKOUT, "-f", url]);
    await listen.row({ kind: "attempt", key: "cr_2" });
    expect(handler.requests).toMatchObject([{ verified: true }]);

    const { stdout } = await creel.run(["export"]);
    const elsewhere = { CREEL_DATA_DIR: join(creel.folder, "other") };
    for (const report of [{ added: 2 }, { added: 0, already_here: 2 }]) {
      const { rows } = await creel.pipe(stdout, ["import", "-", "--json"], elsewhere);
      expect(rows).toMatchObject([report]);
    }
  });

  test("--sample uses the saved routes and secret", async ({ creel }) => {
    const handler = await startHandler();
    await creel.addLocal({ CREEL_SECRET_STRIPE: SECRET });
    const unrouted = await creel.run(["trigger", "stripe:refund", "--sample"]);
    expect(unrouted).toMatchObject({ status: 1, stderr: expect.stringContaining("No route") });
    expect(await creel.find()).toEqual([]);

    await creel.json(["routes", "add", handler.url, "--events", "charge.*"]);
    await creel.json(["trigger", "stripe:refund", "--sample"]);
    const received = handler.requests.map(({ body }) => JSON.parse(body).type);
    expect(received).toEqual(["charge.succeeded", "charge.refunded"]);
  });

  test.for([
    [["customer.created", "--sample"], 2, "stripe:customer.created, paddle:customer.created"],
    [["invoice.payed", "--sample"], 2, "Did you mean stripe:invoice.paid?"],
    [["github:pull_request", "--sample"], 2, "github:pull-request"],
    [["invoice.paid"], 1, "add -f TARGET"],
    [["invoice.paid", "--set", "id=1"], 2, "Add -f TARGET or --sample"],
  ])("%j says what to do", async ([args, status, advice], { creel }) => {
    const result = await creel.run(["trigger", ...args]);
    expect(result).toMatchObject({ status, stderr: expect.stringContaining(advice) });
  });
});

describe("--set", () => {
  test("keeps each field's type, and takes JSON after :=", async ({ creel }) => {
    const [{ data, livemode }] = await bodies(
      creel,
      "customer.subscription.updated",
      "data.object.metadata.user_id=42",
      'data.object.metadata.note=a "b" = #{c}\n',
      'body.data.object.metadata["a.b"]=c',
      "data.object.description=true",
      "data.object.cancel_at=1800000000",
      "data.object.items.data[0].quantity=3",
      "data.object.default_payment_method:=null",
      'data.object.discounts:=["di_1"]',
      "+data.object.quantity:=3",
      "livemode=true",
    );
    expect(livemode).toBe(true);
    expect(data.object).toMatchObject({
      metadata: { user_id: "42", "a.b": "c", note: 'a "b" = #{c}\n' },
      description: "true",
      cancel_at: 1800000000,
      items: { data: [{ quantity: 3 }] },
      default_payment_method: null,
      discounts: ["di_1"],
      quantity: 3,
    });
  });

  test("keeps digits and the vendor's formatting, and reaches headers", async ({ creel }) => {
    const [id, shop] = ["820982911946154508", "mine.myshopify.com"];
    const settings = [`id=${id}`, "total_weight=1.10", `header.X-Shopify-Shop-Domain=${shop}`];
    for (const { body, headers } of await show(creel, "shopify:order", ...settings)) {
      expect(body).toContain(
        String.raw`{"id":${id},"admin_graphql_api_id":"gid:\/\/shopify\/Order\/${id}"`,
      );
      expect(body).toContain('"total_weight":1.10,');
      expect(body).toContain(shop);
      expect(headers).toContainEqual(["x-shopify-shop-domain", shop]);
    }
  });

  test("a story still holds together", async ({ creel }) => {
    const events = await bodies(
      creel,
      "stripe:subscription",
      "data.object.customer=cus_mine",
      "data.object.subscription=sub_mine",
      "data.object.client_reference_id=7",
      "invoice.paid:data.object.amount_paid=500",
      "5:data.object.id=in_mine",
    );
    const ids = (prefix) =>
      new Set(JSON.stringify(events).match(new RegExp(`\\b${prefix}_\\w+`, "g")));
    expect([ids("cus"), ids("sub")]).toEqual([new Set(["cus_mine"]), new Set(["sub_mine"])]);
    const objects = events.map((event) => event.data.object);
    expect(events.map(({ type }, index) => `${type} ${objects[index].status}`)).toEqual([
      "checkout.session.completed complete",
      "customer.subscription.created incomplete",
      "invoice.paid paid",
      "customer.subscription.updated active",
      "invoice.payment_failed open",
      "customer.subscription.updated past_due",
      "invoice.paid paid",
      "customer.subscription.updated active",
      "customer.subscription.deleted canceled",
    ]);
    expect(objects.flatMap((it) => it.client_reference_id ?? [])).toEqual(["7"]);
    expect(objects.flatMap((it) => it.amount_paid ?? [])).toEqual([500, 0, 500]);
    expect([objects[5].latest_invoice, objects[6].id]).toEqual(["in_mine", "in_mine"]);
    expect(objects[2].id).toBe(objects[0].invoice);
    const last = events.at(-1).created;
    expect(events.map(({ created }) => last - created)).toEqual([8, 7, 6, 5, 4, 3, 2, 1, 0]);
    expect(last).toBeLessThanOrEqual(Date.now() / 1000);
  });

  test.for([
    [CHECKOUT, "data.object.custmer=1", "Did you mean data.object.customer?"],
    [CHECKOUT, "data.object.metdata.plan=pro", "Did you mean data.object.metadata.plan?"],
    [CHECKOUT, "email=a@example.com", "data.object.customer_details.email"],
    [CHECKOUT, "header.user-agnet=a", "Did you mean header.user-agent?"],
    [CHECKOUT, "data.object.zebra=1", "+data.object.zebra"],
    [CHECKOUT, "data.object.payment_method_types.5=card", "no field"],
    [CHECKOUT, "data.object.amount_total=12,50", "is a number"],
    [CHECKOUT, "data.object.amount_total=true", "is a number"],
    [CHECKOUT, "livemode=1", "is true or false"],
    [CHECKOUT, "data.object.metadata=1", "is an object"],
    [CHECKOUT, "data.object.metadata:={a:1}", "is not JSON"],
    [CHECKOUT, "data.object.customer", "PATH=VALUE"],
    [CHECKOUT, "header.user-agent=a\r\nx-more: b", "line break"],
    ["stripe:subscription", "data.object.id=sub_1", "not the same id"],
    ["stripe:subscription", "id=evt_1", "Several events"],
    ["stripe:refund", "9:id=evt_1", "4 charge.refunded"],
  ])("%s with %j is refused", async ([name, setting, advice], { creel }) => {
    const result = await creel.run(["samples", "show", name, "--set", setting]);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
  });
});
