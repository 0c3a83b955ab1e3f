// Correcting an endpoint's URL and its secrets.
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { reservePort } from "../support/ports.js";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";

const EDIT = ["endpoints", "edit", "shop"];

test("the position at the old URL acknowledges nothing at the new one", async ({
  creel,
  sandbox,
  endpoint,
}) => {
  await creel.stock(endpoint, numbered(3));
  const listen = await creel.listen([]);
  const other = await sandbox.addEndpoint();
  await other.publish(numbered(4, { from: 2 }));
  await creel.json([...EDIT, "--url", other.url], {
    CREEL_TOKEN: other.token,
    CREEL_SIGNING_SECRET: other.signingSecret,
  });
  await listen.until("the new queue", async () => (await other.inspect()).unacknowledged === 0);
  expect((await other.polls())[0].cursor).toBeNull();
  expect((await creel.find("type:*")).reverse().join(" ")).toBe("m0 m1 m2 m3 m4 m5");
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ url: other.url }]);
});

test("the saved token does not go to another origin", async ({ creel, endpoint, handler }) => {
  await creel.addEndpoint("shop", endpoint);
  const run = await creel.run([...EDIT, "--url", `${handler.url}/v1/poll/one`]);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("token again") });
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ url: endpoint.url }]);
});

test("a local endpoint moves to another port while it listens", async ({ creel }) => {
  const old = await creel.addLocal();
  await creel.listen([]);
  const [{ url }] = await creel.json([
    "endpoints",
    "edit",
    "inbox",
    "--url",
    `${await reservePort()}`,
  ]);
  const post = (to) => fetch(to, { method: "POST", body: "{}" }).catch(() => null);
  expect((await waitFor("the new port", () => post(url))).status).toBe(200);
  expect(await post(old)).toBeNull();
});

test("a secret may be given as its line of a .env file", async ({ creel, endpoint }) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(numbered(1));
  await creel.json(EDIT, {
    CREEL_TOKEN: `HOOKBASE_POLL_TOKEN=${endpoint.token}`,
    CREEL_SIGNING_SECRET: `export HOOKBASE_SIGNING_SECRET="${endpoint.signingSecret}"`,
  });
  expect(await creel.json(["endpoints", "test", "shop"])).toMatchObject([{ signature: "valid" }]);
});

test("a local endpoint's address is explained where it cannot be had", async ({ creel }) => {
  const add = (url) => creel.run(["endpoints", "add", "in", "--provider", "local", "--url", url]);
  const tooHigh = await add("99999");
  expect(tooHigh).toMatchObject({ status: 2, stderr: expect.stringContaining("1 to 65535") });
  expect(tooHigh.stderr).not.toContain("target");
  expect((await add("0.0.0.0:7225")).stderr).toContain("this computer only, not on 0.0.0.0");
});

test("a backlog check that sees one page points to the better figure", async ({
  creel,
  account,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(numbered(300));
  await creel.json(["endpoints", "pause", "shop"]);
  const check = () => creel.run(["endpoints", "check", "shop"]);
  expect((await check()).stderr).toContain("if you save an API key");

  await creel.connect(account);
  await creel.json(["account", "endpoints"]);
  expect((await check()).stderr).toContain("300 waiting");
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ backlog: { waiting: 300 } }]);
});
