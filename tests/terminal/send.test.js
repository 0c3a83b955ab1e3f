import { expect } from "vitest";
import { test } from "../support/fixtures.js";

const BODY = '{ "id":9007199254740993,"p":1.10,"note":"<b>Zoë</b>" }\r\n';
const ORDER = { id: "m0", event_type: "order.created", body: BODY, headers: [["x-shop", "7"]] };

test("an edit is a new event, freshly signed and linked to its untouched original", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.stock(endpoint, ORDER);
  await creel.json(["routes", "add", handler.url]);
  const [{ key: original }] = await creel.json(["events", "list"]);
  const send = ["events", "send", "--from", original];

  const [same] = await creel.json([...send, "--same-id"]);
  const body = BODY.replace("1.10", "2.50");
  const changes = ["--body", "-", "--type", "order.paid", "-H", "X-Shop:", "-H", "X-Try: 2"];
  const edit = await creel.pipe(body, [...send, "--json", ...changes]);
  expect(edit.rows).toMatchObject([
    { kind: "event", origin: "edited", type: "order.paid" },
    { kind: "attempt", status: 200 },
  ]);

  const { id, key } = edit.rows[0];
  const json = { "content-type": "application/json" };
  expect(id).not.toBe("m0");
  expect(handler.requests).toMatchObject([
    { id: "m0", verified: true, body: Buffer.from(BODY), headers: { ...json, "x-shop": "7" } },
    { id, verified: true, body: Buffer.from(body), headers: { ...json, "x-try": "2" } },
  ]);
  expect(handler.requests[1].headers).not.toHaveProperty("x-shop");
  expect(await creel.json(["events", "show", key])).toMatchObject([{ original }]);
  expect(await creel.json(["events", "show", original])).toMatchObject([
    { type: "order.created", edits: [same.key, key] },
  ]);
  expect((await creel.run(["events", "body", original])).stdout).toBe(BODY);
});

test("a body is sent as its very bytes, with a word on what a handler may refuse", async ({
  creel,
  endpoint,
  handler,
}) => {
  const send = (body, env) =>
    creel.pipe(body, ["events", "send", "--body", "-", "-f", handler.url], env);
  const secret = { CREEL_FORWARD_SECRET: endpoint.signingSecret };

  for (const bytes of [Buffer.from(BODY, "latin1"), Buffer.from("{}", "utf16le")]) {
    const refused = await send(bytes, secret);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("not UTF-8") });
  }
  expect(await creel.find()).toEqual([]);

  expect((await send(`\ufeff${BODY}`, secret)).stderr).toContain("byte order mark");
  expect((await send("{")).stderr).toMatch(/declared as JSON.*no secret to sign/s);
  expect(handler.requests).toMatchObject([
    { body: Buffer.from(`\ufeff${BODY}`), verified: true },
    { body: Buffer.from("{"), verified: false },
  ]);
});

test("a shell that runs the curl command sends the same bytes, well signed", async ({
  creel,
  endpoint,
  handler,
}) => {
  const body = "@notes.txt 'it's' \"100%s\"\n\\n \\ $HOME `pwd` Zoë 注文\r\n\n";
  const note = "it's $HOME $(pwd) !! 5% \\ Zoë\u202e";
  const odd = ["x-`pwd`'$0", `"'; echo 'no`];
  await creel.stock(endpoint, { ...ORDER, body, headers: [["x-note", note], odd] });

  const { stdout } = await creel.run(["events", "curl", "m0", "-f", handler.url]);
  expect(stdout).toMatch(/^[\n -~]+$/);
  expect(stdout).not.toContain("!");
  expect((await creel.spawn("sh", ["-c", stdout]).exited).status).toBe(0);
  // Node reads a header's bytes as Latin-1.
  const headers = { "x-note": Buffer.from(note).toString("latin1"), [odd[0]]: odd[1] };
  expect(handler.requests).toMatchObject([
    { id: "m0", body: Buffer.from(body), verified: true, headers },
  ]);
});

test("a body gives its own type, and an id header that is replaced is reported", async ({
  creel,
  handler,
}) => {
  const send = ["events", "send", "--body", "-", "-f", handler.url];
  const plain = await creel.pipe('{"type":"order.paid"}', send);
  expect(plain.stderr).not.toContain("replaced");
  expect(await creel.find("type:order.paid")).toEqual(handler.ids);
  expect(handler.requests[0].headers["content-type"]).toBe("application/json");

  const typed = await creel.pipe("{}", [...send, "-H", "webhook-id: mine"]);
  expect(typed.stderr).toContain("replaced those that you gave");
  const edit = await creel.run(["events", "send", "--from", handler.ids[0], "-f", handler.url]);
  expect(edit).toMatchObject({ status: 0, stderr: expect.not.stringContaining("replaced") });
});

test("a Stripe event that cannot get a new id says so", async ({ creel, handler }) => {
  const line = { id: "evt_1", scheme: "stripe", body: '{"id":"evt_1"}' };
  await creel.pipe(JSON.stringify(line), ["import", "-"]);
  const replay = await creel.run(["replay", "id:evt_1", "--new-ids", "-f", handler.url]);
  expect(replay.stderr).toContain("cannot change the id of 1 event");
  const edit = await creel.run(["events", "send", "--from", "evt_1", "-f", handler.url]);
  expect(edit.stderr).toContain("same id as the original");
});
