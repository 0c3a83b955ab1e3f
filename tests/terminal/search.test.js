import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";

const ORDERS = [
  ["m0", "order.created", '{"id":"ord_1","customer":"cus_8Kq","total":50}'],
  ["m1", "order.paid", '{"id":"ord_2","customer":"cus_8Kq","total":150,"note":"leave outside"}'],
  ["m2", "invoice.paid", '{"id":"inv_1","customer":"cus_2Zz","total":150}'],
].map(([id, event_type, body]) => ({ id, event_type, body }));

test("a query is one argument or several, and stars are part of it", async ({
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, ORDERS);
  expect(await creel.find("cus_8Kq")).toEqual(["m1", "m0"]);
  expect(await creel.find("type:order.*", "body.total>100")).toEqual(["m1"]);
  expect(await creel.find("-type:order.* body.total>100")).toEqual(["m2"]);
  expect(await creel.find('"leave outside"')).toEqual(["m1"]);

  expect((await creel.run(["events", "star", "m1", "unknown"])).status).toBe(1);
  await creel.json(["events", "star", "m0", "m2"]);
  expect(await creel.json(["events", "unstar", "m2"])).toMatchObject([{ starred: false }]);
  const { stdout } = await creel.run(["events", "list", "is:starred"]);
  expect(stdout).toMatch(/^KEY .* SUMMARY .*\n.* order\.created +ord_1 .* starred\n$/);
});

test("a mistake is wrong usage, and is pointed at", async ({ creel }) => {
  for (const command of [["events", "list"], ["replay"], ["export"], ["wait"]]) {
    const run = await creel.run([...command, "注文🧺", "tpye:a", "b"]);
    expect(run).toMatchObject({ status: 2, stdout: "" });
    expect(run.stderr).toMatch(/"tpye".*\n {2}注文🧺 tpye:a b\n {9}\^{6}\n$/);
  }
});

test("wait and --follow see an event arrive, or come to match", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.stock(endpoint, numbered(3));
  expect(idsOf(await creel.json(["wait", "type:order.*", "--timeout", "0s"]))).toEqual(["m0"]);
  const none = await creel.run(["wait", "type:order.*", "--new", "--timeout", "100ms"]);
  expect(none).toMatchObject({ status: 1, stdout: "" });
  expect(none.stderr).toContain("Nothing is polling");

  await creel.json(["replay", "id:m2", "-f", handler.url]);
  const follow = creel.start(["events", "list", "forward:ok", "--follow", "--json"]);
  const accepted = creel.start(["wait", "id:m0", "forward:ok", "--json"]);
  const arrived = creel.start(["wait", "type:order.*", "--new", "--json"]);
  await follow.row({ id: "m2" });
  for (const wait of [accepted, arrived]) {
    await wait.until("it to wait", () => wait.stderr.includes("Waiting"));
  }

  await creel.json(["replay", "id:m0", "-f", handler.url]);
  expect(await accepted.exited).toMatchObject({ status: 0, rows: [{ id: "m0" }] });
  await endpoint.publish(numbered(1, { from: 3 }));
  await creel.drain(["-f", handler.url]);
  expect(await arrived.exited).toMatchObject({ status: 0, rows: [{ id: "m3" }] });
  await follow.row({ id: "m3" });
  expect(idsOf(follow.rows)).toEqual(["m2", "m0", "m3"]);
});

test("a query that probably means something else keeps its results, and gets a hint", async ({
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, ORDERS);
  const list = (...query) => creel.run(["events", "list", "--json", ...query]);
  const asText = await list("total>150");
  expect(idsOf(asText.rows)).toEqual(["m2", "m1"]);
  expect(asText).toMatchObject({ status: 0, stderr: expect.stringContaining("body.total>150") });
  expect((await list("total", ">", "100")).stderr).toContain("Try: body.total>100");
  expect((await list("ord_1 OR ord_2")).stderr).toMatch(/"OR" is searched for as plain text/);
  expect((await list("body.totl>100")).stderr).toMatch(
    /No event has .*body\.totl.*body\.total>100/,
  );
  expect((await list("body.total>100")).stderr).toBe("");
  expect((await creel.run(["events", "delete", "total>150"])).stderr).toContain("hint:");
});
