import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";

const OWN_SECRET = `whsec_${Buffer.alloc(24, 7).toString("base64")}`;

test("it counts, sends oldest first on the saved routes, and tells each answer once", async ({
  creel,
  endpoint,
  handler,
}) => {
  const orders = numbered(250);
  await creel.stock(endpoint, [...orders, { event_type: "ping", body: "{}" }]);
  await creel.json(["routes", "add", handler.url]);

  expect(idsOf(await creel.json(["replay", "type:order.*", "--dry-run"]))).toEqual(idsOf(orders));
  expect(handler.ids).toEqual([]);

  const run = await creel.run(["replay", "type:order.*", "--json"]);
  expect(run.status).toBe(0);
  expect(run.stderr).toMatch(/^250 events to send.*accepted 250 of 250/s);
  expect(run.rows).toMatchObject(orders.map(({ id }) => ({ id, status: 200, sent_as: null })));
  expect(handler.requests).toMatchObject(orders.map(({ id }) => ({ id, verified: true })));
  expect((await creel.run(["replay", "type:unknown"])).status).toBe(1);
});

test("-f takes the route options, a secret of its own and new ids", async ({
  creel,
  endpoint,
  startHandler,
}) => {
  const handler = await startHandler({ secret: OWN_SECRET });
  const [old, ...recent] = numbered(3);
  const ping = { event_type: "ping", body: "{}" };
  await creel.stock(endpoint, [{ ...old, occurred_at: "2020-01-01T00:00:00Z" }, ...recent, ping]);

  const picks = ["-e", "order.*", "--max-age", "1h", "--query", "-id:m2"];
  const flags = ["-f", handler.url, "-H", "X-Team: a", "--new-ids", ...picks];
  const rows = await creel.json(["replay", "", ...flags], { CREEL_FORWARD_SECRET: OWN_SECRET });
  expect(rows).toMatchObject([{ id: "m1", sent_as: expect.stringMatching(/^msg_/) }]);
  expect(handler.requests).toMatchObject([
    { id: rows[0].sent_as, verified: true, headers: { "x-team": "a" } },
  ]);
});

test("edited and held events go only when asked for", async ({ creel, endpoint, handler }) => {
  const [good, forged] = numbered(2);
  await creel.stock(endpoint, [good, { ...forged, flaw: "wrong_signature" }]);
  const [edit] = await creel.json(["events", "send", "--from", "m0", "-f", handler.url]);
  const replay = (...flags) =>
    creel.run(["replay", "type:order.*", "--json", "-f", handler.url, ...flags]);

  const plain = await replay();
  expect(idsOf(plain.rows)).toEqual(["m0"]);
  expect(plain.stderr).toMatch(/1 edited.*--include-edited.*1 held.*--release-held/s);
  expect(await replay("--release-held")).toMatchObject({ status: 2, stdout: "" });
  expect(await creel.find("is:held")).toEqual(["m1"]);
  const all = await replay("--release-held", "--include-edited", "--yes");
  expect(idsOf(all.rows)).toEqual(["m0", "m1", edit.id]);
});

test("dead letters are status 3, and a route that pauses itself ends it", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.stock(endpoint, numbered(7));
  handler.answer = 500;
  const run = await creel.run(["replay", "", "--json", "-f", handler.url, "--max-attempts", "1"]);
  expect(run).toMatchObject({ status: 3, rows: Array(5).fill({ status: 500, dead: true }) });
  expect(await creel.find("forward:none")).toEqual(["m6", "m5"]);
});

test("it leaves nothing queued when it gives up, or is stopped", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.stock(endpoint, numbered(3));
  await handler.close();
  const away = await creel.run(["replay", "", "-f", handler.url, "--patience", "200ms"]);
  expect(away.status).toBe(1);
  expect(away.stderr).toMatch(new RegExp(`Gave up.*${handler.port}`));
  expect(await creel.find("forward:none")).toEqual(["m2", "m1", "m0"]);

  const run = creel.start(["replay", "", "--json", "-f", handler.url]);
  await run.until("it to wait", () => run.stderr.includes("Waiting"));
  handler.answer = ({ id }) => (id === "m0" ? 200 : new Promise(() => {}));
  await handler.open();
  await run.row({ id: "m0", status: 200 });
  await handler.received(2);
  expect((await run.stop("SIGINT")).status).toBe(1);
  expect(await creel.find("forward:none")).toEqual(["m2", "m1"]);
  expect(handler.ids).toEqual(["m0", "m1"]);
});
