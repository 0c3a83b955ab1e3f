import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf } from "../support/sandbox.js";

const LIST = ["deliveries", "list"];
const ROWS = 10_000;
const MINUTE = 60_000;

const ago = (ms) => new Date(Date.now() - ms).toISOString();

test(`the copy of ${ROWS} changing rows equals the log, in spite of SIGKILLs`, {
  timeout: 240_000,
}, async ({ creel, log }) => {
  const row = (n, created_at) => ({
    event_type: `order.kind${n % 7}`,
    payload: `{"n": ${n}, "big": 9007199254740993, "price": 1.10, "name": "caf\\u00e9 é"}`,
    webhook_id: log.webhooks[n % log.webhooks.length],
    status: ["pending", "delivered", "delivered", "failed"][n % 4],
    created_at,
  });
  for (let start = 0; start < ROWS; start += 1000) {
    const numbers = Array.from({ length: 1000 }, (_, index) => start + index);
    await log.append(numbers.map((n) => row(n, ago((ROWS - n + 10) * MINUTE))));
  }
  await creel.addLog("pay", log);
  await log.churn(true);

  const first = await creel.listen([]);
  await first.until("20 pages", async () => (await log.requests()).length >= 20);
  await first.stop("SIGKILL");
  const [{ log: cutShort }] = await creel.json(["endpoints", "list"]);
  expect(cutShort).toMatchObject({ pending: null, first_sync: { rows: expect.any(Number) } });
  expect(cutShort.first_sync.rows).toBeGreaterThan(1000);
  const early = await creel.json([...LIST, "--status", "pending", "--limit", "0"]);

  const second = creel.start(["listen", "--interval", "100ms"]);
  const isSynced = () => second.stderr.includes("The first sync of pay is complete.");
  await second.until("the first sync", isSynced, { progress: () => second.stderr.length });
  // One is new, and one turns up behind the cursor.
  await log.append([row(ROWS), row(ROWS + 4, ago(MINUTE / 2))]);
  await second.stop("SIGKILL");
  expect(second.stderr).toMatch(/First sync of pay: \d+ rows, up to .* \(about \d+%\)/);
  expect(second.stdout.split("\n").length).toBeLessThan(5);

  await log.churn(false);
  const last = await creel.drain([]);
  expect(last.status, last.stderr).toBe(0);

  const theirs = (await log.rows()).reverse();
  const listed = await creel.run([...LIST, "--json", "--limit", "0"]);
  expect(theirs).toHaveLength(ROWS + 2);
  expect(providerFields(listed)).toEqual(theirs);
  const pending = theirs.filter(({ status }) => status === "pending");
  const stillPending = new Set(idsOf(pending));
  expect(early.filter(({ id }) => !stillPending.has(id)).length).toBeGreaterThan(0);
  const [{ log: figures }] = await creel.json(["endpoints", "list"]);
  expect(figures).toMatchObject({ pending: pending.length, first_sync: null });
});

/** The rows of `deliveries list --json` without Creel's own fields, and with `payload` as text. */
function providerFields({ stdout, rows }) {
  const lines = stdout.split("\n");
  return rows.map(({ key, endpoint, forward, standing, gone, read_at, ...fields }, index) => ({
    ...fields,
    payload: lines[index].match(/"payload":(.*),"status":/)[1],
  }));
}

test("new rows reach a handler that verifies with the printed secret, and history does not", async ({
  creel,
  log,
  startHandler,
}) => {
  const payload = '{\r\n\t"total": 1.10,\n\t"note": "a\\tb \u202e"\n}';
  const [old] = await log.append({ event_type: "order.paid", payload, created_at: ago(MINUTE) });
  const add = ["endpoints", "add", "pay", "--provider", "delivery-log", "--url", log.url];
  const added = await creel.run(add, { CREEL_TOKEN: log.key });
  expect(added.stderr).toMatch(/does not forward them[\s\S]*--endpoint pay --print-secret/);
  const secret = (await creel.run(["listen", "--print-secret"])).stdout.trim();
  const handler = await startHandler({ secret });

  const twins = log.webhooks.map((webhook_id) => ({
    event_type: "order.paid",
    payload,
    webhook_id,
  }));
  const ids = await log.append(twins);
  const run = await creel.run(["listen", "--drain", "-f", handler.url]);
  expect(run.status, run.stderr).toBe(0);
  const body = Buffer.from(payload);
  expect(handler.requests).toMatchObject(ids.map((id) => ({ id, body, verified: true })));
  expect(run.stdout.match(/<-/g)).toHaveLength(ids.length);
  expect(run.stderr).toContain("Stored 1 older event as history");
  expect(run.stderr.match(/endpoints edit pay --webhook ID/g)).toHaveLength(1);
  expect(added.stderr + run.stderr).not.toMatch(/acknowledg|not verified/i);

  const listed = await creel.run([...LIST, "--json", "--webhook", log.webhooks[0]]);
  expect(listed.stdout).toContain('"payload":{"total": 1.10,"note": "a\\tb \\u202e"}');
  expect(listed.rows).toMatchObject([
    { id: ids[0], endpoint: "pay", forward: "ok", standing: "pending", gone: false },
    { id: old, key: "cr_1", forward: "none" },
  ]);

  await creel.json(["endpoints", "edit", "pay", "--webhook", log.webhooks[1]]);
  const [, wanted] = await log.append(twins);
  await log.attempt(ids[1], "delivered");
  expect(await creel.drain(["-f", handler.url])).toMatchObject({
    status: 0,
    stderr: expect.not.stringContaining("--webhook"),
  });
  expect(handler.ids).toEqual([...ids, wanted]);
  expect((await creel.run(["endpoints", "list"])).stdout).toMatch(
    new RegExp(`^pay +all +${log.webhooks[1]} +1 .* done$`, "m"),
  );
});

test("--backfill, --type and --auth-header hold", async ({ creel, log, handler }) => {
  await log.configure({ auth_header: "X-Api-Key" });
  const old = (event_type) => ({ event_type, payload: "{}", created_at: ago(60 * MINUTE) });
  const [wanted] = await log.append([old("order.paid"), old("order.created")]);
  await creel.addLog("pay", log, [
    "--backfill",
    "--type",
    "order.paid",
    "--auth-header",
    "X-Api-Key",
  ]);
  expect((await creel.drain(["-f", handler.url])).status).toBe(0);
  expect(handler.ids).toEqual([wanted]);
  expect(idsOf(await creel.json(LIST))).toEqual([wanted]);
});

test("a refused key is tried once, whatever runs next", async ({ creel, log }) => {
  await creel.addLog("pay", log);
  await log.rotateKey();
  const refused = { status: 1, stderr: expect.stringMatching(/refused the API key.*lock/) };
  expect(await creel.drain([])).toMatchObject(refused);
  expect(await creel.drain([])).toMatchObject(refused);
  expect(await creel.run(["deliveries", "reconcile"])).toMatchObject(refused);
  expect(await log.requests()).toMatchObject([{ status: 401 }]);

  await creel.json(["endpoints", "edit", "pay"], { CREEL_TOKEN: log.key });
  expect((await creel.drain([])).status).toBe(0);
});

test("show asks the provider, and falls back on the copy", async ({ creel, log }) => {
  await creel.addLog("pay", log);
  const [id] = await log.append({ event_type: "order.paid", payload: '{"total": 1.10}' });
  const show = (...args) => creel.run(["deliveries", "show", ...args]);
  expect((await show(id)).stdout).toMatch(/Still pending[\s\S]*\{"total": 1\.10\}/);

  await log.attempt(id, "failed");
  const history = [
    { status: "pending", attempts: 0 },
    { status: "failed", attempts: 1 },
  ];
  const found = { status: 0, rows: [{ id, standing: "never_handled", gone: false, history }] };
  expect(await show("cr_1", "--json")).toMatchObject({ ...found, stderr: "" });

  await log.refuse("api_error");
  const warning = expect.stringMatching(/warning: .*500.*Creel's copy, as of/);
  expect(await show(id, "--json")).toMatchObject({ ...found, stderr: warning });

  // An empty log could be another merchant's, so it would prove nothing gone.
  await log.append({ event_type: "order.paid", payload: "{}" });
  await log.purge(id);
  expect((await show(id, "--json")).rows).toMatchObject([{ gone: true, payload: { total: 1.1 } }]);
  expect(await show("0".repeat(26))).toMatchObject({ status: 1, stdout: "" });
  expect(await show("evt_1")).toMatchObject({ status: 2, stdout: "" });
});
