// A status comes from what last happened, and gives the cause.
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

const OTHER_SECRET = `whsec_${Buffer.alloc(32, 1).toString("base64")}`;

const check = async (creel, subject) =>
  (await creel.run(["doctor", "--json"])).rows.find((row) => row.subject.includes(subject));

test("an endpoint whose secret holds its events says so, until the secret is corrected", async ({
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", { ...endpoint, signingSecret: OTHER_SECRET });
  const listen = await creel.listen([]);
  await endpoint.publish(numbered(3));
  await listen.row({ kind: "event", id: "m2" });
  expect(await creel.run(["endpoints", "list"])).toMatchObject({
    stdout: expect.stringMatching(/shop +hookbase +holding/),
    stderr: expect.stringContaining("does not match the signing secret"),
  });
  expect(await check(creel, "shop")).toMatchObject({
    grade: "warn",
    next_step: expect.stringContaining("Correct the signing secret"),
  });

  const env = { CREEL_SIGNING_SECRET: endpoint.signingSecret };
  expect(await creel.json(["endpoints", "edit", "shop"], env)).toMatchObject([{ warnings: [] }]);
});

test("a route gives the handler's answer while it fails, and none once it works", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "50"]);
  handler.answer = { status: 500, body: "No such\ncustomer" };
  const listen = await creel.listen([]);
  await endpoint.publish(numbered(1));
  await listen.row({ kind: "attempt", status: 500 });
  const answer = expect.stringContaining("answered 500: No such customer.");
  expect(await creel.run(["routes", "list"])).toMatchObject({
    stdout: expect.stringContaining("failing"),
    stderr: answer,
  });
  expect(await check(creel, `${handler.port}`)).toMatchObject({ grade: "warn", message: answer });

  handler.answer = 200;
  await listen.row({ kind: "attempt", status: 200 });
  expect(await creel.json(["routes", "list"])).toMatchObject([{ warnings: [] }]);
});

test("a route says that its age limit is skipping events", async ({ creel, endpoint, handler }) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-age", "1h"]);
  const occurred_at = new Date(Date.now() - 2 * 3_600_000).toISOString();
  await endpoint.publish(numbered(2).map((message) => ({ ...message, occurred_at })));
  await creel.drain();
  expect(await creel.json(["routes", "list"])).toMatchObject([
    { warnings: [{ code: "too_old", message: expect.stringContaining("latest 2 events") }] },
  ]);
});

test.for([
  ["x-acme-signature", /Creel did not sign.*x-acme-signature/],
  [
    "x-slack-signature",
    /could not give a current signature\.\s+Give the endpoint its Slack secret/,
  ],
])(
  "a refusal of an %s that Creel could not renew is not called correctly signed",
  async ([header, why], { creel, handler }) => {
    const url = await creel.addLocal();
    handler.answer = 401;
    const env = { CREEL_FORWARD_SECRET: OTHER_SECRET };
    const listen = await creel.listen(["-f", handler.url, "--max-attempts", "1"], env);
    await fetch(url, { method: "POST", body: "{}", headers: { [header]: "v0=00" } });
    await listen.row({ kind: "attempt" });
    const { stdout } = await creel.run(["events", "show", "cr_1"]);
    expect(stdout).toMatch(why);
    expect(stdout).not.toContain("correctly signed");
    // The route's secret may not be this vendor's, so it signs in Standard Webhooks alone.
    const { headers } = handler.requests[0];
    expect(headers).toMatchObject({ [header]: "v0=00", "webhook-signature": expect.any(String) });
  },
);

test("a failed replay to another target is named, and discarding it settles the event", async ({
  creel,
  endpoint,
  handler,
  startHandler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
  await endpoint.publish(numbered(1));
  await creel.drain();
  const elsewhere = await startHandler();
  elsewhere.answer = 401;
  await creel.run(["replay", "id:m0", "-f", elsewhere.url, "--max-attempts", "1"]);
  expect((await creel.run(["events", "list"])).stdout).toContain(`dead at ${elsewhere.url}`);

  await creel.json(["dead-letters", "discard", "cr_1", "--yes"]);
  expect(await creel.json(["events", "list"])).toMatchObject([
    { forward: "ok", dead_target: null },
  ]);
});

test("removing an endpoint names the events that were never delivered", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  handler.answer = 500;
  await endpoint.publish(numbered(8));
  await creel.drain();
  const { stderr } = await creel.run(["endpoints", "remove", "shop"]);
  expect(stderr).toContain("never be delivered: 3 queued events, 5 dead letters");
});
