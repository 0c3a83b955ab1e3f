import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

test("it checks everything and changes nothing, and neither it nor the log gives a secret away", async ({
  creel,
  sandbox,
  endpoint,
  handler,
}) => {
  const borrowed = await sandbox.addEndpoint();
  await creel.addEndpoint("shop", endpoint);
  const target = `${handler.url}?key=in_the_query`;
  const options = ["--max-attempts", "1", "-H", "Authorization: in_a_header"];
  await creel.json(["routes", "add", target, ...options]);
  await endpoint.publish({ event_type: "ping", body: "in_a_body" });
  await borrowed.publish(numbered(1));

  const rows = await creel.json(["doctor"], borrowed.env);
  expect(rows.map(({ grade, subject }) => `${grade} ${subject}`)).toEqual([
    "pass Data folder",
    "pass Key store",
    `pass Endpoint shop (hookbase at ${new URL(endpoint.url).host})`,
    expect.stringMatching(/^pass Endpoint /),
    `pass Target localhost:${handler.port}`,
  ]);
  expect(rows[3]).toMatchObject({ message: expect.stringContaining("verifies"), next_step: null });
  expect(handler.requests).toEqual([]);
  for (const each of [endpoint, borrowed]) expect((await each.inspect()).unacknowledged).toBe(1);

  handler.answer = { status: 500, body: "in_a_reply" };
  await creel.drain([]);
  await handler.close();
  const warned = await creel.run(["doctor"]);
  expect(warned).toMatchObject({ status: 0, stdout: expect.stringMatching(/^warn +Target/m) });

  // A provider's error may well quote the token that it refuses.
  const body = JSON.stringify({ error: `Invalid token ${endpoint.token}` });
  await endpoint.fail({ reply: { status: 401, headers: [], body } }, 10);
  const failed = await creel.run(["doctor"], borrowed.env);
  expect(failed).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^fail +Endpoint shop/m),
  });
  await creel.drain([]);

  expect(creel.log()).toMatch(/starts a run.*dead letter.*has ended.*shop: .*token/s);
  const shared = JSON.stringify(rows) + warned.stdout + failed.stdout + creel.log();
  const personal = [endpoint, borrowed].flatMap((each) => [
    each.token,
    each.signingSecret,
    each.id,
  ]);
  personal.push("in_the_query", "in_a_header", "in_a_body", "in_a_reply", creel.folder);
  expect(personal.filter((text) => shared.includes(text))).toEqual([]);
});

test("a data folder that does not open is a failed check, without the home folder", async ({
  creel,
}) => {
  mkdirSync(creel.dataDir);
  const file = join(creel.dataDir, "creel.db");
  writeFileSync(file, "This is not a database. ".repeat(100));
  for (const folder of [creel.dataDir, file]) {
    const env = { HOME: creel.folder, CREEL_DATA_DIR: folder };
    const text = await creel.run(["doctor"], env);
    expect(text.stdout).toMatch(/^Creel \d.*\nfail +Data folder: /);
    expect(text.stdout + text.stderr).not.toContain(creel.folder);
    const { status, rows } = await creel.run(["doctor", "--json"], env);
    expect([text.status, status]).toEqual([1, 1]);
    expect(rows).toMatchObject([{ grade: "fail", next_step: expect.any(String) }]);
  }
});

test("CREEL_LOG=debug logs each poll and forward", async ({ creel, endpoint, handler }) => {
  const drain = async (CREEL_LOG) => {
    await endpoint.publish({ event_type: "order.created", body: "{}" });
    return (await creel.drain(["-f", handler.url], { ...endpoint.env, CREEL_LOG })).stderr;
  };
  expect(await drain("loud")).toContain("CREEL_LOG=loud is ignored");
  expect(creel.log()).not.toContain("DEBUG");

  for (const text of [await drain("debug"), creel.log()]) {
    expect(text).toMatch(/DEBUG poll\{endpoint=\S+\}: .*status=200/);
    expect(text).toMatch(/DEBUG forward\{route=\S+ forward=\S+\}: .*status=200/);
  }
});
