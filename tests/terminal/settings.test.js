import { randomBytes } from "node:crypto";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

test("set changes what it names, and nothing at all if any of it is wrong", async ({
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  const show = async () => (await creel.json(["settings", "show"]))[0];
  const before = await show();
  expect(before).toMatchObject({ keep_days: 90, keep_mb: 5120, rules: [], key_store: "file" });

  for (const [wrong, status, explanation] of [
    [["--keep-days", "0"], 2, /at least a day/],
    [["--keep-mb", "5GB"], 2, /--keep-mb/],
    [["--rule", "is:big"], 2, /\^{6}/],
    [["--mute", "nowhere"], 1, /nowhere/],
  ]) {
    const run = await creel.run(["settings", "set", "--trouble", "off", ...wrong]);
    expect(run).toMatchObject({ status, stderr: expect.stringMatching(explanation) });
  }
  expect((await creel.run(["settings", "set", "--json"])).status).toBe(2);

  const [{ snoozed_until }] = await creel.json(["settings", "snooze", "1h"]);
  expect(Date.parse(snoozed_until)).toBeGreaterThan(Date.now());
  const flags = ["--keep-days", "none", "--lag", "10m", "--rule", "-type:ping", "--mute", "shop"];
  await creel.json(["settings", "set", ...flags]);
  expect(await show()).toEqual({
    ...before,
    bytes: expect.any(Number),
    keep_days: null,
    lag_seconds: 600,
    rules: ["-type:ping"],
    muted: ["shop"],
    snoozed_until,
  });
  expect((await creel.run(["settings", "show"])).stdout).toMatch(
    /^keep-days +none\n.*^lag +10m$/ms,
  );
});

test("a retention that deletes asks first", async ({ creel, endpoint }) => {
  const large = (message) => ({ ...message, body: randomBytes(500_000).toString("hex") });
  for (const message of numbered(8)) await endpoint.publish(large(message));
  await creel.stock(endpoint, []);
  await creel.json(["events", "star", "m0"]);

  const shrink = ["settings", "set", "--keep-mb", "5", "--trouble", "off"];
  const unasked = await creel.run(shrink);
  expect(unasked).toMatchObject({ status: 2, stderr: expect.stringMatching(/about \d events/) });
  expect(await creel.json(["settings", "show"])).toMatchObject([
    { keep_mb: 5120, trouble: true, events: 8, protected: 1 },
  ]);

  const [{ deleted, keep_mb }] = await creel.json([...shrink, "--yes"]);
  const left = await creel.find();
  expect([keep_mb, left.length]).toEqual([5, 8 - deleted]);
  expect(left).toContain("m0");
  expect(left).not.toContain("m1");
});

test("events delete counts, asks, and spares the protected and what came meanwhile", async ({
  creel,
  endpoint,
}) => {
  const [starred, held, ...plain] = numbered(4);
  const other = { id: "other", event_type: "ping", body: "{}" };
  await creel.stock(endpoint, [starred, { ...held, flaw: "wrong_signature" }, ...plain, other]);
  await creel.json(["events", "star", starred.id]);

  const command = ["events", "delete", "type:order.*"];
  expect((await creel.run(["events", "delete", "--yes"])).status).toBe(2);
  expect((await creel.run(command)).status).toBe(2);
  const asking = creel.startOnTerminal(command);
  await asking.until("the question", () => asking.stdout.includes("delete 2 events"));
  await endpoint.publish(numbered(1, { from: 4 }));
  await creel.drain([]);
  await asking.type("2 protected events", "y");
  expect((await asking.exited).status).toBe(0);
  expect(await creel.find()).toEqual(["m4", "other", "m1", "m0"]);

  expect(await creel.json(["events", "delete", "", "--yes"])).toEqual([
    { deleted: 2, protected: 2 },
  ]);
  expect(await creel.json(command)).toEqual([{ deleted: 0, protected: 2 }]);
});
