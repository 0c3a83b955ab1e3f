import http from "node:http";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";
import { serve } from "../support/server.js";
import { waitFor } from "../support/wait.js";

const HOUR = 3600;

/** Messages that happened `seconds` ago. */
function aged(seconds, messages) {
  const occurred_at = new Date(Date.now() - seconds * 1000).toISOString();
  return messages.map((message) => ({ ...message, occurred_at }));
}

/** An age that began at `seconds`, and has grown while the test ran. */
function about(seconds) {
  return expect.toSatisfy((age) => age >= seconds - 1 && age < seconds + 60);
}

/** A slow network in front of `endpoint`: a poll gets through only when `allowed` covers it. */
async function turnstile(endpoint) {
  const gate = { allowed: 0, arrived: 0 };
  const { origin, pathname } = new URL(endpoint.url);
  const server = http.createServer(async (request, response) => {
    const turn = ++gate.arrived;
    await waitFor("its turn", () => turn <= gate.allowed);
    const { authorization } = request.headers;
    const onward = http.get(origin + request.url, { headers: { authorization } }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    onward.on("error", () => response.destroy());
  });
  return Object.assign(gate, { url: (await serve(server)) + pathname });
}

test("a backlog of 2 hours shows that lag, which falls to 0", async ({ creel, endpoint }) => {
  await endpoint.publish([
    ...aged(2 * HOUR, numbered(100)),
    ...aged(HOUR, numbered(250, { from: 100 })),
  ]);
  const gate = await turnstile(endpoint);
  await creel.addEndpoint("shop", { ...endpoint, url: gate.url });
  const listed = async () => (await creel.json(["endpoints", "list"]))[0];
  const afterPolls = (count) => {
    gate.allowed = count;
    return waitFor("the poll after those", () => gate.arrived > count);
  };
  await creel.listen([]);

  await afterPolls(0);
  expect(await listed()).toMatchObject({ lag_seconds: null, waiting: null });
  await afterPolls(1);
  expect(await listed()).toMatchObject({
    state: "catching_up",
    lag_seconds: about(2 * HOUR),
    waiting: 100,
    waiting_is_lower_bound: true,
    poll_budget: 120,
  });
  expect((await creel.run(["endpoints", "list"])).stdout).toMatch(/ 2h.* 100\+ .* \d\/120 /);
  await afterPolls(2);
  expect(await listed()).toMatchObject({ lag_seconds: about(HOUR) });

  gate.allowed = Number.POSITIVE_INFINITY;
  await waitFor("the lag to fall to 0", async () => (await listed()).lag_seconds === 0);
  const drained = await listed();
  expect(drained).toMatchObject({ state: "live", waiting: 0, waiting_is_lower_bound: false });
  expect(drained.polls_used).toBeGreaterThan(4);
  expect(await endpoint.inspect()).toMatchObject({ unacknowledged: 0 });
});

test("check acknowledges nothing, and list shows it as past", async ({
  creel,
  endpoint,
  account,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.connect(account);
  await creel.json(["endpoints", "pause", "shop"]);
  await endpoint.publish(aged(2 * HOUR, numbered(3)));

  const [{ name, ...backlog }] = await creel.json(["endpoints", "check", "shop"]);
  expect(name).toBe("shop");
  expect(backlog).toEqual({
    at: expect.any(String),
    source: "check",
    waiting: 3,
    waiting_is_lower_bound: false,
    lag_seconds: about(2 * HOUR),
    lag_is_lower_bound: false,
  });
  const before = [await endpoint.inspect(), await account.calls()];
  expect(before[0]).toMatchObject({ unacknowledged: 3, polls: [{ cursor: null }] });

  expect(await creel.json(["endpoints", "list"])).toMatchObject([
    { lag_seconds: null, waiting: null, backlog },
  ]);
  expect((await creel.run(["endpoints", "list"])).stdout).toMatch(
    /paused +- +- .* checked \d{4}-.*: 3 waiting, lag 2h/,
  );
  expect([await endpoint.inspect(), await account.calls()]).toEqual(before);
});

test("routes list shows the head of the queue and the handler's record", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  handler.answer = ({ id }) => (id === "m1" ? 500 : 200);
  await endpoint.publish(numbered(4));
  await creel.drain([]);
  const [{ key }] = await creel.json(["events", "replay", "m2"]);
  await creel.json(["events", "replay", "m0"]);

  const time = expect.any(Number);
  expect(await creel.json(["routes", "list"])).toMatchObject([
    {
      queued: 2,
      oldest_queued_at: expect.any(String),
      current_key: key,
      handler: { attempts: 4, succeeded: 3, success_rate: 0.75, median_ms: time, p95_ms: time },
    },
  ]);
  expect((await creel.run(["routes", "list"])).stdout).toMatch(/cr_3 .* 75% of 4 +\d+ ms/);
});

test("rewind reads again, and neither duplicates nor forwards", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
  for (const from of [0, 2]) {
    await endpoint.publish(numbered(2, { from }));
    await creel.drain([]);
  }
  const served = async () => (await endpoint.polls()).reduce((sum, poll) => sum + poll.served, 0);
  const before = await served();

  const { point } = (await creel.json(["endpoints", "rewind", "shop"])).at(-1);
  const rewind = ["endpoints", "rewind", "shop", "--to", point];
  expect((await creel.run(rewind)).status).toBe(2);
  expect(await creel.json([...rewind, "--yes"])).toMatchObject([{ rewinding: true }]);
  expect((await creel.drain([])).status).toBe(0);

  expect(await served()).toBeGreaterThan(before);
  expect(await creel.json(["events", "list"])).toHaveLength(4);
  expect(handler.ids).toEqual(["m0", "m1", "m2", "m3"]);
});
