import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { limitFiles, startIgnoringFileLimit } from "../support/disk.js";
import { test } from "../support/fixtures.js";
import { CREEL_BIN } from "../support/programs.js";
import { idsOf, numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";

const LISTEN = ["listen", "--json", "--interval", "100ms"];

test("while the disk takes no write it acknowledges nothing, says so and repeats no request, then carries on", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  const listen = startIgnoringFileLimit(creel, [...LISTEN, "-f", handler.url]);
  const messages = numbered(6);

  // The disk fills between a request and the record of its answer.
  handler.answer = () => {
    if (handler.requests.length === 1) limitFiles(listen, 0);
    return 200;
  };
  await endpoint.publish(messages.slice(0, 3));
  await handler.received(1);
  await endpoint.publish(messages.slice(3));
  expect(await listen.row({ kind: "problem", code: "storage", subject: "shop" })).toMatchObject({
    next_step: expect.stringContaining("has room"),
  });
  await waitFor("other processes to see trouble", async () => (await creel.state()) === "retrying");
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ problem: { code: "storage" } }]);
  expect((await endpoint.inspect()).unacknowledged).toBeGreaterThanOrEqual(3);
  expect(await creel.find("")).toEqual(["m2", "m1", "m0"]);

  limitFiles(listen, "unlimited");
  await listen.row({ kind: "attempt", id: "m5" });
  await waitFor("the acknowledgement", async () => (await endpoint.inspect()).unacknowledged === 0);
  expect(handler.ids).toEqual(idsOf(messages));
  expect(idsOf(listen.lines("attempt"))).toEqual(idsOf(messages));
  expect(await creel.state()).toBe("live");
});

test("on a read-only folder it says so and polls nothing, and works once it may write", async ({
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, numbered(1));
  await endpoint.publish(numbered(1, { from: 1 }));
  const before = await endpoint.inspect();
  // Root may write anywhere, unless it gives that up.
  const asUser = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];

  for (const path of [creel.dataDir, `${creel.dataDir}/creel.db`]) {
    execFileSync("chmod", ["-R", "a-w", path]);
    const refused = await creel.spawn("env", [...asUser, CREEL_BIN, ...LISTEN, "--drain"]).exited;
    execFileSync("chmod", ["-R", "u+w", creel.dataDir]);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("is writable") });
    expect(await endpoint.inspect()).toEqual(before);
  }

  expect((await creel.drain([])).status).toBe(0);
  expect(await creel.find("")).toEqual(["m1", "m0"]);
});
