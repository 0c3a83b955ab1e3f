import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";
import { FORM_TYPE, test as withTunnel } from "../support/tunnel.js";

const json = (status, body) => ({ status, body: JSON.stringify(body) });

async function deliver({ creel, endpoint }, handlers, count) {
  await creel.addEndpoint("shop", endpoint);
  for (const { url } of handlers) await creel.json(["routes", "add", url, "--max-attempts", "2"]);
  await endpoint.publish(numbered(count));
  await creel.drain();
}

test("a replay says which answers changed, and a search finds them", async ({
  creel,
  endpoint,
  handler,
}) => {
  const before = {
    m0: json(500, { error: "TypeError: no Zoë" }),
    m3: { status: 200, body: '{"b":2, "a":1}' },
  };
  handler.answer = ({ id }) => before[id] ?? json(200, { credit: 5 });
  await deliver({ creel, endpoint }, [handler], 5);
  expect(await creel.find('reply:"typeerror: no ZOË"')).toEqual(["m0"]);
  expect(await creel.find("answer:changed")).toEqual([]);

  const now = { m1: json(200, { credit: 10 }), m2: json(500, {}), m3: json(200, { a: 1, b: 2 }) };
  handler.answer = ({ id }) => now[id] ?? json(200, { credit: 5 });
  const run = await creel.run(["replay", "", "--json"]);
  expect(run.stderr).toContain("3 of 5 answers changed.");
  expect(run.rows.map((row) => [row.id, row.response_body, row.change?.status_before])).toEqual([
    ["m0", '{"credit":5}', 500],
    ["m1", '{"credit":10}', 200],
    ["m2", "{}", undefined],
    // Its two attempts agree with each other, and differ from the answer before the replay.
    ["m2", "{}", 200],
    ["m3", '{"a":1,"b":2}', undefined],
    ["m4", '{"credit":5}', undefined],
  ]);
  expect(run.rows[1].change.differences).toEqual([{ path: "credit", before: "5", after: "10" }]);

  expect(await creel.find("answer:changed")).toEqual(["m2", "m1", "m0"]);
  expect(await creel.find("-answer:changed")).toEqual(["m4", "m3"]);
  expect(await creel.find("ever:5xx")).toEqual(["m2", "m0"]);
  expect(await creel.find("ever:500", "status:2xx")).toEqual(["m0"]);
  expect(await creel.find("reply:TypeError")).toEqual([]);
  expect((await creel.run(["events", "show", "m1"])).stdout).toMatch(
    /reply changed.*credit +5 +10/s,
  );

  const again = await creel.run(["replay", "id:m1"]);
  expect(again.stderr).toContain("No answer changed.");
  expect(await creel.find("answer:changed")).toEqual(["m2", "m0"]);
});

test("each handler is compared with itself, and a new one with the old", async ({
  creel,
  endpoint,
  startHandler,
}) => {
  const [one, other, next] = [await startHandler(), await startHandler(), await startHandler()];
  const headers = { "content-encoding": "gzip" };
  one.answer = { status: 200, headers, body: gzipSync("from the first") };
  other.answer = { status: 202, body: '"caf\\u00e9"' };
  await deliver({ creel, endpoint }, [one, other], 1);
  await creel.json(["replay", ""]);
  expect(await creel.find("answer:changed")).toEqual([]);
  expect(await creel.find('reply:"the first"', "reply:café")).toEqual(["m0"]);

  next.answer = 201;
  const { stdout } = await creel.run(["replay", "", "-f", next.url]);
  expect(stdout).toMatch(/The answer changed from 20[02] to 201\./);
  expect(await creel.find("answer:changed")).toEqual(["m0"]);
});

test("a route cannot ask about answers, and answer: has one value", async ({ creel }) => {
  const route = await creel.run(["routes", "add", "3000", "--query", "reply:error"]);
  expect(route.stderr).toContain("reply:error");
  expect(await creel.run(["events", "list", "answer:500"])).toMatchObject({ status: 2 });
});

test("two events are compared by their values", async ({ creel, endpoint }) => {
  const long = "x".repeat(500);
  await creel.stock(endpoint, [
    { id: "a", event_type: "t", body: `{"n":9007199254740993,"gone":[1],"s":"${long}a"}` },
    { id: "between", event_type: "other", body: "{}" },
    { id: "b", event_type: "t", body: `{"n":9007199254740992,"s":"${long}b","new":null}` },
    { id: "c", event_type: "t", body: `{ "new":null, "n":9007199254740992, "s":"${long}b" }` },
  ]);

  const rows = await creel.json(["events", "diff", "b"]);
  expect(rows).toEqual([
    { path: "n", before: "9007199254740993", after: "9007199254740992" },
    { path: "gone.0", before: "1", after: null },
    { path: "s", before: `"${long}a"`, after: `"${long}b"` },
    { path: "new", before: null, after: "null" },
  ]);
  expect(await creel.json(["events", "diff", "a", "b"])).toEqual(rows);
  const said = async (...ids) => (await creel.run(["events", "diff", ...ids])).stderr;
  expect(await said("c")).toContain("have the same values");
  expect(await said("c", "c")).toContain("byte for byte");
  expect(await said("a")).toContain("first event of its type");
  expect(await creel.json(["events", "diff", "a", "b", "--headers"])).toContainEqual({
    path: "webhook-id",
    before: '"a"',
    after: '"b"',
  });
});

withTunnel("a compressed form is compared by its fields", async ({ creel, tunnel }) => {
  await tunnel.listen([]);
  await tunnel.post("/", { body: "a=1&b=x+y", headers: { ...FORM_TYPE, authorization: "one" } });
  const headers = { ...FORM_TYPE, "content-encoding": "gzip", authorization: "two" };
  await tunnel.post("/", { body: gzipSync("a=2&b=x%20y"), headers });

  expect(await creel.json(["events", "diff", "cr_2"])).toEqual([
    { path: "a", before: '"1"', after: '"2"' },
  ]);
  const { stdout } = await creel.run(["events", "diff", "cr_2", "--headers"]);
  expect(stdout).toContain("content-encoding");
  expect(stdout).not.toContain("two");
});

test("bodies are not said to have the same values if a part of them cannot be read", async ({
  creel,
}) => {
  const whole = gzipSync('{"total":1}');
  const lines = [1, 2].map((cut) => ({
    id: `cut${cut}`,
    headers: [["content-encoding", "gzip"]],
    body_base64: whole.subarray(0, -cut).toString("base64"),
  }));
  await creel.pipe(lines.map((line) => JSON.stringify(line)).join("\n"), ["import", "-"]);
  const { stderr } = await creel.run(["events", "diff", "cut1", "cut2"]);
  expect(stderr).toContain("The rest could not be decompressed.");
});
