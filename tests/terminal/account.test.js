import { writeFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { FORBIDDEN, numbered } from "../support/sandbox.js";

describe("connect", () => {
  test("takes the key from a hidden prompt", async ({ creel, account }) => {
    const terminal = creel.startOnTerminal(["account", "connect", "--url", account.url]);
    await terminal.typeHidden("API key", account.key);
    expect((await terminal.exited).status).toBe(0);
    expect(terminal.stdout).not.toContain(account.key);
    expect(await creel.json(["account", "list"])).toMatchObject([{ problem: null }]);
  });

  test("takes the key from --env-file", async ({ creel, account }) => {
    const file = `${creel.folder}/key.env`;
    writeFileSync(file, `HOOKBASE_API_KEY=${account.key}\n`);
    await creel.json(["account", "connect", "--url", account.url, "--env-file", file]);
    expect(await creel.json(["account", "list"])).toHaveLength(1);
  });

  test("saves nothing without a key that works", async ({ creel, account }) => {
    const connect = (env) => creel.run(["account", "connect", "--url", account.url], env);
    expect(await connect()).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("HOOKBASE_API_KEY"),
    });
    expect((await connect({ HOOKBASE_API_KEY: "whr_mistyped" })).status).toBe(1);
    expect(await creel.json(["account", "list"])).toEqual([]);
  });
});

test("endpoints is read afresh, and a 403 costs one column", async ({
  creel,
  account,
  endpoint,
}) => {
  await creel.connect(account);
  const listed = async () =>
    (await creel.json(["account", "endpoints"])).find(({ id }) => id === endpoint.id);
  expect(await listed()).toMatchObject({ pulled_as: null, backlog: { waiting: 0 } });

  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(numbered(2));
  await endpoint.expire();
  await endpoint.publish(numbered(3, { from: 2 }));
  expect(await listed()).toMatchObject({
    application: expect.any(String),
    type: "polling",
    state: "enabled",
    subscriptions: expect.toSatisfy((count) => count > 0),
    backlog: { source: "account", waiting: 3 },
    dead_letters: 2,
    pulled_as: "shop",
  });

  await account.fail("GET", "dlq/stats", FORBIDDEN);
  expect(await listed()).toMatchObject({ backlog: { waiting: 3 }, dead_letters: null });
  await account.fail("GET", "outbound-messages", FORBIDDEN, 9);
  const run = await creel.run(["account", "endpoints"]);
  expect(run.stdout).toMatch(/polling +enabled +\d+ +- +- +- +shop/);
  expect(run.stderr).toMatch(/Waiting and lag are unknown/);
});

test("disconnect asks, and leaves the endpoints polling", async ({ creel, account, endpoint }) => {
  await creel.connect(account);
  await creel.addEndpoint("shop", endpoint);
  expect((await creel.run(["account", "disconnect"])).status).toBe(2);
  await creel.json(["account", "disconnect", "--yes"]);

  expect(await creel.json(["account", "list"])).toEqual([]);
  expect(await creel.run(["endpoints", "rotate-token", "shop", "--yes"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("creel account connect"),
  });
  await endpoint.publish(numbered(1));
  expect((await creel.drain([])).lines("event")).toHaveLength(1);
});

describe("endpoints copy", () => {
  const idsAt = async (account) =>
    (await account.api("GET", "webhook-endpoints")).data.map(({ id }) => id);
  const typesOf = async (account, id) => {
    const { data } = await account.api("GET", `webhook-subscriptions?endpointId=${id}`);
    return data.map(({ eventTypeName }) => eventTypeName).sort();
  };

  test("gets the same events and takes none, until it is removed", async ({
    creel,
    sandbox,
    account,
    endpoint,
  }) => {
    await creel.connect(account);
    const before = await idsAt(account);
    const copy = ["endpoints", "copy", endpoint.id, "laptop"];
    expect((await creel.run(copy)).status).toBe(2);
    expect(await idsAt(account)).toEqual(before);

    const [created] = await creel.json([...copy, "--yes"]);
    expect(created).toMatchObject({ name: "laptop", saved: true, left_out: [] });
    const { id } = sandbox.endpointAt(created.url);
    expect(await typesOf(account, id)).toEqual(await typesOf(account, endpoint.id));
    await account.api("POST", "send-event", { eventType: "order.paid", payload: { n: 1 } });
    expect((await creel.drain([])).lines("event")).toMatchObject([
      { endpoint: "laptop", type: "order.paid", signature: "valid" },
    ]);
    expect(await endpoint.inspect()).toMatchObject({ unacknowledged: 1, polls: [] });

    const remove = ["endpoints", "remove", "laptop", "--remote"];
    expect((await creel.run(remove)).status).toBe(2);
    await creel.json([...remove, "--yes"]);
    expect(await idsAt(account)).toEqual(before);
    expect(await creel.json(["endpoints", "list"])).toEqual([]);
  });

  test("says what it left out", async ({ creel, sandbox, account }) => {
    await creel.connect(account);
    const { id: endpointId } = await sandbox.addEndpoint();
    const [type] = (await account.api("GET", "event-types")).data;
    const filtered = { endpointId, eventTypeId: type.id, labelFilters: { size: "large" } };
    await account.api("POST", "webhook-subscriptions", filtered);

    await account.fail("POST", "webhook-subscriptions", FORBIDDEN);
    const run = await creel.run(["endpoints", "copy", endpointId, "laptop", "--yes", "--json"]);
    const named = expect.stringContaining(`${type.name} was not copied`);
    expect(run).toMatchObject({ status: 0, rows: [{ left_out: [named] }], stderr: named });
  });

  describe("whose reply is lost", () => {
    async function loseCopy({ creel, account, endpoint }) {
      await creel.connect(account);
      await account.loseReply("POST", "webhook-endpoints");
      const run = await creel.run(["endpoints", "copy", endpoint.id, "laptop", "--yes"]);
      expect(run.status).toBe(1);
      expect(run.stderr).toMatch(/creel account finish laptop.*creel account undo laptop/);
      expect(await creel.json(["account", "setups"])).toMatchObject([{ name: "laptop" }]);
    }

    test("is not repeated, and can be finished", async ({ creel, account, endpoint }) => {
      const before = await idsAt(account);
      await loseCopy({ creel, account, endpoint });
      const again = await creel.run(["endpoints", "copy", endpoint.id, "laptop", "--yes"]);
      expect(again).toMatchObject({ status: 1, stderr: expect.stringContaining("finish laptop") });
      expect(await account.calls("POST", "webhook-endpoints")).toHaveLength(1);

      await creel.json(["account", "finish", "laptop", "--yes"]);
      expect(await idsAt(account)).toHaveLength(before.length + 1);
      expect(await creel.json(["account", "setups"])).toEqual([]);
      await creel.json(["trigger", "order.paid", "--yes"]);
      expect((await creel.drain([])).lines("event")).toMatchObject([{ signature: "valid" }]);
    });

    test("can be undone", async ({ creel, account, endpoint }) => {
      const before = await idsAt(account);
      await loseCopy({ creel, account, endpoint });
      expect((await creel.run(["account", "undo", "laptop"])).status).toBe(2);
      expect(await idsAt(account)).toHaveLength(before.length + 1);

      await creel.json(["account", "undo", "laptop", "--yes"]);
      expect(await idsAt(account)).toEqual(before);
      expect(await creel.json(["account", "setups"])).toEqual([]);
    });
  });
});
