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

describe("on a route that paused itself", () => {
  test.for(["routes resume", "--resume"])(
    "retry says that nothing is sent, and %s sends all in order",
    async (way, { creel, endpoint, handler }) => {
      await creel.addEndpoint("shop", endpoint);
      await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
      await endpoint.publish(numbered(8));
      handler.answer = 500;
      await creel.drain([]);
      handler.answer = 200;

      if (way === "--resume") {
        const { stderr } = await creel.run([...RETRY, "--all", "--resume"]);
        expect(stderr).toMatch(/^Resumed the route.*\nWhat is queued goes to .* `creel listen`/);
      } else {
        const { stdout, stderr } = await creel.run(["dead-letters", "retry", "--all"]);
        expect(stdout).toBe("Queued 5 dead letters again.\n");
        expect(stderr).toContain(
          `is paused, so nothing is sent yet. Resume it with \`creel routes resume ${handler.url}\``,
        );
        await creel.json(["routes", "resume", handler.url]);
      }
      await creel.drain([]);
      expect(handler.ids.slice(5)).toEqual(idsOf(numbered(8)));
    },
  );
});

describe("a replay's, which the retry itself sends,", () => {
  async function refuseReplay({ creel, endpoint, handler }, env) {
    await creel.stock(endpoint, numbered(1));
    handler.answer = 500;
    const replay = ["replay", "id:m0", "-f", handler.url, "--max-attempts", "1", "--yes"];
    expect((await creel.run(replay, env)).status).toBe(3);
  }

  test("give the handler's answer, and status 3 if they die again", async ({
    creel,
    endpoint,
    handler,
  }) => {
    await refuseReplay({ creel, endpoint, handler });
    expect(await creel.run(["dead-letters", "retry", "--all"])).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/-> +cr_1 .* 500 .*dead letter/),
      stderr: expect.stringContaining("The handler accepted 0 of 1"),
    });
    handler.answer = 200;
    expect(await creel.run([...RETRY, "--all"])).toMatchObject({
      status: 0,
      rows: [{ done: 1, attempts: [{ id: "m0", status: 200, dead: false }], waiting_routes: [] }],
    });
    expect(handler.ids).toEqual(["m0", "m0", "m0"]);
  });

  test("stay queued while the handler is not running, and resume gives the answer", async ({
    creel,
    endpoint,
    handler,
  }) => {
    await refuseReplay({ creel, endpoint, handler });
    await handler.close();
    expect(await creel.run([...RETRY, "--all"])).toMatchObject({
      status: 0,
      rows: [{ done: 1, attempts: [], waiting_routes: [{ target: handler.url, queued: 1 }] }],
      stderr: expect.stringMatching(
        /^Nothing listens.*What is still queued .* `creel routes resume /,
      ),
    });
    await handler.open();
    expect(await creel.run(["routes", "resume", handler.url])).toMatchObject({
      status: 3,
      stdout: expect.stringMatching(/-> +cr_1 .* 500 /),
    });
  });

  test("say so if they need the replay's own secret", async ({ creel, endpoint, handler }) => {
    await refuseReplay({ creel, endpoint, handler }, { CREEL_FORWARD_SECRET: "whsec_c2VjcmV0" });
    const { stderr } = await creel.run([...RETRY, "--all"]);
    expect(stderr).toMatch(/not saved, so nothing is sent.*CREEL_FORWARD_SECRET/);
    expect(handler.ids).toEqual(["m0"]);
  });
});

describe("the provider's", () => {
  test("are requeued oldest first, in whatever order they are named", async ({
    creel,
    account,
    endpoint,
    handler,
  }) => {
    await creel.addEndpoint("shop", endpoint);
    // As text, m100 to m104 sort before these.
    await endpoint.publish(numbered(5, { from: 95 }));
    const ids = await expire(5, { creel, account, endpoint });
    await creel.json([...RETRY.slice(0, 2), "--yes", ...ids.slice(4), ...ids.slice(0, 4)]);
    await creel.drain(["-f", handler.url]);
    const bodies = handler.requests.map(({ body }) => body.toString());
    expect(bodies).toEqual(numbered(10, { from: 95 }).map(({ body }) => body));
  });

  test("are marked and left out if Creel has received them", async ({
    creel,
    account,
    endpoint,
  }) => {
    await creel.addEndpoint("shop", endpoint);
    await endpoint.publish(numbered(2));
    const listen = creel.start(["listen", "--interval", "1m"]);
    await listen.until("both events", () => listen.stdout.includes("cr_2"));
    listen.child.kill("SIGKILL");
    await listen.exited;
    const ids = await expire(1, { creel, account, endpoint });
    expect(await creel.json(LIST)).toMatchObject([
      { id: "m100", reason: "Not pulled before expiry", state: "dead", received_as: null },
      { id: "m1", reason: "Already received by Creel", received_as: "cr_2" },
      { id: "m0", state: "already_received", code: "poll_expired", received_as: "cr_1" },
    ]);

    expect(await creel.run([...RETRY, "--yes", ...ids])).toMatchObject({
      status: 0,
      rows: [{ done: 1, already_received: 2 }],
      stderr: expect.stringContaining("--include-received"),
    });
    expect(await creel.run([...RETRY, "--yes", "m0", "--include-received"])).toMatchObject({
      rows: [{ done: 1 }],
      stderr: expect.stringContaining("will arrive again"),
    });
    expect((await endpoint.inspect()).unacknowledged).toBe(2);
  });

  test("are no longer listed if they left the DLQ after a lost reply", async ({
    creel,
    account,
    endpoint,
  }) => {
    const ids = await expire(3, { creel, account, endpoint });
    await account.loseReply("POST", "retry");
    const { status, stdout, stderr } = await creel.run(["dead-letters", "retry", "-y", ...ids]);
    expect(stdout).toMatch(/3 were sent with no answer.\n3 have left the provider's DLQ/);
    expect({ status, suggestsAgain: stderr.includes("--again") }).toEqual({
      status: 1,
      suggestsAgain: false,
    });
    expect(await creel.json(LIST)).toEqual([]);
    expect(await creel.json([...LIST, "--requeued"])).toMatchObject(
      Array(3).fill({ state: "probably_requeued" }),
    );
  });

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
