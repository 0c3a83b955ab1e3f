import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";

test("list is newest first, and 50 long unless --limit says otherwise", async ({
  creel,
  endpoint,
}) => {
  const messages = numbered(1100);
  await endpoint.publish(messages);
  await creel.drain([], endpoint.env);
  const newestFirst = idsOf(messages).reverse();
  const list = async (...args) => idsOf(await creel.json(["events", "list", ...args]));

  expect(await list()).toEqual(newestFirst.slice(0, 50));
  expect(await list("--limit", "1001")).toEqual(newestFirst.slice(0, 1001));
  expect(await list("--limit", "0")).toEqual(newestFirst);
});

test("an id that two endpoints share is refused, with the keys to use", async ({
  creel,
  sandbox,
}) => {
  for (const name of ["a", "b"]) {
    const endpoint = await sandbox.addEndpoint();
    await creel.addEndpoint(name, endpoint);
    await endpoint.publish({ id: "shared", event_type: "ping", body: name });
  }
  await creel.drain([]);

  const ambiguous = await creel.run(["events", "body", "shared"]);
  expect(ambiguous).toMatchObject({ status: 1, stdout: "" });
  for (const name of ["a", "b"]) {
    const [{ key }, ...others] = await creel.json(["events", "list", "--endpoint", name]);
    expect(others).toEqual([]);
    expect(ambiguous.stderr).toContain(key);
    expect((await creel.run(["events", "body", key])).stdout).toBe(name);
  }
});

test("--follow goes on with what another process stores", async ({ creel, endpoint }) => {
  await endpoint.publish(numbered(3));
  await creel.drain([], endpoint.env);
  const follow = creel.start(["events", "list", "--follow", "--limit", "2", "--json"]);
  await follow.row({ id: "m2" });

  await endpoint.publish(numbered(150, { from: 3 }));
  await creel.drain([], endpoint.env);
  await follow.row({ id: "m152" });
  expect((await follow.stop("SIGINT")).status).toBe(0);
  expect(idsOf(follow.rows)).toEqual(idsOf(numbered(152, { from: 1 })));
});

test("a held event goes nowhere until its release is agreed to", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
  const [forged, good] = numbered(2);
  await endpoint.publish([{ ...forged, flaw: "wrong_signature" }, good]);
  await creel.drain([]);

  expect((await creel.run(["events", "replay", "m0"])).status).toBe(1);
  expect((await creel.run(["events", "release", "m0"])).status).toBe(2);
  expect(await creel.json(["events", "list", "--held"])).toMatchObject([
    { id: "m0", signature: "invalid", forward: "held", hold: "wrong_signature" },
  ]);

  expect(await creel.json(["events", "release", "m0", "--yes"])).toMatchObject([{ queued: 1 }]);
  await creel.drain([]);
  expect(handler.requests).toMatchObject([{ id: "m1" }, { id: "m0", verified: true }]);
});

test("replay queues the event, and says so when nothing is sending", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
  await endpoint.publish(numbered(1));
  await creel.drain([]);

  const replay = await creel.run(["events", "replay", "m0"]);
  expect(replay.stdout).toMatch(/^Queued \S+ on 1 route/);
  expect(replay.stderr).toContain("once `creel listen` or the window runs");
  await creel.drain([]);
  expect(handler.ids).toEqual(["m0", "m0"]);
});

test("show names the cause of a failed signature, and advises on a handler's refusal", async ({
  creel,
  sandbox,
  endpoint,
  handler,
}) => {
  const other = await sandbox.addEndpoint();
  await creel.addEndpoint("shop", { ...endpoint, signingSecret: other.signingSecret });
  await creel.addEndpoint("staging", { ...other, signingSecret: endpoint.signingSecret });
  await endpoint.publish(numbered(1));
  await creel.drain([]);
  const { stdout } = await creel.run(["events", "show", "m0"]);
  expect(stdout).toMatch(/Signed text +m0\.\d+\.<body>\n +Received +v1,/);
  expect(stdout).toMatch(/Cause .*staging/);

  handler.answer = 401;
  const release = ["--release-held", "--yes", "-f", handler.url, "--max-attempts", "1"];
  const replay = await creel.run(["replay", "id:m0", ...release]);
  for (const said of [replay.stderr, (await creel.run(["events", "show", "m0"])).stdout]) {
    expect(said).toMatch(/signing secret of shop.*raw body/s);
  }
});
