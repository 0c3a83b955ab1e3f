// Routes and rules keep meaning the same endpoint, and say so when they can match nothing.
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

test("routes and rules follow a rename, and are flagged after a removal", async ({
  creel,
  endpoint,
  startHandler,
}) => {
  const [wanted, excluded] = [await startHandler(), await startHandler()];
  await creel.addEndpoint("billing", endpoint);
  await creel.addLocal();
  const add = ({ url }, query) => creel.json(["routes", "add", url, "--all-endpoints", query]);
  await add(wanted, "--query=endpoint:billing");
  await add(excluded, "--query=-endpoint:billing");
  await creel.json(["settings", "set", "--rule", "endpoint:billing type:order.*"]);

  await creel.json(["endpoints", "edit", "billing", "--name", "pay ments"]);
  await endpoint.publish(numbered(2));
  await creel.drain(["--endpoint", "pay ments"]);
  expect([wanted.ids, excluded.ids]).toEqual([["m0", "m1"], []]);
  const [{ rules }] = await creel.json(["settings", "show"]);
  expect(rules).toEqual(['endpoint:"pay ments" type:order.*']);

  await creel.json(["endpoints", "remove", "pay ments", "--yes"]);
  expect(await creel.json(["routes", "list"])).toMatchObject([
    { warnings: [{ code: "takes_nothing", message: expect.stringContaining("pay ments") }] },
    { warnings: [{ code: "not_found" }] },
  ]);
  expect((await creel.run(["settings", "show"])).stderr).toMatch(
    /"pay ments", which does not exist/,
  );
});

test("spaces separate a route's types, in a replay too", async ({ creel, endpoint, handler }) => {
  await creel.addEndpoint("shop", endpoint);
  const types = ["order.paid", "user.created", "invoice.paid", "Order Created"];
  await endpoint.publish(
    types.map((type) => ({ id: type.replace(" ", ""), event_type: type, body: "{}" })),
  );
  const flags = ["-f", handler.url, "--events", 'order.* invoice.* "Order Created"'];
  const taken = ["order.paid", "invoice.paid", "OrderCreated"];
  await creel.drain(flags);
  expect(handler.ids).toEqual(taken);
  await creel.json(["replay", "type:*", ...flags, "--yes"]);
  expect(handler.ids).toEqual([...taken, ...taken]);
});

test.for(["endpoint:shpo", "status:5xx", "forward:dead", "is:starred"])(
  "a route with the query %s is flagged when it is saved",
  async (query, { creel, endpoint }) => {
    await creel.addEndpoint("shop", endpoint);
    const added = await creel.run(["routes", "add", "3000", "--query", query]);
    expect(added).toMatchObject({ status: 0, stderr: expect.stringContaining("takes no events") });
  },
);

test("a route that has taken none of the new events says so, until it takes one", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--events", "invoice.*"]);
  const listen = await creel.listen([]);
  await endpoint.publish(numbered(3));
  await listen.row({ kind: "problem", code: "takes_nothing" });
  await listen.row({ kind: "event", id: "m2" });
  const { stdout, stderr } = await creel.run(["routes", "list"]);
  expect(stdout).toContain("takes nothing");
  expect(stderr).toMatch(/taken none of the events.*left out 3/);

  await endpoint.publish(numbered(1, { from: 3, type: "invoice.paid" }));
  await listen.row({ kind: "attempt" });
  expect(await creel.json(["routes", "list"])).toMatchObject([{ warnings: [] }]);
});
