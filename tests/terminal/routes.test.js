import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

test("add needs to be told the endpoint only when there are several", async ({
  creel,
  sandbox,
}) => {
  await creel.addEndpoint("a", sandbox.endpoint);
  expect(await creel.json(["routes", "add", "3001"])).toMatchObject([{ endpoints: ["a"] }]);

  await creel.addEndpoint("b", await sandbox.addEndpoint());
  expect((await creel.run(["routes", "add", "3002"])).status).toBe(2);
  expect(await creel.json(["routes", "add", "3002", "--endpoint", "b"])).toMatchObject([
    { endpoints: ["b"] },
  ]);
  expect(await creel.json(["routes", "add", "3003", "--all-endpoints"])).toMatchObject([
    { endpoints: null },
  ]);
});

test("--allow-remote admits another host", async ({ creel }) => {
  const target = "https://app.invalid/hook";
  expect(await creel.json(["routes", "add", target, "--allow-remote"])).toMatchObject([
    { target, allow_remote: true },
  ]);
});

test("a paused route queues; clear skips the queue; resume sends what came after", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
  const target = `localhost:${handler.port}/hook`;
  await creel.json(["routes", "pause", target]);
  const listen = await creel.listen([]);

  await endpoint.publish(numbered(2));
  await listen.row({ kind: "event", id: "m1" });
  expect(await creel.json(["routes", "clear", target])).toEqual([
    { target: handler.url, skipped: 2 },
  ]);
  await endpoint.publish(numbered(1, { from: 2 }));
  await listen.row({ kind: "event", id: "m2" });
  expect(await creel.json(["routes", "list"])).toMatchObject([{ state: "paused", queued: 1 }]);

  await creel.json(["routes", "resume", target]);
  await listen.row({ kind: "attempt", id: "m2" });
  expect(handler.ids).toEqual(["m2"]);
  const events = await creel.json(["events", "list"]);
  expect(events.map((event) => event.forward)).toEqual(["ok", "skipped", "skipped"]);
});

test("--max-age skips what is older", async ({ creel, endpoint, handler }) => {
  const [old, recent] = numbered(2);
  await endpoint.publish([{ ...old, occurred_at: "2020-01-01T00:00:00Z" }, recent]);
  expect((await creel.drain(["-f", handler.url, "--max-age", "1h"], endpoint.env)).status).toBe(0);
  expect(handler.ids).toEqual(["m1"]);
});

test("remove asks first", async ({ creel }) => {
  await creel.json(["routes", "add", "3000"]);
  expect((await creel.run(["routes", "remove", "3000"])).status).toBe(2);
  expect(await creel.json(["routes", "list"])).toHaveLength(1);
  await creel.json(["routes", "remove", "3000", "--yes"]);
  expect(await creel.json(["routes", "list"])).toEqual([]);
});

test("a query picks a route's events, and --past those that came before it", async ({
  creel,
  endpoint,
  startHandler,
}) => {
  const [saved, late, run] = [await startHandler(), await startHandler(), await startHandler()];
  await creel.stock(endpoint, numbered(4));
  await creel.json(["routes", "add", saved.url, "--query", "body.n>=2", "--past"]);
  expect(saved.requests).toMatchObject([{ id: "m2", verified: true }, { id: "m3" }]);

  await late.close();
  const waiting = await creel.run(["routes", "add", late.url, "--query", "body.n=0", "--past"]);
  expect(waiting).toMatchObject({ status: 0, stderr: expect.stringContaining("1 forward queued") });
  await late.open();

  await endpoint.publish(numbered(2, { from: 4 }));
  await creel.drain(["-f", run.url, "--query", "-body.n=4"]);
  await creel.drain([]);
  expect([saved.ids, late.ids, run.ids]).toEqual([["m2", "m3", "m4", "m5"], ["m0"], ["m5"]]);
});

test("step sends one event, skip passes one, and cancel cuts one off", async ({
  creel,
  endpoint,
  handler,
}) => {
  const routes = (verb) => creel.json(["routes", verb, handler.url]);
  await creel.addEndpoint("shop", endpoint);
  await routes("add");
  expect((await creel.run(["routes", "step", handler.url])).status).toBe(1);
  await routes("pause");
  const listen = await creel.listen([]);
  await endpoint.publish(numbered(3));
  const keys = [];
  for (const id of ["m0", "m1", "m2"]) keys.push((await listen.row({ kind: "event", id })).key);

  expect(await routes("step")).toMatchObject([{ key: keys[0], attempt: { status: 200 } }]);
  expect(await routes("skip")).toEqual([{ target: handler.url, key: keys[1] }]);
  expect(handler.ids).toEqual(["m0"]);

  handler.answer = () => new Promise(() => {});
  await routes("resume");
  await handler.received(2);
  expect(await routes("cancel")).toMatchObject([{ state: "paused", queued: 1 }]);
  await listen.row({ kind: "attempt", id: "m2", status: null, dead: false });

  handler.answer = 200;
  await routes("resume");
  await listen.row({ kind: "attempt", id: "m2", status: 200 });
  expect(handler.ids).toEqual(["m0", "m2", "m2"]);
});
