// Each `creel` here runs under a cap, which ends one that reads on past a limit or works in squares.
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { truncateSync, writeFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";
import { serve } from "../support/server.js";

const MEGABYTE = 2 ** 20;
const CAP = 200;
const DRAIN = ["listen", "--json", "--drain", "--interval", "100ms"];

function* endless() {
  const chunk = Buffer.alloc(MEGABYTE, "x");
  for (;;) yield chunk;
}

const pour = (stream) => pipeline(endless(), stream, () => {});

/** It starts with `text`. The rest of its 16 GB are a hole, which takes no room on the disk. */
function hugeFile(creel, text = "") {
  const path = save(creel, text);
  truncateSync(path, 2 ** 34);
  return path;
}

function save(creel, text) {
  const path = join(creel.folder, "input");
  writeFileSync(path, text);
  return path;
}

describe("a provider", () => {
  async function pollingOf(endpoint, answer) {
    const origin = await serve(http.createServer((_, response) => answer(response)));
    return { ...endpoint.env, HOOKBASE_POLL_URL: `${origin}/v1/poll/one` };
  }

  test("whose page has no end is left at the size limit", async ({ creel, endpoint }) => {
    const args = [...DRAIN, "--max-message-mb", "8"];
    const run = await creel.startCapped(CAP, args, await pollingOf(endpoint, pour)).exited;
    expect(run).toMatchObject({ status: 1, stdout: expect.stringContaining("limit of 8 MB") });
  });

  test.for([
    ["a million messages", 200, `{"data":[${"1,".repeat(1e6)}1],"done":true}`, "more than 10,000"],
    ["an error of a million objects", 500, `[${'{"a":1},'.repeat(1e6)}1]`, "(500)"],
  ])("that sends %s is refused", async ([, status, body, cause], { creel, endpoint }) => {
    const env = await pollingOf(endpoint, (response) => response.writeHead(status).end(body));
    const listen = creel.startCapped(CAP, ["listen", "--json"], env);
    expect((await listen.row({ kind: "problem" })).message).toContain(cause);
    expect(await creel.find()).toEqual([]);
  });
});

test("an account's list with no end is given up", async ({ creel }) => {
  let pages = 0;
  const api = http.createServer((_, response) => {
    const pagination = { hasMore: true, nextCursor: `${++pages}` };
    response.end(JSON.stringify({ data: [], pagination }));
  });
  await creel.connect({ url: await serve(api), key: "whr_key" });
  const run = await creel.startCapped(CAP, ["account", "endpoints"]).exited;
  expect(run.stderr).toContain("more than 1000 pages");
});

test("a handler's reply with no end is cut, and counts", async ({ creel, endpoint }) => {
  const handler = await serve(http.createServer((_, response) => pour(response)));
  await endpoint.publish(numbered(1));
  const run = await creel.startCapped(CAP, [...DRAIN, "-f", handler], endpoint.env).exited;
  expect(run.status).toBe(0);
  const [{ forwards }] = await creel.json(["events", "show", "m0"]);
  expect(forwards).toMatchObject([{ state: "ok", attempts: [{ response_truncated: true }] }]);
});

describe("a local endpoint", () => {
  const open = (url, headers) =>
    http.request(url, { method: "POST", headers, agent: false }).on("error", () => {});

  test("outlasts many bodies with no end at once", async ({ creel }) => {
    const url = await creel.addLocal();
    await creel.startCapped(700, ["listen", "--json"]).row({ kind: "ready" });
    const requests = Array.from({ length: 24 }, () => open(url));
    requests.forEach(pour);
    // A sender that is still writing may see only that it was cut off.
    await Promise.all(requests.map((request) => once(request, "response").catch(() => {})));
    for (const request of requests) request.destroy();

    expect((await fetch(url, { method: "POST", body: "{}" })).status).toBe(200);
    expect(await creel.json(["events", "list"])).toMatchObject([{ size: 2 }]);
  });

  test("refuses too many headers", async ({ creel }) => {
    const url = await creel.addLocal();
    await creel.listen([]);
    const [reply] = await once(open(url, { "x-many": Array(101).fill("1") }).end(), "response");
    expect(reply.statusCode).toBe(431);
    expect(await creel.find()).toEqual([]);
  });

  test("tries only the first 8 Ed25519 signatures", async ({ creel }) => {
    const { publicKey, privateKey } = generateKeyPairSync("ed25519");
    const key = Buffer.from(publicKey.export({ format: "jwk" }).x, "base64url").toString("base64");
    const url = await creel.addLocal({ CREEL_SIGNING_SECRET: `whpk_${key}` });
    await creel.listen([]);
    const time = Math.floor(Date.now() / 1000);
    const entry = (text) => `v1a,${sign(null, Buffer.from(text), privateKey).toString("base64")} `;
    const isHeld = async (place) => {
      const headers = {
        "webhook-id": `m${place}`,
        "webhook-timestamp": time,
        "webhook-signature": entry("other").repeat(place - 1) + entry(`m${place}.${time}.{}`),
      };
      return (await (await fetch(url, { method: "POST", headers, body: "{}" })).json()).held;
    };
    expect([await isHeld(8), await isHeld(9)]).toEqual([false, true]);
  });
});

describe("a huge file", () => {
  test.for([
    [["routes", "list", "--env-file"], "1 MB"],
    [["trigger", "order.paid", "--body"], "64 MB"],
    [["events", "send", "--type", "ping", "--body"], "64 MB"],
  ])("is refused by %j", async ([args, limit], { creel }) => {
    const run = await creel.startCapped(CAP, [...args, hugeFile(creel)]).exited;
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining(`than ${limit}`) });
  });

  test("is refused by an import, unless it is an export", async ({ creel }) => {
    const run = await creel.startCapped(700, ["import", hugeFile(creel, '{"log":')]).exited;
    expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining("than 256 MB") });
  });

  test("is imported up to its line that is too long", async ({ creel }) => {
    const file = hugeFile(creel, '{"id":"m0","body":"{}"}\n');
    const run = await creel.startCapped(700, ["import", file]).exited;
    expect(run).toMatchObject({ status: 1, stderr: expect.stringMatching(/Line 2: .*256 MB/) });
    expect(await creel.find()).toEqual(["m0"]);
  });
});

test("an --env-file that doubles with each line is refused", async ({ creel }) => {
  const file = save(creel, `CREEL_A=x\n${`CREEL_A=\${CREEL_A}\${CREEL_A}\n`.repeat(60)}`);
  const run = await creel.startCapped(CAP, ["routes", "list", "--env-file", file]).exited;
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("could expand") });
});

test("awkward events within the limits are stored, searched and sent whole", async ({
  creel,
  handler,
}) => {
  const many = 50_000;
  const names = Array.from({ length: many }, (_, n) => `x-${n}`);
  const connection = "unused,".repeat(many * 2) + names.join();
  const events = [
    { id: "deep", body: `{"a":${"[".repeat(many)}${"1,".repeat(many)}"word"${"]".repeat(many)}}` },
    { id: "long-key", body: `{"${"k".repeat(many)}":{${'"id":1,'.repeat(many)}"id":2}}` },
    {
      id: "headers",
      body: '{"a":[[1]]}',
      headers: [["connection", connection], ...names.map((name) => [name, ""])],
    },
  ];
  const run = async (...args) => {
    const { status, stderr, rows } = await creel.startCapped(CAP, ["--json", ...args]).exited;
    expect(status, stderr).toBe(0);
    return rows;
  };
  await run("import", save(creel, events.map((event) => JSON.stringify(event)).join("\n")));
  expect(await run("events", "list", "body.a=1")).toMatchObject([{ id: "headers" }]);
  expect(await run("events", "list", "word")).toMatchObject([{ id: "deep" }]);

  await run("replay", "is:imported", "-f", handler.url, "--yes");
  expect(handler.requests.map(({ body }) => `${body}`)).toEqual(events.map(({ body }) => body));
});
