import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

const BODIES = [
  '{ "id":9007199254740993,"p":1.10,"s":"\\u00e9\\/" }\r\n',
  "a=1&a=2&b=x+y%20z",
  "\ufeffZoë 注文 🧺\0\x1b[2J",
];

test("events go to another data folder and back, with the same bytes and no secret", async ({
  creel,
  endpoint,
  handler,
}) => {
  const headers = [["authorization", "Bearer sk_private"]];
  const messages = numbered(3).map((message, n) => ({ ...message, headers, body: BODIES[n] }));
  await creel.stock(endpoint, messages.with(1, { ...messages[1], flaw: "wrong_signature" }));
  const exported = await creel.run(["export"]);
  for (const secret of [endpoint.token, endpoint.signingSecret.slice(6), "sk_private"]) {
    expect(exported.stdout).not.toContain(secret);
  }
  expect((await creel.run(["export", "is:held"])).rows).toMatchObject([{ id: "m1" }]);

  const there = { CREEL_DATA_DIR: join(creel.folder, "there") };
  await creel.json(["routes", "add", handler.url], there);
  const imported = await creel.pipe(exported.bytes, ["import", "-", "--json"], there);
  expect(imported).toMatchObject({ status: 0, rows: [{ added: 3, held: 1, bad: 0 }] });
  expect(await creel.json(["events", "list"], there)).toMatchObject(
    ["none", "held", "none"].map((forward) => ({ forward, signature: "unchecked" })),
  );
  for (const { id, body } of messages) {
    expect((await creel.run(["events", "body", id], there)).bytes).toEqual(Buffer.from(body));
  }

  const back = await creel.run(["export"], there);
  expect(back.rows.map((row) => row.body)).toEqual(BODIES);
  for (const env of [there, {}]) {
    const again = await creel.pipe(back.bytes, ["import", "-", "--json"], env);
    expect(again.rows).toMatchObject([{ added: 0, already_here: 3 }]);
  }

  await creel.json(["replay", "is:imported", "-f", handler.url], {
    ...there,
    CREEL_FORWARD_SECRET: handler.secret,
  });
  expect(handler.requests).toMatchObject(
    [0, 2].map((n) => ({ id: `m${n}`, body: Buffer.from(BODIES[n]), verified: true })),
  );
});

test("a bad line is named by its number and the rest kept, as PowerShell saved it", async ({
  creel,
}) => {
  const lines = [
    '{"id":"a","body":"Zoë"}',
    '{"id":"b","bo',
    "",
    '{"id":"c"}',
    '{"id":"d","body":""}',
  ];
  const file = join(creel.folder, "events.jsonl");
  writeFileSync(file, `\ufeff${lines.join("\r\n")}`, "utf16le");

  const run = await creel.run(["import", file]);
  expect(run).toMatchObject({ status: 1, stdout: "Added 2 events.\n" });
  expect(run.stderr.match(/Line \d+/g)).toEqual(["Line 2", "Line 4"]);
  expect((await creel.run(["events", "body", "a"])).stdout).toBe("Zoë");
  expect((await creel.pipe("", ["import", "-"])).stderr).toContain("contains no events");
});

test("fields that an import ignores are named", async ({ creel }) => {
  const line = '{"id":"c_1","type":"comment.created","body":"Nice work","author":"jane"}';
  const run = await creel.pipe(line, ["import", "-", "--json"]);
  expect(run).toMatchObject({ status: 0, rows: [{ added: 1, ignored_fields: ["author"] }] });
  expect(run.stderr).toMatch(/ignored these fields: author\..*"body"/);
  const exported = await creel.run(["export"]);
  expect((await creel.pipe(exported.bytes, ["import", "-"])).stderr).toBe("");
});

test("a JSON body gives its type and its content type, unless the line has them as null", async ({
  creel,
  handler,
}) => {
  const body = '{"type":"order.paid"}';
  const lines = [
    { id: "bare", body },
    { id: "exported", body, type: null, content_type: null },
  ].map((line) => JSON.stringify(line));
  for (const added of [2, 0]) {
    const run = await creel.pipe(lines.join("\n"), ["import", "-", "--json"]);
    expect(run.rows).toMatchObject([{ added }]);
  }
  expect(await creel.find("type:order.paid")).toEqual(["bare"]);
  await creel.json(["replay", "is:imported", "-f", handler.url]);
  const types = handler.requests.map(({ headers }) => headers["content-type"]);
  expect(types).toEqual(["application/json", undefined]);
});

test("an export keeps harmless headers, and names those that it leaves out", async ({
  creel,
  endpoint,
}) => {
  const headers = ["x-author", "x-event-key", "x-api-key"].map((name) => [name, "a"]);
  await creel.stock(endpoint, { event_type: "push", body: "{}", headers });
  const { rows, stderr } = await creel.run(["export"]);
  expect(rows[0].headers.filter(([, value]) => value === "a")).toEqual(headers.slice(0, 2));
  expect(stderr).toContain("leaves out these headers: x-api-key.");
});
