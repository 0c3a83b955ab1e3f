import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { save } from "../support/imports.js";
import { order, renamedAt, stream } from "../support/streams.js";
import { FORM_TYPE, test as withTunnel } from "../support/tunnel.js";

const TSC = fileURLToPath(new URL("../node_modules/.bin/tsc", import.meta.url));

async function code(creel, type, format) {
  const { status, stdout, stderr } = await creel.run(["types", "show", type, "--format", format]);
  expect(status, stderr).toBe(0);
  return stdout;
}

/** What the compiler says about these files. */
function compile(creel, files) {
  const paths = files.map((text, n) => save(creel, `type-${n}.ts`, text));
  return new Promise((resolve) => {
    const done = (failure, stdout) => resolve(failure ? stdout || String(failure) : "");
    execFile(TSC, ["--noEmit", "--strict", ...paths], { cwd: creel.folder }, done);
  });
}

/** A file in which each body is a value of the type that `declaration` declares. */
function withValues(declaration, bodies) {
  const [, name] = declaration.match(/^export type (\w+)/m);
  return declaration + bodies.map((body, n) => `const e${n}: ${name} = ${body};\n`).join("");
}

test("each GitHub example fits the schema and the TypeScript made for its type", async ({
  creel,
  endpoint,
}) => {
  const messages = createRequire(import.meta.url)("@octokit/webhooks-examples").flatMap(
    ({ name, examples }) => examples.map((it) => ({ event_type: name, body: JSON.stringify(it) })),
  );
  await creel.stock(endpoint, messages);
  const types = await creel.json(["types", "list"]);
  expect(types.length).toBeGreaterThan(50);
  expect(types.reduce((sum, type) => sum + type.events, 0)).toBe(messages.length);

  const files = [];
  for (const { type } of types) {
    const bodies = messages.filter((it) => it.event_type === type).map((it) => it.body);
    const schema = JSON.parse(await code(creel, type, "json-schema"));
    const validate = new Ajv({ strict: true, code: { optimize: false } }).compile(schema);
    for (const body of bodies) {
      expect(validate(JSON.parse(body)), `${type}: ${JSON.stringify(validate.errors)}`).toBe(true);
    }
    expect(validate({}), type).toBe(false);
    files.push(withValues(await code(creel, type, "typescript"), bodies));
  }
  expect(await compile(creel, files)).toBe("");
}, 180_000);

test("the schema and the type refuse what the events never had", async ({ creel, endpoint }) => {
  await creel.stock(endpoint, stream(30, order));
  const validate = new Ajv2020({ strict: true }).compile(
    JSON.parse(await code(creel, "order.paid", "json-schema")),
  );
  const declaration = await code(creel, "order.paid", "typescript");
  expect(declaration).toMatch(/^\/\/ Based on 30 events\.\nexport type OrderPaidEvent = \{/);

  const { coupon: _, ...plain } = order(1);
  const right = [plain, { ...plain, status: "refunded", seats: { usr_9: { n: 1 } } }];
  const wrong = [{ id: 7 }, { customer: undefined }, { items: [{}] }, { seats: { usr_9: 1 } }].map(
    (change) => JSON.stringify({ ...plain, ...change }),
  );
  expect(right.map((body) => validate(body))).toEqual([true, true]);
  expect(wrong.map((body) => validate(JSON.parse(body)))).toEqual([false, false, false, false]);
  const bodies = [...right.map((body) => JSON.stringify(body)), ...wrong];
  expect((await compile(creel, [withValues(declaration, bodies)])).match(/error/g)).toHaveLength(4);
});

test("a renamed field is found at its event, also beyond the sample", async ({
  creel,
  endpoint,
}) => {
  const messages = stream(6000, renamedAt(3001));
  await creel.stock(endpoint, messages);
  const keyOf = async (id) => (await creel.json(["events", "list", `id:${id}`]))[0].key;
  const [before, after] = [await keyOf("m3000"), await keyOf("m3001")];

  const run = await creel.run(["types", "changes", "order.paid", "--json"]);
  const where = { before, after, exact: true, at: expect.stringMatching(/^2026-01-01T00:50:01/) };
  expect(run.rows).toEqual([
    { path: "customer", change: "vanished", kinds_before: ["object"], kinds_after: [], ...where },
    { path: "buyer", change: "appeared", kinds_before: [], kinds_after: ["object"], ...where },
  ]);
  expect(run.stderr).toMatch(/Based on a sample of 2\d\d\d events out of 6000\./);
  expect(
    await creel.json(["types", "changes", "order.paid", "until:2026-01-01T00:50:00Z"]),
  ).toEqual([]);
});

test("a steady stream has no change, whatever the user has edited", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.stock(endpoint, stream(1200, order));
  const edit = ["events", "send", "--from", "m0", "--body", "-", "-f", handler.url];
  for (let n = 0; n < 6; n++) await creel.pipe('{"other":1}', edit);

  const run = await creel.run(["types", "changes", "order.paid", "--json"]);
  expect(run).toMatchObject({ status: 0, rows: [] });
  expect(run.stderr).toContain("Based on 1200 events. Left out as edited, composed or held: 6");
});

test("types and their fields are counted, and lead to their events", async ({
  creel,
  endpoint,
  handler,
}) => {
  handler.answer = ({ id }) => (id === "m4" ? 500 : 200);
  const odd = { id: "odd", event_type: "a *,b", body: '{"n":9007199254740993,"a.b":{"c d":1}}' };
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish([...stream(9, order), odd]);
  await creel.drain(["-f", handler.url, "--max-attempts", "1"]);

  const times = { first_at: "2026-01-01T00:00:00.000Z", last_at: "2026-01-01T00:00:08.000Z" };
  const counts = { events: 9, ok: 8, dead: 1, queued: 0, held: 0, latest: "cr_9", ...times };
  expect(await creel.json(["types", "list"])).toMatchObject([
    { type: "a *,b", events: 1 },
    { type: "order.paid", ...counts },
  ]);
  expect(await creel.json(["types", "list", "ord_4"])).toMatchObject([{ events: 1, dead: 1 }]);

  const fields = await creel.json(["types", "show", "order.paid"]);
  const field = (path) => fields.find((it) => it.path === path);
  expect(field("status")).toMatchObject({ kinds: ["string"], values: ["paid", "open"], ...times });
  expect(field("id")).toMatchObject({ values: [], example: '"ord_8"', optional: false });
  expect(field("items[].price")).toMatchObject({ events: 6, kinds: ["number"], optional: false });
  expect(field("customer.email").kinds).toEqual(["string", "null"]);
  expect(field("coupon").optional).toBe(true);
  const odds = await creel.json(["types", "show", "a *,b"]);
  expect(odds.map((it) => it.big_integers)).toEqual([true, false, false]);
  for (const { query_path, events } of [...fields, ...odds]) {
    expect(await creel.find(`${query_path}=*`), query_path).toHaveLength(events);
  }

  const unknown = await creel.run(["types", "show", "order.*"]);
  expect(unknown).toMatchObject({ status: 1, stderr: expect.stringContaining("No event has") });
});

test("a failing event is compared with the accepted ones", async ({ creel, endpoint, handler }) => {
  handler.answer = ({ body }) => (JSON.parse(body).customer ? 200 : 500);
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(stream(21, renamedAt(20)));
  await creel.drain(["-f", handler.url, "--max-attempts", "1"]);

  const { stdout } = await creel.run(["events", "show", "m20"]);
  expect(stdout).toMatch(
    /from 20 accepted events.*cr_20\n {2}customer is missing\n {2}buyer is new\n$/,
  );
  expect((await creel.json(["events", "show", "m19"]))[0].shape_comparison).toBeNull();
});

test("a body with 100,000 keys meets the stated limit", async ({ creel, endpoint }) => {
  const letters = (n) => String(n).replace(/\d/g, (digit) => "abcdefghij"[digit]);
  const keys = Object.fromEntries(Array.from({ length: 100_000 }, (_, n) => [letters(n), n]));
  await creel.stock(endpoint, [{ event_type: "wide", body: JSON.stringify(keys) }]);

  const run = await creel.startCapped(400, ["types", "show", "wide", "--json"]).exited;
  expect(run.rows).toHaveLength(5000);
  expect(run.stderr).toContain("the limits are 5000 fields");
});

withTunnel("forms have fields, and other bodies are left out", async ({ creel, tunnel }) => {
  await tunnel.listen([]);
  await tunnel.post("/", { body: "text=hi&n=1", headers: FORM_TYPE });
  await tunnel.post("/", { body: "plain", headers: { "content-type": "text/plain" } });

  const run = await creel.run(["types", "show", "", "--json"]);
  expect(run.rows).toMatchObject([{ path: "text" }, { path: "n", kinds: ["string"] }]);
  expect(run.stderr).toContain("Based on 1 event. Left out as neither JSON nor a form: 1 event.");
});
