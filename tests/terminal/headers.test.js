// Headers that are rare, but that HTTP allows.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

test("a header's bytes reach the handler as they came, whether or not they are UTF-8", async ({
  creel,
  handler,
}) => {
  const url = await creel.addLocal();
  await creel.listen(["-f", handler.url]);
  // Node writes and reads a header's value as one byte for each character.
  const headers = { "x-latin": "caf\xe9", "x-utf8": Buffer.from("café").toString("latin1") };
  await fetch(url, { method: "POST", headers, body: "{}" });
  expect((await handler.received(1))[0].headers).toMatchObject(headers);

  const [{ key }] = await creel.json(["events", "list"]);
  expect((await creel.run(["events", "show", key])).stdout).toContain("x-latin: caf\\xE9");
  const [{ command }] = await creel.json(["events", "curl", key, "-f", handler.url]);
  await promisify(execFile)("sh", ["-c", command]);
  expect(handler.requests[1].headers).toMatchObject(headers);
});

test("an answer with 120 headers is accepted", async ({ creel, endpoint, handler }) => {
  const headers = Object.fromEntries(Array.from({ length: 120 }, (_, n) => [`x-${n}`, "a"]));
  handler.answer = { status: 200, headers };
  await endpoint.publish(numbered(1));
  expect((await creel.drain(["-f", handler.url], endpoint.env)).status).toBe(0);
  expect(handler.ids).toEqual(["m0"]);
});
