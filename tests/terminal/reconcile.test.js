import { expect } from "vitest";
import { test as base } from "../support/fixtures.js";
import { idsOf } from "../support/sandbox.js";

const RECONCILE = ["deliveries", "reconcile"];
const DEAD_LETTERS = ["dead-letters", "list"];
const HOUR = 3_600_000;
const HOSTILE_TYPE = '=HYPERLINK("x"),\u001b[2J';

const test = base.extend({
  /** The ids of a log, saved as "pay", that has not been read yet. */
  ids: async ({ creel, log }, use) => {
    const row = (hours, status, event_type = "order.paid") => ({
      event_type,
      status,
      payload: `{"hours": ${hours}.0}`,
      created_at: new Date(Date.now() - hours * HOUR).toISOString(),
    });
    const [longAgo, first, delivered, pending, second] = await log.append([
      row(30, "failed"),
      row(4, "failed"),
      row(3, "delivered", HOSTILE_TYPE),
      row(2, "pending"),
      row(1, "failed"),
    ]);
    await creel.addLog("pay", log);
    await use({ longAgo, first, delivered, pending, second });
  },

  handler: async ({ creel, ids: _, startHandler }, use) => {
    const [{ secret }] = await creel.json(["listen", "--print-secret"]);
    await use(await startHandler({ secret }));
  },
});

test("the range is read afresh, and reported in groups", async ({ creel, log, ids }) => {
  const report = await creel.run(RECONCILE);
  expect(report.stderr).toMatch(/Reading pay again.*\nRead 4 rows/);
  expect(report.stdout).toMatch(
    /provider +1\n.*pending +1\n.*handled here +0\n.*never handled +2\n/,
  );
  expect(report.stdout.match(/\b\w{26}(?= +\d{4}-)/g)).toEqual([ids.second, ids.first]);

  await log.attempt(ids.pending, "failed");
  await log.purge(ids.delivered);
  await log.refuse("rate_limit_exceeded");
  expect(await creel.run([...RECONCILE, "--json", "--until", "90m"])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("slow down"),
    rows: [
      { id: ids.pending, status: "failed", standing: "never_handled" },
      { id: ids.delivered, standing: "delivered", gone: true },
      { id: ids.first, standing: "never_handled", gone: false },
    ],
  });

  await log.refuse("rate_limit_exceeded", 100);
  expect(await creel.run([...RECONCILE, "--patience", "100ms"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("Gave up on pay"),
  });
});

test("the report as CSV and JSON Lines", async ({ creel, ids }) => {
  const csv = await creel.run([...RECONCILE, "--format", "csv"]);
  const [header, ...lines] = csv.stdout.trimEnd().split(/\r?\n/);
  expect(header.split(",")).toEqual(
    expect.arrayContaining(["id", "status", "standing", "forward"]),
  );
  const inRange = [ids.first, ids.delivered, ids.pending, ids.second];
  expect(lines.map((line) => line.match(/\w{26}/)[0])).toEqual(inRange);
  expect(lines[0]).toMatch(/,failed,.*,pay,never_handled,none,/);
  expect(lines[1]).toContain(`,"'=HYPERLINK(""x""),\u001b[2J",`);

  const terminal = await creel.startOnTerminal([...RECONCILE, "--format", "csv"]).exited;
  expect(terminal.stdout).toContain("\\u{1b}[2J");

  const jsonl = await creel.run([...RECONCILE, "--format", "jsonl", "--since", "2d"]);
  expect(idsOf(jsonl.rows)).toEqual([ids.longAgo, ...inRange]);
  expect(jsonl.stdout).toContain('{"hours": 30.0}');

  const unread = creel.start([...RECONCILE, "--format", "csv"]);
  unread.child.stdout.destroy();
  expect((await unread.exited).status, unread.stderr).toBe(0);
});

test("-f sends the never-handled to that target alone, oldest first", async ({
  creel,
  log,
  ids,
  handler,
  startHandler,
}) => {
  const other = await startHandler();
  await creel.json(["routes", "add", other.url]);
  // News for the saved route, but no part of the recovery.
  const news = await log.append({ event_type: "order.paid", payload: "{}", status: "delivered" });
  const recover = (...flags) => creel.run([...RECONCILE, "-f", handler.url, ...flags]);

  handler.answer = ({ id }) => (id === ids.second ? 500 : 200);
  const partly = await recover("--max-attempts", "1");
  expect(partly).toMatchObject({ status: 3, stderr: expect.stringContaining("accepted 1 of 2") });
  expect(partly.stdout).toMatch(/-> .* 200 in [\s\S]*-> .* 500 in .*dead letter/);

  handler.answer = 200;
  const { status, rows } = await recover("--json");
  expect(status).toBe(0);
  expect(rows.filter((row) => row.status === "failed")).toMatchObject([
    { id: ids.second, standing: "handled_here", forward: "ok" },
    { id: ids.first, standing: "handled_here", forward: "ok" },
  ]);
  expect(await recover()).toMatchObject({ status: 0, stderr: expect.stringMatching(/nothing to/) });
  expect(handler.requests).toMatchObject([
    { id: ids.first, verified: true, body: Buffer.from('{"hours": 4.0}') },
    { id: ids.second, verified: true },
    { id: ids.second, verified: true },
  ]);
  expect(other.ids).toEqual([]);
  await creel.drain([]);
  expect(other.ids).toEqual(news);
});

test("--forward uses the saved routes, and fails without a route or a handler", async ({
  creel,
  ids,
  handler,
}) => {
  const forward = (...flags) => creel.run([...RECONCILE, "--forward", ...flags]);
  expect(await forward()).toMatchObject({ status: 1, stderr: expect.stringMatching(/No route/) });

  await creel.json(["routes", "add", handler.url]);
  await handler.close();
  const away = await forward("--patience", "100ms");
  expect(away).toMatchObject({ status: 1, stderr: expect.stringContaining("Gave up on") });

  await handler.open();
  const unread = creel.start([...RECONCILE, "--forward"]);
  unread.child.stdout.destroy();
  expect((await unread.exited).status, unread.stderr).toBe(0);
  expect(handler.ids).toEqual([ids.first, ids.second]);
});

test("failed deliveries are dead letters, to send or discard", async ({ creel, ids, handler }) => {
  await creel.drain([]);
  const { rows, stderr } = await creel.run([...DEAD_LETTERS, "--json"]);
  expect(stderr).toMatch(/^The copy of pay is as of .*\n$/);
  const letter = { endpoint: "pay", type: "order.paid", where: "provider", code: "failed" };
  expect(rows).toMatchObject([ids.second, ids.first, ids.longAgo].map((id) => ({ ...letter, id })));

  const retry = (...args) => creel.run(["dead-letters", "retry", "--json", ...args]);
  expect(await retry(ids.first)).toMatchObject({
    status: 1,
    rows: [{ done: 0, untouched: 1 }],
    stderr: expect.stringContaining("creel routes add"),
  });
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  expect(await retry("--all")).toMatchObject({ status: 0, rows: [{ done: 0 }] });
  expect((await retry(ids.delivered)).status).toBe(1);
  expect(await retry(rows[0].key, ids.first)).toMatchObject({
    status: 0,
    rows: [{ done: 2 }],
    stderr: expect.stringContaining("once `creel listen`"),
  });

  // One that the handler refuses too is sent once by the next retry, not once for each list.
  handler.answer = ({ id }) => (id === ids.second ? 500 : 200);
  await creel.drain([]);
  handler.answer = 200;
  expect(await retry(ids.second)).toMatchObject({ status: 0, rows: [{ done: 1 }] });
  await creel.drain([]);
  const sent = [ids.first, ids.second, ids.second];
  expect(handler.requests).toMatchObject(sent.map((id) => ({ id, verified: true })));

  const discard = ["dead-letters", "discard", ids.longAgo];
  expect((await creel.run(discard)).status).toBe(2);
  expect(await creel.json([...discard, "--yes"])).toMatchObject([{ done: 1 }]);
  expect(await creel.json(DEAD_LETTERS)).toEqual([]);
  const failed = await creel.json(["deliveries", "list", "--status", "failed"]);
  expect(failed.at(-1)).toMatchObject({ id: ids.longAgo, standing: "never_handled" });
});

test("the same date at both ends is that whole day", async ({ creel, log }) => {
  const day = (back) => new Date(Date.now() - back * 24 * HOUR).toISOString().slice(0, 10);
  const row = (created_at) => ({ event_type: "a", payload: "{}", status: "failed", created_at });
  const times = [`${day(4)}T23:59:00Z`, `${day(3)}T23:59:00Z`, `${day(2)}T00:00:00Z`];
  const [, inside] = await log.append(times.map(row));
  await creel.addLog("pay", log);
  const rows = await creel.json([...RECONCILE, "--since", day(3), "--until", day(3)], {
    TZ: "UTC",
  });
  expect(idsOf(rows)).toEqual([inside]);
});
