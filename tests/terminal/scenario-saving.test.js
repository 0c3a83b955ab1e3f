// `creel fixtures save`, and what redaction does to real shapes.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { gitlab, JSON_TYPE, shopify, test, withHeaders } from "../support/tunnel.js";

const GITHUB = "../node_modules/@octokit/webhooks-examples/api.github.com/index.json";

/** Stores events, given as the lines of an export. */
async function store(creel, events) {
  const lines = events.map((event) => JSON.stringify(event)).join("\n");
  expect((await creel.pipe(lines, ["import", "-"])).status).toBe(0);
}

async function save(creel, name, ...more) {
  const folder = join(creel.folder, name);
  const [report] = await creel.json(["fixtures", "save", "--to", folder, ...more]);
  const files = readdirSync(folder).toSorted();
  const text = (file) => readFileSync(join(folder, file), "utf8");
  const bodies = files.filter((file) => /^\d/.test(file)).map(text);
  return { report, folder, files, bodies, index: text("scenario.toml") };
}

test("a scenario has exact bodies, and only what a run cannot work out", async ({
  creel,
  tunnel,
  app,
}) => {
  const secrets = { CREEL_SECRET_SHOPIFY: "shop-secret", CREEL_SECRET_GITLAB: "lab-secret" };
  await tunnel.listen(["-f", app.origin], secrets);
  const body = '{ "id": 820982911946154508,\r\n  "note": "1\\/2" }';
  const travelled = { "x-forwarded-for": "198.51.100.7", "cf-ray": "1", cookie: "session=s3" };
  const order = withHeaders(shopify("shop-secret", "w1", { body }), travelled);
  await tunnel.post("/shop?token=t0p&page=2", order);
  await tunnel.post("/shop", shopify("a stranger's guess", "w2"));
  await tunnel.send("GET", "/health");
  await tunnel.send(
    "PUT",
    "/lab",
    withHeaders(gitlab("lab-secret", "g1"), { "x-tag": ["a", "b"] }),
  );

  const { report, files, bodies, index } = await save(creel, "new/parents/orders");

  expect(files).toEqual([
    ".gitattributes",
    "01-orders-create.json",
    "02-push.json",
    "scenario.toml",
  ]);
  expect(bodies[0]).toBe(body);
  expect(index).toBe(`# \`creel test\` sends these requests in this order.

[[request]]
body = "01-orders-create.json"
scheme = "shopify"
path = "/shop"
query = "page=2"
headers.x-shopify-topic = "orders/create"
headers.x-shopify-webhook-id = "w1"

[[request]]
body = "02-push.json"
scheme = "gitlab"
method = "PUT"
path = "/lab"
headers.idempotency-key = "g1"
headers.x-tag = ["a", "b"]
`);
  expect(report).toMatchObject({ events: 2, left_out: 2, personal: [], warnings: [] });
  expect(report.notes).toEqual([
    "The scenario leaves out 1 held event and 1 GET or HEAD request.",
    expect.stringMatching(/these headers: cookie; and these parts of queries: token\.$/),
  ]);
});

test("an event's text is only ever text in a file's name and in scenario.toml", async ({
  creel,
}) => {
  const headers = [
    ["x.y", "'''\"\n[[request]]"],
    ["x.z", 'a"\\b'],
  ];
  await store(creel, [
    { id: 'a"\\', type: "../../CON: <x>?", headers, body: "{}" },
    { id: "b", type: "注文", content_type: "text/csv", body: "a,b" },
  ]);

  const { files, index } = await save(creel, "odd");

  expect(files.slice(1, -1)).toEqual(["01-CON-x.json", "02-event.txt"]);
  expect(index).toContain(`id = 'a"\\'\ntype = "../../CON: <x>?"\nheaders."x.z" = 'a"\\b'\n`);
  expect(index.match(/\[\[request]]/g)).toHaveLength(2);
});

test("saving never touches a folder that has files, and leaves nothing when it fails", async ({
  creel,
}) => {
  await store(creel, [
    { id: "a", type: "good", body: "{}" },
    { id: "b", type: "stranger", unverified: true, body: "{}" },
  ]);
  const at = (name) => join(creel.folder, "out", name);
  mkdirSync(at("empty"), { recursive: true });
  writeFileSync(at("notes.txt"), "mine");
  const { files } = await save(creel, "out/empty");
  expect(files).toEqual([".gitattributes", "01-good.json", "scenario.toml"]);

  for (const [args, message] of [
    [[at("empty")], "is already a scenario"],
    [[at("")], "already has files in it"],
    [[at("notes.txt")], "is a file"],
    [[at("none"), "type:absent"], "No event matches"],
    [[at("none"), "type:stranger"], "all that matches: 1 unverified event"],
  ]) {
    const run = await creel.run(["fixtures", "save", "--to", ...args]);
    expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  }
  expect(readdirSync(at("")).toSorted()).toEqual(["empty", "notes.txt"]);
  expect(readFileSync(at("notes.txt"), "utf8")).toBe("mine");
});

test("redaction finds a credential and a name again, however a body writes them", async ({
  creel,
}) => {
  const headers = [
    ["authorization", "Bearer opaque1234567"],
    ["x-session-id", "visit12345678"],
  ];
  const fields = (name, loud, [echo, password, basic, fragment]) => ({
    customer_name: name,
    note: `For ${loud}`,
    echo,
    visit: "visit12345678",
    database: `postgres://app:${password}@db.example.com/shop`,
    sent: `Basic ${basic}`,
    link: `https://example.com/back#id_token=${fragment}`,
  });
  const secrets = ["opaque1234567", "hunter2", "YXBwOmh1bnRlcjI=", "abc"];
  const body = JSON.stringify(fields("Zoë Müller", "ZOË MÜLLER", secrets));
  await store(creel, [{ id: "a", headers, body }]);

  const { bodies } = await save(creel, "redacted", "--redact");

  const standIns = [4, 1, 2, 3].map((number) => `redacted000${number}`);
  expect(JSON.parse(bodies[0])).toEqual(fields("NameA NameB", "NameA NameB", standIns));
});

test("more events than a scenario can have are refused", async ({ creel }) => {
  await store(
    creel,
    Array.from({ length: 10_001 }, (_, n) => ({ id: `m${n}`, body: "" })),
  );
  const run = await creel.run(["fixtures", "save", "--to", join(creel.folder, "all")]);
  expect(run.stderr).toContain("More than 10000 events match");
  expect(existsSync(join(creel.folder, "all"))).toBe(false);
});

test("one customer stays one customer, and without --redact there is a warning", async ({
  creel,
}) => {
  const request = { path: "/u/Given%20Family", query: "to=given%40shop.test", method: "POST" };
  const gzipped = gzipSync('{"to":"other@shop.test"}').toString("base64");
  await store(creel, [
    { id: "a", ...request, headers: [["x-for", "Given Family"]], body: "Thanks, Given Family!" },
    { id: "b", body: '{"customer":{"name":"Given Family","email":"given@shop.test"}}' },
    {
      id: "c",
      headers: Object.entries({ ...JSON_TYPE, "content-encoding": "gzip" }),
      body_base64: gzipped,
    },
    { id: "d", body: "\0given@shop.test" },
    { id: "e", headers: [["x-signature-ed25519", "00"]], body: '{"email":"other@shop.test"}' },
  ]);

  const plain = await creel.run(["fixtures", "save", "--to", join(creel.folder, "plain")]);
  expect(plain.stdout).toMatch(/^name +customer\.name +1$/m);
  expect(plain.stderr).toContain("looks like personal data: emails, names.");
  expect(plain.stdout + plain.stderr).not.toMatch(/given/i);
  expect(readFileSync(join(creel.folder, "plain/02-event.json"), "utf8")).toContain("Given Family");

  const { report, bodies, index } = await save(creel, "redacted", "--redact");
  expect(bodies).toEqual([
    "Thanks, NameA NameB!",
    '{"customer":{"name":"NameA NameB","email":"person1@example.com"}}',
    '{"to":"person2@example.com"}',
    "\0given@shop.test",
    '{"email":"person2@example.com"}',
  ]);
  expect(index).toContain(
    'path = "/u/NameA%20NameB"\nquery = "to=person1%40example.com"\nheaders.x-for = "NameA NameB"',
  );
  expect(index).not.toContain("gzip");
  expect(report.personal).toContainEqual({
    kind: "name",
    field: "header.x-for",
    values: 1,
    stand_in: "NameA NameB",
  });
  expect(report.warnings).toEqual([
    expect.stringContaining("cannot promise to find everything"),
    expect.stringMatching(/binary.*: 04-event\.bin\.$/),
    expect.stringMatching(/saved decompressed: 03-event\.json\.$/),
    expect.stringMatching(/only their vendor can make: 05-event\.json\.$/),
  ]);
});

/** Each leaf as `[path, value]`, with a path such as `.commits.0.author.email`. */
function leaves(value, path = "") {
  if (value === null || typeof value !== "object") return [[path, value]];
  return Object.entries(value).flatMap(([key, inner]) => leaves(inner, `${path}.${key}`));
}

/** Redacts JSON bodies, and gives `{ path, before, after }` for each of their leaves. */
async function redactLeaves(creel, originals) {
  await store(
    creel,
    originals.map((body, n) => ({ id: `m${n}`, body })),
  );
  const { bodies } = await save(creel, "real", "--redact");
  const [before, after] = [originals, bodies].map((all) =>
    all.flatMap((body) => leaves(JSON.parse(body))),
  );
  expect(after.map(([path]) => path)).toEqual(before.map(([path]) => path));
  return before.map(([path, value], n) => ({ path, before: value, after: after[n][1] }));
}

const changed = (all, paths) => all.filter((it) => paths.test(it.path) && it.before !== it.after);

test("GitHub's examples lose their emails, and keep their ids, logins and repositories", async ({
  creel,
}) => {
  const webhooks = JSON.parse(readFileSync(new URL(GITHUB, import.meta.url)));
  const all = await redactLeaves(
    creel,
    webhooks.flatMap(({ examples }) => examples.slice(0, 2).map((it) => JSON.stringify(it))),
  );

  const emails = all.filter(({ path, before }) => /email$/.test(path) && /@/.test(before));
  expect(emails.length).toBeGreaterThan(20);
  expect(emails.filter(({ after }) => !/^person\d+@example\.com$/.test(after))).toEqual([]);
  expect(changed(all, /(id|login|sha|type|action|ssh_url|repository\.(full_)?name)$/)).toEqual([]);
});

test("the other vendors' samples lose their customers, and keep their ids and products", async ({
  creel,
  app,
}) => {
  const samples = (await creel.json(["samples", "list"])).filter(
    ({ vendor, events }) => vendor !== "github" && events === 1,
  );
  const names = samples.map(({ vendor, name }) => `${vendor}:${name}`);
  await creel.json(["test", ...names, "-f", app.origin], {
    CREEL_FORWARD_SECRET: "whsec_dGVzdA==",
  });
  const json = app.requests.map(({ text }) => text).filter((text) => text.startsWith("{"));
  const all = await redactLeaves(creel, json);

  const personal = /(email|email_address|phone|first_name|last_name|(details|address)\.name|city)$/;
  const found = all.filter(({ path, before }) => personal.test(path) && before?.length > 0);
  expect(found.length).toBeGreaterThan(50);
  expect(found.filter(({ before, after }) => before === after)).toEqual([]);
  expect(changed(all, /(id|type|status|sku|title|(product|items\.\d+)\.name|image_url)$/)).toEqual(
    [],
  );
});
