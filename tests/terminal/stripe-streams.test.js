// Stripe's Connect events and thin events, each on a route of its own, and its API versions.

import Stripe from "stripe";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";

const event = (event_type) => ({ event_type, payload: '{"id":"obj_1","amount":1.10}' });

async function addStripe(creel, stripe, flags = []) {
  const args = ["endpoints", "add", "pay", "--provider", "stripe", "--url", stripe.url, ...flags];
  await creel.json(args, { CREEL_TOKEN: stripe.token, CREEL_SIGNING_SECRET: "whsec_own" });
}

test("own, Connect and thin events go to their own routes, each with its own secret", async ({
  creel,
  sandbox: { stripe },
  startHandler,
}) => {
  const own = await startHandler({ secret: "whsec_own", scheme: "stripe" });
  const connect = await startHandler({ secret: "whsec_connect", scheme: "stripe" });
  const thin = await startHandler({ secret: "whsec_thin", scheme: "stripe-thin" });
  await addStripe(creel, stripe);
  await creel.json(["routes", "add", own.url]);
  const addRoute = ({ url, secret }, stream) =>
    creel.run(["routes", "add", url, "--stream", stream], { CREEL_FORWARD_SECRET: secret });
  expect((await addRoute(thin, "thin")).stderr).toContain("none of its endpoints has the stream");

  const edit = ["endpoints", "edit", "pay", "--pick-accounts", "--thin-events"];
  const terminal = creel.startOnTerminal(edit);
  await terminal.type("Which accounts?", "2, 1");
  expect((await terminal.exited).status, terminal.stdout).toBe(0);
  expect(terminal.stdout).toMatch(/Example Rods.*No route takes its connect events/s);
  await addRoute(connect, "connect");
  await stripe.publish(event("charge.succeeded"));
  await stripe.thin.publish(event("v1.billing.meter.no_meter_found"));
  for (const account of stripe.accounts) await account.publish(event("payout.paid"));
  expect((await creel.drain([])).status).toBe(0);

  const bodies = ({ requests }) => requests.map(({ body }) => JSON.parse(body));
  expect(bodies(own).map(({ type }) => type)).toEqual(["charge.succeeded"]);
  const accounts = stripe.accounts.map(({ id }) => id).toSorted();
  expect(bodies(connect).map(({ account }) => account)).toEqual(accounts);
  const [{ body, headers }] = thin.requests;
  const client = new Stripe("sk_test_unused");
  const notice = client.parseEventNotification(body, headers["stripe-signature"], thin.secret);
  expect(notice).toMatchObject({ object: "v2.core.event", related_object: { id: "obj_1" } });
  expect(["data", "changes"].filter((name) => name in notice)).toEqual([]);
  expect(`${body}`).toContain("1.10");

  // A replay, an export and a project file all keep the streams apart.
  await creel.json(["replay", "--yes", "endpoint:pay"]);
  const all = [own, connect, thin].map(({ requests }) => requests.map((it) => it.verified));
  expect(all).toEqual([2, 4, 2].map((count) => Array(count).fill(true)));
  expect((await creel.run(["export", "stream:thin"])).stdout).toMatch(
    /^[^\n]*"stream":"thin"[^\n]*\n$/,
  );
  await creel.runIn(creel.dataDir, ["init"]);
  const applied = await creel.runIn(creel.dataDir, ["apply", "--json"]);
  expect(applied.status, applied.stderr).toBe(0);
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ accounts, thin_events: true }]);
  const routes = await creel.json(["routes", "list"]);
  expect(routes.map(({ streams }) => streams)).toEqual([["own"], ["thin"], ["connect"]]);
});

test("an event shows its API version, and a change of version is reported once", async ({
  creel,
  sandbox: { stripe },
}) => {
  await addStripe(creel, stripe);
  const warnings = async () => {
    await creel.drain([]);
    return (await creel.json(["endpoints", "list"]))[0].warnings.map(({ message }) => message);
  };
  await stripe.publish(event("charge.succeeded"));
  expect(await warnings()).toEqual([]);
  await stripe.setApiVersion("2027-03-31.fennel");
  const [id] = await stripe.publish([event("charge.updated"), event("charge.refunded")]);
  expect(await warnings()).toEqual([
    `The API version of the events changed from ${Stripe.API_VERSION} to 2027-03-31.fennel, starting with ${id}.`,
  ]);
  expect(await creel.json(["events", "show", id])).toMatchObject([
    { api_version: "2027-03-31.fennel" },
  ]);

  await creel.json(["endpoints", "dismiss", "pay"]);
  await stripe.publish(event("charge.succeeded"));
  expect(await warnings()).toEqual([]);
});
