import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { FORBIDDEN, idsOf, numbered } from "../support/sandbox.js";

const LIST = ["dead-letters", "list"];
const RETRY = ["dead-letters", "retry", "--json"];
const DISCARD = ["dead-letters", "discard", "--json"];

/** Saves the endpoint as "shop", and makes local dead letters of m0 and m1. */
async function refuseTwo({ creel, endpoint, handler }) {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  await endpoint.publish(numbered(2));
  handler.answer = 500;
  await creel.drain([]);
  handler.answer = 200;
}

/** Connects the account, lets `count` messages expire into its DLQ, and gives their ids there. */
async function expire(count, { creel, account, endpoint }) {
  await creel.connect(account);
  await endpoint.publish(numbered(count, { from: 100 }));
  await endpoint.expire();
  return idsOf((await creel.json(LIST)).filter(({ where }) => where === "provider"));
}

describe("local ones", () => {
  test("need no key, and are retried by key or id", async ({ creel, endpoint, handler }) => {
    await refuseTwo({ creel, endpoint, handler });
    const { rows, stderr } = await creel.run([...LIST, "--json"]);
    expect(stderr).toMatch(/DLQ needs an API key/);
    const letter = { endpoint: "shop", type: "order.created", where: "local" };
    expect(rows).toMatchObject([
      { ...letter, id: "m1", reason: "Handler answered 500", target: handler.url },
      { ...letter, id: "m0" },
    ]);

    const mistyped = await creel.run([...RETRY, "m0", "m9"]);
    expect(mistyped).toMatchObject({ status: 1, stderr: expect.stringContaining("m9") });
    expect(await creel.run([...RETRY, rows[0].key, "m0", "m1"])).toMatchObject({
      status: 0,
      rows: [{ done: 2 }],
      stderr: expect.stringContaining("once `creel listen`"),
    });
    await creel.drain([]);
    expect(handler.ids).toEqual(["m0", "m1", "m0", "m1"]);
    expect(await creel.json(LIST)).toEqual([]);
  });

  test("are all that --all retries", async ({ creel, account, endpoint, handler }) => {
    await refuseTwo({ creel, endpoint, handler });
    const ids = await expire(1, { creel, account, endpoint });
    expect(await creel.run([...RETRY, "--all"])).toMatchObject({ status: 0, rows: [{ done: 2 }] });
    expect(idsOf(await creel.json(LIST))).toEqual(ids);
    expect(await account.calls("POST")).toEqual([]);
  });

  test("are listed when the DLQ cannot be read", async ({
    creel,
    sandbox,
    account,
    endpoint,
    handler,
  }) => {
    await refuseTwo({ creel, endpoint, handler });
    await expire(1, { creel, account, endpoint });
    const localOnly = {
      status: 0,
      rows: [{ where: "local" }, { where: "local" }],
      stderr: expect.stringMatching(/DLQ of .* is left out\. \w/),
    };
    await account.fail("GET", "dlq/messages", FORBIDDEN);
    expect(await creel.run([...LIST, "--json"])).toMatchObject(localOnly);
    await sandbox.close();
    expect(await creel.run([...LIST, "--json"])).toMatchObject(localOnly);
  });
});

describe("the provider's", () => {
  test.for([true, false])(
    "are requeued once, and reach the handler (keeps_retried: %s)",
    async (keeps_retried, { creel, account, endpoint, handler }) => {
      await account.configure({ keeps_retried, odd_shapes: keeps_retried });
      await creel.addEndpoint("shop", endpoint);
      const [id] = await expire(1, { creel, account, endpoint });
      expect(await creel.json(LIST)).toMatchObject([
        { key: null, id, endpoint: "shop", reason: "Not pulled before expiry", pulled: true },
      ]);
      expect((await creel.run([...RETRY, id])).status).toBe(2);

      const { status, rows, stderr } = await creel.run([...RETRY, id, "--yes"]);
      expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
      expect((await creel.run([...RETRY, id, "--yes"])).rows).toMatchObject([{ already_sent: 1 }]);
      await creel.drain(["-f", handler.url]);

      const new_id = rows[0].new_ids[id];
      expect(handler.requests).toMatchObject([{ id: new_id, verified: true }]);
      expect(await creel.json(LIST)).toEqual([]);
      expect(await creel.json([...LIST, "--requeued"])).toMatchObject([
        { id, requeue: { new_id, key: "cr_1" } },
      ]);
    },
  );

  test("come with a warning if Creel does not pull them", async ({ creel, account, endpoint }) => {
    const ids = await expire(1, { creel, account, endpoint });
    const terminal = creel.startOnTerminal(["dead-letters", "retry", ...ids]);
    await terminal.type("[y/N]", "n");
    expect((await terminal.exited).status).toBe(1);
    expect(terminal.stdout).toMatch(/does not pull.*real service[\s\S]*\[y\/N\]/);
    expect(await account.calls("POST")).toEqual([]);
  });

  test("a lost reply is told, and not repeated blindly", async ({ creel, account, endpoint }) => {
    await account.configure({ keeps_retried: true });
    const ids = await expire(130, { creel, account, endpoint });
    expect(ids).toHaveLength(130);
    const retry = (...args) => creel.run([...RETRY, "--yes", ...args]);
    const waiting = async () => (await endpoint.inspect()).unacknowledged;

    await account.loseReply("POST", "retry");
    expect(await retry(...ids)).toMatchObject({
      status: 1,
      rows: [{ done: 0, unknown: 100, untouched: 30 }],
      stderr: expect.stringContaining("--again"),
    });
    expect(await waiting()).toBe(100);
    expect(await retry(...ids)).toMatchObject({
      status: 1,
      rows: [{ done: 30, already_sent: 100 }],
    });
    expect(await waiting()).toBe(130);

    const inDoubt = await creel.json(LIST);
    expect(inDoubt).toMatchObject(Array(100).fill({ requeue: { new_id: null } }));
    expect(await retry(inDoubt[0].id, "--again")).toMatchObject({ status: 0, rows: [{ done: 1 }] });
    expect(await waiting()).toBe(131);
  });
});

test("discard asks first, and keeps the events", async ({ creel, account, endpoint, handler }) => {
  await refuseTwo({ creel, endpoint, handler });
  const [doomed, spared] = await expire(2, { creel, account, endpoint });
  expect((await creel.run([...DISCARD, "m0"])).status).toBe(2);

  await account.fail("DELETE", "dlq", FORBIDDEN);
  expect(await creel.run([...DISCARD, "m0", doomed, "--yes"])).toMatchObject({
    status: 1,
    rows: [{ done: 1, untouched: 1 }],
  });
  expect(await creel.run([...DISCARD, doomed, "--yes"])).toMatchObject({ status: 0 });
  expect(idsOf(await creel.json(LIST)).sort()).toEqual(["m1", spared].sort());
  expect(await creel.json(["events", "show", "m0"])).toMatchObject([{ forward: "skipped" }]);
});
