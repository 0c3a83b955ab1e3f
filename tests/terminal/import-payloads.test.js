// Imports of bodies with no request around them, and of folders.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { test } from "../support/fixtures.js";
import { AWKWARD_JSON, bodies, imports, STRIPE_EVENT, save, stored } from "../support/imports.js";
import { SECRETS, VendorApp } from "../support/vendors.js";

test("a payload of any type is one event, with every byte of its file", async ({ creel }) => {
  const payloads = [
    [`${AWKWARD_JSON}\r\n`, "application/json"],
    ["\ufeff{}", "application/json"],
    ["a=1&a=2&b=x+y%20z", "application/x-www-form-urlencoded"],
    [Buffer.from("<order>Müller</order>", "latin1"), "application/xml"],
    [
      '--b\r\nContent-Disposition: form-data\r\n\r\n{"body":""}\r\n--b--',
      "multipart/form-data; boundary=b",
    ],
    ["Hello there\n", "text/plain"],
    [Buffer.from([0x1f, 0x8b, 0, 255]), "application/octet-stream"],
  ];
  const files = payloads.map(([content], n) => save(creel, `payload-${n}`, content));
  const { stdout, stderr } = await creel.run(["import", ...files]);
  expect(stdout).toBe("Added 7 events.\n");
  expect(stderr).toMatch(/payload-0 and 6 other files: .*assumes the scheme standard.*--scheme/);
  expect(stderr).toMatch(/payload-5 and 1 other file: It is not JSON/);
  expect(stderr).toMatch(/payload-1: .*byte order mark/);
  expect(await stored(creel)).toMatchObject(
    payloads.map(([content, content_type]) => ({ bytes: Buffer.from(content), content_type })),
  );
  expect(await creel.json(["import", ...files])).toMatchObject([{ added: 0, already_here: 7 }]);
});

test("an array is one event for each element, unless it is kept whole", async ({ creel }) => {
  const elements = [AWKWARD_JSON, '{\n  "body": "],"\n}', "1.10", "1.10"];
  const array = `[\n${elements.join(" ,\n")}]\n`;
  const report = await imports(creel, array);
  expect(report).toMatchObject({ added: 4, stderr: expect.stringContaining("--as payload") });
  expect(await imports(creel, array)).toMatchObject({ added: 0, already_here: 4 });
  await imports(creel, array, "--as", "payload");
  expect(await bodies(creel)).toEqual([...elements, array]);

  const batch = await imports(creel, '[{"event":"open","sg_event_id":"a"}]');
  expect(batch.stderr).toMatch(/SendGrid.*--as payload --scheme sendgrid/);
  expect(await imports(creel, "{}", "--as", "array")).toMatchObject({ status: 1, added: 0 });
});

test("JSON Lines of payloads lose only their bad lines", async ({ creel }) => {
  const report = await imports(creel, `${AWKWARD_JSON}\r\n\r\n{"n":\r\n{"n":2}\r\n`);
  expect(report).toMatchObject({ status: 1, added: 2, bad_lines: [{ line: 3 }] });
  expect(await imports(creel, '{\n  "n": 3\n}\n{\n  "n": 4\n}\n')).toMatchObject({ added: 2 });
  expect(await bodies(creel)).toEqual([
    AWKWARD_JSON,
    '{"n":2}',
    '{\n  "n": 3\n}',
    '{\n  "n": 4\n}',
  ]);
});

test("an object with a field body is read in one way, and the flag for the other is named", async ({
  creel,
}) => {
  const [line, indented] = ['{"type":"sms","body":"Hi"}', '{\n"body": "Ho"\n}'];
  expect((await imports(creel, line)).stderr).toContain("--as payload");
  expect((await imports(creel, indented)).stderr).toContain("--as export");
  await imports(creel, line, "--as", "payload");
  expect(await bodies(creel)).toEqual(["Hi", indented, line]);
  expect((await imports(creel, '{"n":1}\n{"body":"Hi"}')).stderr).toContain("--as lines");
});

test("an export whose every line has a mistake is not taken for payloads", async ({ creel }) => {
  for (const line of [
    '{"body":"a","occurred_at":"yesterday"}',
    '{"body":"a","headers":{"x-name":"b"}}',
    '{"body_base64":"!"}',
  ]) {
    for (const lines of [[line], [line, line]]) {
      const report = await imports(creel, lines.join("\n"));
      expect(report, line).toMatchObject({ status: 1, added: 0, bad: lines.length });
      expect(report.stderr).toContain("--as lines");
    }
  }
  const comment = '{"id":7,"body":"Hi","author":"a"}';
  await imports(creel, comment);
  expect(await bodies(creel)).toEqual([comment]);
});

test("a composed event that has no time is not added twice", async ({ creel }) => {
  for (const added of [1, 0]) {
    expect(await imports(creel, '{"body":"a","origin":"composed"}')).toMatchObject({ added });
  }
});

test("a Stripe event needs no flag, and a look-alike is not taken for one", async ({
  creel,
  startHandler,
}) => {
  const handler = await startHandler({ scheme: "stripe" });
  await imports(creel, STRIPE_EVENT);
  await imports(creel, '{"id":"evt_2","object":"event","type":"batch.done","data":{"id":"b"}}');
  expect(await stored(creel)).toMatchObject([
    { id: "evt_1", type: "invoice.paid", scheme: "stripe" },
    { type: "batch.done", scheme: "standard" },
  ]);
  await creel.json(["replay", "id:evt_1", "-f", handler.url], {
    CREEL_FORWARD_SECRET: handler.secret,
  });
  expect(handler.requests).toMatchObject([{ verified: true, body: Buffer.from(STRIPE_EVENT) }]);
});

test("with --scheme, a payload passes its vendor's own verifier", async ({ creel }) => {
  const app = await VendorApp.start({ isPublic: false });
  onTestFinished(() => app.close());
  const body = '{"action":"opened","event_id":"Ev1","event":{"type":"message"}}';
  for (const [scheme, flags, event] of [
    ["shopify", [], { type: "unknown" }],
    ["shopify", ["--type", "orders/paid"], { type: "orders/paid" }],
    ["slack", [], { id: "Ev1", type: "message" }],
  ]) {
    const { stderr } = await imports(creel, body, "--scheme", scheme, ...flags);
    expect(stderr.includes("--type")).toBe(event.type === "unknown");
    expect((await stored(creel)).at(-1)).toMatchObject({ scheme, ...event });
    const secret = SECRETS[`CREEL_SECRET_${scheme.toUpperCase()}`];
    const replay = ["replay", `type:${event.type}`, "-f", `${app.url}/webhooks/${scheme}`];
    await creel.json(replay, { CREEL_FORWARD_SECRET: secret });
    expect(app.take()).toMatchObject([{ accepted: true }]);
  }
  await imports(creel, body, "--scheme", "github", "--type", "issues");
  const { id, type, headers } = (await stored(creel)).at(-1);
  expect([type, headers]).toEqual([
    "issues.opened",
    { "x-github-event": "issues", "x-github-delivery": id },
  ]);
  expect(await imports(creel, body, "--scheme", "fax")).toMatchObject({ status: 2 });
});

test("a folder is read in natural order, without hidden files, links or Creel's own data", async ({
  creel,
}) => {
  await creel.find();
  for (const name of ["10.txt", "2.txt", "3/1.txt", ".env", ".git/HEAD", "README.md"]) {
    save(creel, name, name);
  }
  save(creel, "4.json", "{\n,");
  save(creel, "story/scenario.toml", '[[request]]\nbody = "b.txt"\n[[request]]\nbody = "a.txt"\n');
  for (const name of ["a.txt", "b.txt", "unused.txt"]) save(creel, `story/${name}`, name);
  symlinkSync(creel.folder, join(creel.folder, "loop"));
  symlinkSync(join(creel.folder, ".env"), join(creel.folder, "link.txt"));

  const run = await creel.run(["import", creel.folder]);
  expect(run).toMatchObject({ status: 1, stderr: expect.stringMatching(/4\.json, line 2: /) });
  expect(await bodies(creel)).toEqual(["2.txt", "3/1.txt", "10.txt", "b.txt", "a.txt"]);
  expect(await creel.run(["import", creel.dataDir])).toMatchObject({ status: 2 });

  const typo = await creel.run(["import", save(creel, "new.txt", "new"), "nowhere.json"]);
  expect(typo).toMatchObject({ status: 2, stderr: expect.stringContaining("nowhere.json") });
  expect(await creel.find()).toHaveLength(5);
});
