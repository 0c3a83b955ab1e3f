import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { test as base } from "../support/fixtures.js";
import { Handler } from "../support/handler.js";
import { STRIPE_SECRET, writeScenario } from "../support/scenarios.js";

const EVENTS = ["created", "paid", "refunded"].map((type) => ({ id: `evt_${type}`, type }));
const SIGNED = { CREEL_FORWARD_SECRET: STRIPE_SECRET };

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from that pattern.
  handler: async ({}, use) => {
    const handler = await Handler.start({ secret: STRIPE_SECRET, scheme: "stripe" });
    await use(handler);
    await handler.close();
  },
  scenario: ({ creel }, use) => use(writeScenario(join(creel.folder, "orders"), EVENTS)),
  run: ({ creel, handler }, use) =>
    use((...args) => creel.run(["test", "--json", "-f", handler.url, ...args], SIGNED)),
});

const typeOf = (request) => JSON.parse(request.body).type;

test("it sends the exact bodies in order, signed, and leaves no data folder", async ({
  creel,
  handler,
  scenario,
  run,
}) => {
  const result = await run(scenario);
  expect(result.status).toBe(0);
  const files = [0, 1, 2].map((index) => readFileSync(join(scenario, `${index}.json`)));
  expect(handler.requests.map(({ body }) => body)).toEqual(files);
  expect(handler.requests.map(({ verified }) => verified)).toEqual([true, true, true]);
  expect(result.lines("request")).toMatchObject(EVENTS.map((it) => ({ ...it, passed: true })));
  expect(result.lines("scenario")).toMatchObject([{ passed: true, requests: 3, notes: [] }]);
  expect(existsSync(creel.dataDir)).toBe(false);
});

test("every event is tried once, and a failure shows its reply as text", async ({
  creel,
  handler,
  scenario,
}) => {
  handler.answer = { status: 500, body: "no such \u001b[2Jcustomer" };
  const { status, stdout, stderr } = await creel.run(["test", scenario, "-f", handler.url], SIGNED);
  expect(status).toBe(1);
  expect(handler.requests.map(typeOf)).toEqual(["created", "paid", "refunded"]);
  expect(stdout).toContain("The handler answered 500, expected 2xx.");
  expect(stdout).toContain("| no such \\u{1b}[2Jcustomer");
  expect(stdout).toContain("3 of 3 requests failed.");
  expect(stderr).toContain("1 of 1 scenario failed.");
});

test("--update records the answers, and a later difference is reported", async ({
  handler,
  scenario,
  run,
}) => {
  let [credit, at] = [5, 0];
  handler.answer = (request) => ({
    status: typeOf(request) === "refunded" ? 409 : 200,
    headers: { "content-encoding": "gzip" },
    body: gzipSync(JSON.stringify({ credit, at: at++ })),
  });
  const recorded = await run(scenario, "--update");
  expect(recorded.status).toBe(0);
  expect(recorded.lines("scenario")[0].notes.join()).toContain("not 2xx");
  expect((await run(scenario)).status).toBe(1);
  expect((await run(scenario, "--ignore", "at")).status).toBe(0);

  const index = join(scenario, "scenario.toml");
  const before = statSync(index).mtimeMs;
  const again = await run(scenario, "--update", "--ignore", "at");
  expect(again.lines("request").map((row) => row.updated)).toEqual([false, false, false]);
  expect(statSync(index).mtimeMs).toBe(before);

  credit = 10;
  writeFileSync(index, `ignore = ["at"]\n${readFileSync(index)}`);
  expect((await run(scenario)).lines("request")[0]).toMatchObject({
    passed: false,
    message: "The answer differs: credit is 10, expected 5.",
    differences: [{ path: "credit", expected: "5", actual: "10" }],
  });
});

test("a request that gets no answer is neither passed nor recorded", async ({
  handler,
  scenario,
  run,
}) => {
  handler.answer = (request) => (typeOf(request) === "paid" ? new Promise(() => {}) : 200);
  const result = await run(scenario, "--update", "--timeout", "1s");
  expect(result.status).toBe(1);
  expect(result.lines("request")[1]).toMatchObject({ status: null, passed: false, updated: false });
  expect(result.lines("request")[2]).toMatchObject({ status: 200, updated: true });
});

test("it waits for the handler, and says so if that never starts", async ({
  creel,
  handler,
  scenario,
  run,
}) => {
  await handler.close();
  const gaveUp = await run(scenario, scenario, "--wait", "100ms");
  expect(gaveUp.status).toBe(1);
  const problem = { code: "handler_away", message: `Nothing listens on port ${handler.port}.` };
  expect(gaveUp.lines("scenario")).toMatchObject([{ problem }, { problem }]);

  const waiting = creel.start(["test", scenario, "-f", handler.url], SIGNED);
  await waiting.until("its note", () => waiting.stderr.includes("Waiting for the handler"));
  await handler.open();
  expect((await waiting.exited).status).toBe(0);
  expect(handler.requests).toHaveLength(3);
});

test("a path is a story, a folder of scenarios, or files to import", async ({
  creel,
  handler,
  run,
}) => {
  const suite = join(creel.folder, "suite");
  writeScenario(join(suite, "b"), EVENTS.slice(1));
  writeScenario(join(suite, "a/deeper"), EVENTS.slice(0, 1));
  const files = EVENTS.map((event) => {
    const file = join(creel.folder, `${event.type}.json`);
    writeFileSync(file, JSON.stringify(event));
    return file;
  });
  const set = ["--set", "data.object.customer=cus_mine"];
  const result = await run(suite, ...files, "stripe:checkout", "--scheme", "stripe", ...set);
  expect(result.status).toBe(0);
  expect(result.lines("scenario")).toMatchObject([
    { scenario: join(suite, "a/deeper"), requests: 1 },
    { scenario: join(suite, "b"), requests: 2 },
    { scenario: `${files[0]} to ${files[2]}`, requests: 3 },
    { scenario: "stripe:checkout" },
  ]);
  expect(handler.requests.every(({ verified }) => verified)).toBe(true);
  expect(handler.requests.at(-1).body.toString()).toContain("cus_mine");
});

test("a seed repeats a story's ids, and no two stories share one", async ({ run }) => {
  const ids = async () => {
    const result = await run(
      "stripe:checkout",
      "stripe:refund",
      "stripe:invoice.paid",
      "--seed",
      "1",
    );
    return result.lines("request").map(({ id }) => id);
  };
  const first = await ids();
  expect(new Set(first).size).toBe(first.length);
  expect(await ids()).toEqual(first);
});

test("a project's tests run together, by name or by path, and flags take priority", async ({
  creel,
  handler,
  scenario,
}) => {
  const table = (name, scenarios) =>
    `[[test]]\nname = "${name}"\nscenarios = ${JSON.stringify(scenarios)}\n` +
    `target = "${handler.url}/${name}"\nsecret_env = "APP_SECRET"\nreset = "echo >> ${name}.log"\n`;
  const file = table("shop", ["orders"]) + table("billing", ["stripe:invoice.paid"]);
  writeFileSync(join(creel.folder, "creel.toml"), file);
  const run = (folder, ...args) =>
    creel.runIn(folder, ["test", "--json", ...args], { APP_SECRET: STRIPE_SECRET });
  const paths = () => [...new Set(handler.requests.splice(0).map(({ path }) => path))];

  expect((await run(creel.folder)).status).toBe(2);
  expect([paths(), existsSync(join(creel.folder, "shop.log"))]).toEqual([[], false]);
  const all = await run(scenario, "--yes");
  expect(all.lines("scenario").map((row) => [row.scenario, row.passed])).toEqual([
    ["orders (shop)", true],
    ["stripe:invoice.paid (billing)", true],
  ]);
  expect(handler.requests.every(({ verified }) => verified)).toBe(true);
  expect(paths()).toEqual(["/hook/shop", "/hook/billing"]);
  expect(existsSync(join(creel.folder, "shop.log"))).toBe(true);

  await run(scenario, ".");
  expect(paths()).toEqual(["/hook/shop"]);
  await run(scenario, "--name", "billing", "-f", handler.url);
  expect(paths()).toEqual(["/hook"]);
  expect((await run(creel.folder, "stripe:refund")).stderr).toContain("--name");
  await run(creel.folder, "stripe:refund", "--name", "billing");
  expect(paths()).toEqual(["/hook/billing"]);
  expect(existsSync(creel.dataDir)).toBe(false);
});

test("a request's own path is used only with --keep-path, and a 404 says so", async ({
  creel,
  handler,
  run,
}) => {
  const scenario = writeScenario(join(creel.folder, "paths"), EVENTS, { top: 'path = "/stripe"' });
  handler.answer = ({ path }) => (path === "/hook/stripe" ? 200 : 404);
  expect((await run(scenario)).lines("scenario")[0].notes.join()).toContain("--keep-path");
  expect((await run(scenario, "--keep-path")).status).toBe(0);
});

test("a scheme's own secret signs, and a missing secret is named", async ({
  creel,
  handler,
  scenario,
}) => {
  handler.answer = ({ verified }) => (verified ? 200 : 400);
  const args = ["test", "--json", scenario, "-f", handler.url];
  expect((await creel.run(args, { CREEL_SECRET_STRIPE: STRIPE_SECRET })).status).toBe(0);
  const unsigned = await creel.run(args);
  expect(unsigned.status).toBe(1);
  expect(unsigned.lines("scenario")[0].notes[0]).toContain("CREEL_SECRET_STRIPE");
});

test("the JUnit file is XML, whatever the handler answers", async ({
  creel,
  handler,
  scenario,
  run,
}) => {
  const hostile = { status: 500, body: "]]></failure><&\u0000\u001b\uffff" };
  handler.answer = (request) => (typeOf(request) === "paid" ? hostile : 200);
  const file = join(creel.folder, "reports/junit.xml");
  expect((await run(scenario, "--junit", file)).status).toBe(1);
  const read = `
import json, sys, xml.etree.ElementTree as xml
root = xml.parse(sys.argv[1]).getroot()
print(json.dumps([root.attrib] + [[it.get("name"), it.findtext("failure")] for it in root.iter("testcase")]))`;
  const [[totals, ...cases]] = (await creel.spawn("python3", ["-c", read, file], {}).exited).rows;
  expect(totals).toMatchObject({ tests: "3", failures: "1" });
  expect(cases).toEqual([
    ["1 created", null],
    ["2 paid", expect.stringContaining("]]></failure><&")],
    ["3 refunded", null],
  ]);
});

test("a test that is stopped or cannot start fails, also in its JUnit file", async ({
  creel,
  handler,
  scenario,
  run,
}) => {
  const file = join(creel.folder, "junit.xml");
  const totals = () => readFileSync(file, "utf8").match(/<testsuites .*/)[0];
  await run(scenario, "--junit", file);
  expect(totals()).toContain('errors="0"');
  await run("missing", "--junit", file);
  expect(totals()).toContain('errors="1"');

  handler.answer = () => (handler.requests.length > 6 ? new Promise(() => {}) : 200);
  const args = ["test", scenario, scenario, scenario, "-f", handler.url, "--junit", file];
  const running = creel.start(args, SIGNED);
  await handler.received(7);
  const { status, stderr } = await running.stop("SIGINT");
  expect(status).toBe(1);
  expect(stderr).toContain("stopped before its end");
  expect(totals()).toMatch(/tests="5".* errors="2"/);
});

test("stopping a test ends its command, and the programs that this has started", async ({
  creel,
  handler,
  scenario,
}) => {
  const file = join(creel.folder, "pid");
  const reset = `sh -c 'sleep 60 & echo $! > "$0"; wait' '${file}'; true`;
  const running = creel.start(["test", scenario, "-f", handler.url, "--reset", reset], SIGNED);
  const started = () => existsSync(file) && readFileSync(file, "utf8").trim();
  const pid = await running.until("the command", started);
  await running.stop();
  const state = async () => (await creel.spawn("ps", ["-o", "stat=", "-p", pid]).exited).stdout;
  await expect.poll(state).toMatch(/^(Z.*)?\s*$/);
});

test("the scenario in the current folder has that folder's name", async ({
  creel,
  handler,
  scenario,
}) => {
  const result = await creel.runIn(scenario, ["test", ".", "--json", "-f", handler.url], SIGNED);
  expect(result.lines("scenario")).toMatchObject([{ scenario: "orders", passed: true }]);
});

test.for([
  [["missing"], "missing"],
  [["invoice.paid"], "write stripe:invoice.paid"],
  [["stripe:no-such-story"], "no-such-story"],
  [["stripe:checkout", "--update"], "only in a scenario's folder"],
  [["SCENARIO", "--set", "id=1"], "only in a sample or a story"],
  [["SCENARIO", "--state", "true"], "--chaos"],
  [["SCENARIO", "--chaos", "--state", "true"], "--reset"],
  [["SCENARIO", "--chaos", "--runs", "0"], "out of range"],
  [["SCENARIO", "--chaos", "--step"], "needs a terminal"],
])("%j is refused before anything is sent", async ([args, words], { handler, scenario, run }) => {
  const { status, stderr } = await run(...args.map((it) => (it === "SCENARIO" ? scenario : it)));
  expect(stderr).toContain(words);
  expect(status).toBe(2);
  expect(handler.requests).toEqual([]);
});
