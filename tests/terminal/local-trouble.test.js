// What a local endpoint answers, and tells the user, when things go wrong.
import { once } from "node:events";
import net from "node:net";
import { sign } from "@octokit/webhooks-methods";
import { expect, onTestFinished } from "vitest";
import { limitFiles, startIgnoringFileLimit } from "../support/disk.js";
import { test } from "../support/fixtures.js";
import { reservePort } from "../support/ports.js";
import { CREEL_BIN } from "../support/programs.js";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";

async function post(url, body, headers) {
  const reply = await fetch(url, { method: "POST", body, headers });
  return { status: reply.status, ...(await reply.json()) };
}

const check = async (creel, subject) =>
  (await creel.run(["doctor", "--json"])).rows.find((row) => row.subject.includes(subject));

test("two bodies under one id are both kept, and a deleted id is not called stored", async ({
  creel,
  handler,
}) => {
  const url = await creel.addLocal();
  const listen = await creel.listen(["-f", handler.url]);
  const send = (body) => post(url, body, { "webhook-id": "same" });
  expect(await send("first")).toMatchObject({ stored: true, duplicate: false });
  expect(await send("second")).toMatchObject({ stored: true, duplicate: false });
  expect(await send("second")).toMatchObject({ stored: true, duplicate: true });
  await listen.row({ kind: "attempt", key: "cr_2" });
  expect(handler.requests.map(({ body }) => `${body}`)).toEqual(["first", "second"]);

  await creel.json(["events", "delete", "id:same", "--yes"]);
  expect(await send("first")).toMatchObject({ status: 200, stored: false });
});

test("with too much held, a request is refused only until its secret is corrected", async ({
  creel,
}) => {
  const url = await creel.addLocal({ CREEL_SIGNING_SECRET: "the wrong secret" });
  const pretend = `import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db: db.execute("UPDATE endpoints SET held_bytes = 1 << 31")`;
  await creel.spawn("python3", ["-c", pretend, `${creel.dataDir}/creel.db`]).exited;
  await creel.listen([]);
  const headers = { "x-hub-signature-256": await sign("the right secret", "{}") };
  expect(await post(url, "{}", headers)).toMatchObject({ status: 503, stored: false });

  await creel.json(["endpoints", "edit", "inbox"], { CREEL_SIGNING_SECRET: "the right secret" });
  expect(await post(url, "{}", headers)).toMatchObject({ status: 200, held: false });
});

test("a loop between two local endpoints is cut, and reported", async ({ creel }) => {
  const first = await creel.addLocal();
  const add = [
    "endpoints",
    "add",
    "other",
    "--provider",
    "local",
    "--url",
    `${await reservePort()}`,
  ];
  const [{ url: second }] = await creel.json(add);
  await creel.json(["routes", "add", second, "--endpoint", "inbox"]);
  await creel.json(["routes", "add", first, "--endpoint", "other"]);
  const listen = await creel.listen([]);

  await post(first, "{}");
  await listen.row({ kind: "problem", code: "forwarding_loop", subject: "inbox" });
  await listen.row({ kind: "attempt", key: "cr_2" });
  expect(await creel.json(["events", "list"])).toMatchObject([
    { endpoint: "inbox", history: true, forward: "none" },
    { endpoint: "other", forward: "ok" },
    { endpoint: "inbox", forward: "ok" },
  ]);
});

test("on a full disk the endpoint, its route and the doctor give the cause", async ({
  creel,
  handler,
}) => {
  const url = await creel.addLocal();
  await creel.json(["routes", "add", handler.url]);
  const listen = startIgnoringFileLimit(creel, ["listen", "--json"]);
  await listen.row({ kind: "ready" });
  // The disk fills between a request and the record of its answer.
  handler.answer = () => {
    if (handler.requests.length === 1) limitFiles(listen, 0);
    return 200;
  };
  await post(url, "1");
  await handler.received(1);
  expect(await post(url, "2")).toMatchObject({ status: 503, stored: false });

  const problem = { code: "storage", next_step: expect.stringContaining("has room") };
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ state: "retrying", problem }]);
  expect(await check(creel, "inbox")).toMatchObject({ grade: "fail" });
  const stopped = async () => (await creel.json(["routes", "list"])).find((it) => it.problem);
  expect(await waitFor("the route to say so", stopped)).toMatchObject({
    state: "stopped",
    problem,
  });

  limitFiles(listen, "unlimited");
  await waitFor("it to recover by itself", async () => (await creel.state()) === "live");
  const [{ warnings }] = await creel.json(["endpoints", "list"]);
  expect(warnings).toMatchObject([{ message: expect.stringContaining("answered with 503") }]);
  await post(url, "3");
  await listen.row({ kind: "attempt", key: "cr_2" });
  expect(handler.requests.map(({ body }) => `${body}`)).toEqual(["1", "3"]);
});

test("a refused request shows until the next one is taken, and its notice until it is dismissed", async ({
  creel,
}) => {
  const url = await creel.addLocal();
  await creel.listen([]);
  expect((await fetch(url, { method: "PUT", body: "{}" })).status).toBe(405);
  const list = () => creel.run(["endpoints", "list"]);
  expect((await list()).stdout).toMatch(/inbox +local +refusing/);
  expect(await check(creel, "inbox")).toMatchObject({ grade: "warn" });

  await post(url, "{}");
  expect(await list()).toMatchObject({
    stdout: expect.stringMatching(/inbox +local +live/),
    stderr: expect.stringContaining("refused a request with 405"),
  });
  expect(await creel.json(["endpoints", "dismiss", "inbox"])).toMatchObject([{ warnings: [] }]);
});

test("more idle connections than it may open files stop neither polls nor requests", async ({
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  const url = await creel.addLocal();
  const args = ["--nofile=256", CREEL_BIN, "listen", "--json", "--interval", "100ms"];
  const listen = creel.spawn("prlimit", args);
  await listen.row({ kind: "ready" });

  const idle = Array.from({ length: 300 }, () => net.connect(new URL(url).port, "127.0.0.1"));
  onTestFinished(() => idle.map((socket) => socket.destroy()));
  await Promise.all(idle.map((socket) => once(socket.resume(), "connect")));
  await endpoint.publish(numbered(1));
  await listen.row({ kind: "event", id: "m0" });
  expect(await post(url, "{}")).toMatchObject({ stored: true });
  await waitFor("idle ones to be closed", () => idle.filter((it) => !it.closed).length <= 128);
  expect(listen.lines("problem")).toEqual([]);
});
