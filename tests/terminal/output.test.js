import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { CREEL_BIN } from "../support/programs.js";
import { numbered } from "../support/sandbox.js";

const ESCAPE = "\x1b";
/** Clears the screen, rings, returns the carriage, starts a C1 sequence and reverses the text. */
const HOSTILE = `${ESCAPE}[2J\x07\r\x9b31m\u202e`;
const CONTROL = /(?!\n)[\p{Cc}\u202e]/u;

test("no control character of an event or a reply is passed on", async ({
  creel,
  endpoint,
  handler,
}) => {
  const type = `before${HOSTILE}\nafter`;
  await endpoint.publish({
    id: "m0",
    event_type: type,
    body: "{}",
    headers: [["x-note", HOSTILE]],
  });
  handler.answer = { status: 500, body: `<pre>${HOSTILE}\n\tat boom.js</pre>` };

  const listen = [
    "listen",
    "--drain",
    "--interval",
    "1s",
    "-f",
    handler.url,
    "--max-attempts",
    "1",
  ];
  const runs = [await creel.run(listen, endpoint.env)];
  for (const args of [["list"], ["show", "m0"], ["show", "m0", "--json"]]) {
    runs.push(await creel.run(["events", ...args]));
  }
  const once = ["-f", handler.url, "--max-attempts", "1"];
  for (const args of [["wait", "id:m0"], ["export"], ["replay", "id:m0", ...once]]) {
    runs.push(await creel.run(args, endpoint.env));
  }
  for (const { stdout, stderr } of runs) {
    // Spelled out, not dropped: the reader should see what was sent.
    expect(stdout).toMatch(/before\\u\S*1b\S*2J.*\\nafter/);
    expect(stdout + stderr).not.toMatch(CONTROL);
  }
  expect(runs[2].stdout).toContain("at boom.js</pre>");
  expect(runs[3].rows[0].type).toBe(type);

  const check = await creel.run(["check", handler.url], endpoint.env);
  expect(check.stdout).toContain("<pre>");
  expect(check.stdout + check.stderr).not.toMatch(CONTROL);
});

test("events body is the exact bytes, except on a terminal", async ({ creel, endpoint }) => {
  const body = `\ufeff{ "id":9007199254740993,"p":1.10 }\r\n${HOSTILE}\0Zoë`;
  await endpoint.publish({ id: "m0", event_type: "odd", body });
  await creel.drain([], endpoint.env);
  expect((await creel.run(["events", "body", "m0"])).bytes).toEqual(Buffer.from(body));

  const { stdout } = await creel.startOnTerminal(["events", "body", "m0"]).exited;
  expect(stdout).toMatch(/1\.10 }\r\n\\u\S*1b\S*2J.*Zoë/);
  expect(stdout.replaceAll("\r\n", "\n")).not.toMatch(CONTROL);
});

test("columns line up, counting a wide character as two", async ({ creel, endpoint }) => {
  await endpoint.publish(
    ["a", "注文.作成", "invoice.paid"].map((event_type) => ({ event_type, body: "{}" })),
  );
  await creel.drain([], endpoint.env);
  const { stdout } = await creel.run(["events", "list"]);
  const lines = stdout
    .replace(/\p{Script=Han}/gu, "##")
    .trimEnd()
    .split("\n");
  const column = lines[0].indexOf("SIGNATURE");
  expect(lines.slice(1).map((line) => line.indexOf("valid"))).toEqual([column, column, column]);
});

test("colour is for a terminal that wants it", async ({ creel }) => {
  await creel.json(["routes", "add", "3000"]);
  const list = ["routes", "list"];
  expect((await creel.startOnTerminal(list).exited).stdout).toContain(ESCAPE);
  for (const plain of [creel.start(list), creel.startOnTerminal(list, { NO_COLOR: "1" })]) {
    expect((await plain.exited).stdout).toContain("localhost:3000");
    expect(plain.stdout).not.toContain(ESCAPE);
  }
});

test("a closed pipe ends a command quietly", async ({ creel, endpoint }) => {
  await endpoint.publish(numbered(1));
  await creel.drain([], endpoint.env);
  for (const args of [
    ["events", "list"],
    ["events", "body", "m0"],
    ["export"],
    ["listen", "--json"],
  ]) {
    const run = creel.start(args, endpoint.env);
    run.child.stdout.destroy();
    expect((await run.exited).status).toBe(0);
    expect(run.stderr).not.toMatch(/error|panic/);
  }
});

test("output that cannot be written is a failure", async ({ creel }) => {
  await creel.json(["routes", "add", "3000"]);
  const run = await creel.spawn("sh", ["-c", '"$0" routes list >/dev/full', CREEL_BIN]).exited;
  expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining("could not write") });
});
