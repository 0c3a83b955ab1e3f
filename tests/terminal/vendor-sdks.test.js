// The vendors' own SDKs read the sandbox, so that Creel is not tested against a private dialect.

import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import { sign } from "@octokit/webhooks-methods";
import Stripe from "stripe";
import { AutoConfigConsumer, Svix, Webhook } from "svix";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf } from "../support/sandbox.js";

const HOUR = 3_600_000;
const ago = (hours) => new Date(Date.now() - hours * HOUR);

function orders(count, at) {
  return Array.from({ length: count }, (_, n) => {
    return { event_type: "order.paid", payload: JSON.stringify({ n }), at };
  });
}

test("svix follows iterators, with and without a consumer", async ({ sandbox }) => {
  const { svix } = sandbox;
  const old = await svix.publish(orders(3, ago(2)));
  const recent = await svix.publish(orders(260));
  const { poller } = new Svix(svix.token, { serverUrl: sandbox.origin }).message;
  const [, app, sink] = svix.iteratorUrl.match(/app\/(.+)\/poller\/(.+)/);
  const pagesFrom = async (options) => {
    const page = await poller.poll(app, sink, { limit: 250, ...options });
    return page.done ? [page] : [page, ...(await pagesFrom({ iterator: page.iterator }))];
  };

  const pages = await pagesFrom({});
  expect(pages.map((page) => page.data.length)).toEqual([0, 250, 13]);
  expect(pages.flatMap((page) => idsOf(page.data))).toEqual([...old, ...recent]);
  expect(pages[1].data[2]).toMatchObject({ eventType: "order.paid", payload: { n: 2 } });
  expect(pages[1].data[2].timestamp.getTime()).toBeLessThan(ago(1).getTime());
  expect((await pagesFrom({ after: ago(1) })).flatMap((page) => idsOf(page.data))).toEqual(recent);

  const poll = (iterator) => poller.consumerPoll(app, sink, "worker", { limit: 2, iterator });
  await poller.consumerSeek(app, sink, "worker", { after: ago(1) });
  const first = await poll();
  expect(idsOf(first.data)).toEqual(recent.slice(0, 2));
  await poll(first.iterator);
  expect(idsOf((await poll()).data)).toEqual(recent.slice(2, 4));

  await svix.forgetIterators();
  const invalid = { code: 400, body: { code: "invalid_iterator" } };
  await expect(poll(first.iterator)).rejects.toMatchObject(invalid);
  expect(await poll()).toMatchObject({ data: [], done: false });
  await expect(pagesFrom({ limit: 251 })).rejects.toMatchObject({ code: 422 });
  await svix.rotateToken();
  await expect(poll()).rejects.toMatchObject({ code: 401 });
});

test("svix makes a new sink a polling endpoint with subscribe()", async ({ sandbox: { svix } }) => {
  await svix.unsubscribe();
  const consumer = new AutoConfigConsumer(svix.autoConfigToken, {});
  await expect(consumer.receive("worker")).rejects.toMatchObject({ code: 404 });
  await consumer.subscribe();
  expect(await consumer.receive("worker")).toEqual({ data: [], done: true });
});

test("svix leases and commits with an auto-config token", async ({ sandbox: { svix } }) => {
  const ids = await svix.publish(orders(3));
  const consumer = new AutoConfigConsumer(svix.autoConfigToken, {});
  const receive = (id, startingPosition) => {
    return consumer.receive(id, { limit: 2, leaseDurationMs: HOUR, startingPosition });
  };

  expect(await receive("late", "latest")).toEqual({ data: [], done: true });
  const first = await receive("early", "earliest");
  expect([idsOf(first.data), first.done]).toEqual([ids.slice(0, 2), false]);
  await expect(receive("early")).rejects.toMatchObject({ code: 423 });
  await consumer.commit("early", first.data[1].offset);
  expect(await receive("early")).toMatchObject({ data: [{ id: ids[2], offset: 2 }], done: true });

  const next = await svix.publish(orders(1));
  expect(idsOf((await receive("late", "latest")).data)).toEqual(next);
  expect(await svix.consumers()).toEqual(["early", "late"]);
  expect([await svix.committed("early"), await svix.committed("late")]).toEqual([1, null]);
});

test("stripe pages both ways, and knows each error", async ({ sandbox }) => {
  const old = await sandbox.stripe.publish(orders(3, ago(2)));
  const recent = await sandbox.stripe.publish(orders(205));
  const { hostname: host, port } = new URL(sandbox.stripe.url);
  const { events } = new Stripe(sandbox.stripe.token, { host, port, protocol: "http" });
  const all = async (query) => {
    return idsOf(await events.list({ limit: 100, ...query }).autoPagingToArray({ limit: 1000 }));
  };

  expect(await all({})).toEqual([...old, ...recent].reverse());
  expect(await all({ ending_before: old[2] })).toEqual(recent);
  const gte = Math.floor(ago(1).getTime() / 1000);
  expect(await all({ created: { gte } })).toEqual(recent.toReversed());
  expect(await all({ created: { lt: gte } })).toEqual(old.toReversed());
  expect(await events.retrieve(old[1])).toMatchObject({
    object: "event",
    type: "order.paid",
    data: { object: { n: 1 } },
  });

  await sandbox.stripe.purge();
  await expect(all({ ending_before: old[2] })).rejects.toMatchObject({
    type: "StripeInvalidRequestError",
    code: "resource_missing",
    param: "ending_before",
  });
  await sandbox.stripe.setRateLimit(0);
  await expect(all({})).rejects.toMatchObject({ type: "StripeRateLimitError" });
  await sandbox.stripe.rotateToken();
  await expect(all({})).rejects.toMatchObject({ type: "StripeAuthenticationError" });
  expect(await sandbox.log.requests()).toEqual([]);
});

test("Octokit lists hooks and follows their deliveries' links", async ({ sandbox }) => {
  const { github } = sandbox;
  const guids = await github.publish(orders(205));
  await github.redeliver(guids[7]);
  const log = { debug() {}, info() {}, error() {}, warn: expect.unreachable };
  const octokit = new Octokit({ auth: github.token, baseUrl: sandbox.origin, log });
  const { repos, orgs } = octokit.rest;
  const [, owner, repo] = github.hooksUrl.match(/repos\/(.+)\/(.+)\/hooks/);

  const hooks = await octokit.paginate(repos.listWebhooks, { owner, repo });
  expect(hooks.map((hook) => hook.url)).toEqual([github.hookUrl, expect.any(String)]);
  const hook = { owner, repo, hook_id: hooks[0].id };
  const rows = await octokit.paginate(repos.listWebhookDeliveries, { ...hook, per_page: 500 });
  expect(rows.map((row) => row.guid)).toEqual([...guids, guids[7]].reverse());
  expect(await github.requests()).toHaveLength(1 + 3);
  expect(rows[0].id).toBeGreaterThan(Number.MAX_SAFE_INTEGER);
  const ofOrg = { org: owner, hook_id: hook.hook_id };
  expect(await octokit.paginate(orgs.listWebhookDeliveries, ofOrg)).toEqual(rows);

  const read = () => repos.getWebhookDelivery({ ...hook, delivery_id: String(rows[0].id) });
  expect((await read()).data).toMatchObject({
    redelivery: true,
    event: "order",
    action: "paid",
    request: { headers: { "X-GitHub-Delivery": guids[7] }, payload: { n: 7 } },
  });

  await github.purge();
  await expect(read()).rejects.toMatchObject({ status: 404 });
  await github.inject({ status: { status: 502 } });
  await expect(read()).rejects.toMatchObject({ status: 502 });
  await github.rotateToken();
  await expect(read()).rejects.toMatchObject({ status: 401 });
});

test("the sample handler checks what each vendor's library signs", async ({ sandbox }) => {
  const payload = '{"name":"Zoë"}';
  const seconds = (at) => Math.floor(at.getTime() / 1000);
  const signers = {
    svix: (secret, at) => ({
      "svix-id": "msg_1",
      "svix-timestamp": seconds(at),
      "svix-signature": new Webhook(secret).sign("msg_1", at, payload),
    }),
    stripe: (secret, at) => {
      const options = { payload, secret, timestamp: seconds(at) };
      return { "stripe-signature": Stripe.webhooks.generateTestHeaderString(options) };
    },
    github: async (secret) => ({ "x-hub-signature-256": await sign(secret, payload) }),
  };

  for (const [vendor, signer] of Object.entries(signers)) {
    const status = async (secret, at, body) => {
      const request = { method: "POST", headers: await signer(secret, at), body };
      return (await fetch(`${sandbox.origin}/sandbox/handler`, request)).status;
    };
    const secret = sandbox[vendor].signingSecret;
    expect(await status(secret, ago(0), payload), vendor).toBe(200);
    expect(await status(secret, ago(0), `${payload} `), vendor).toBe(401);
    expect(await status("whsec_b3RoZXIgc2VjcmV0", ago(0), payload), vendor).toBe(401);
    expect(await status(secret, ago(1), payload), vendor).toBe(vendor === "github" ? 200 : 401);
  }
});

test("stripe lists connected accounts, their events, and thin events", async ({ sandbox }) => {
  const { token, accounts, thin } = sandbox.stripe;
  const { hostname: host, port } = new URL(sandbox.origin);
  const stripe = new Stripe(token, { host, port, protocol: "http" });
  const all = (list) => list.autoPagingToArray({ limit: 1000 });

  expect(idsOf(await all(stripe.accounts.list({ limit: 100 })))).toEqual(idsOf(accounts));
  const [id] = await accounts[1].publish(orders(1));
  const as = (stripeAccount) => all(stripe.events.list({}, { stripeAccount }));
  expect(await as(accounts[1].id)).toMatchObject([{ id, account: accounts[1].id }]);
  expect([await as(accounts[0].id), await as(undefined)]).toEqual([[], []]);
  await expect(as("acct_unknown")).rejects.toMatchObject({ type: "StripePermissionError" });

  const old = await thin.publish(orders(3, ago(2)));
  const recent = await thin.publish(orders(120));
  const listed = async (query) => idsOf(await all(stripe.v2.core.events.list(query)));
  expect(await listed({ limit: 50 })).toEqual([...old, ...recent].reverse());
  expect(await listed({ created: { gte: ago(1).toISOString() } })).toEqual(recent.toReversed());
});

test("octokit's app auth reads an app's deliveries", async ({ sandbox }) => {
  const app = await sandbox.githubApp();
  const guids = await app.publish(orders(120));
  const as = (appId, privateKey) => {
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    const auth = { appId, privateKey };
    return new Octokit({ authStrategy: createAppAuth, auth, baseUrl: app.url, log });
  };

  const octokit = as(app.appId, app.token);
  const rows = await octokit.paginate(octokit.rest.apps.listWebhookDeliveries, { per_page: 100 });
  expect(rows.map((row) => row.guid)).toEqual(guids.toReversed());
  const { data } = await octokit.rest.apps.getWebhookDelivery({ delivery_id: rows[0].id });
  expect(data).toMatchObject({ guid: guids.at(-1), request: { payload: { n: 119 } } });

  const refused = (client) =>
    expect(client.rest.apps.listWebhookDeliveries()).rejects.toMatchObject({ status: 401 });
  await refused(as(7, app.token));
  await app.rotateToken();
  await refused(octokit);
});
