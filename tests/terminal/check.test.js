import { Webhook } from "standardwebhooks";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

const FORGERIES = ["wrong_signature", "no_signature", "stale_timestamp", "altered_body"];
const verifying = ({ verified }) => (verified ? 200 : 401);

/** Compares the signature, but takes the timestamp on trust. */
function ignoringTheTimestamp({ id, headers, body }, secret) {
  const signedAt = new Date(headers["webhook-timestamp"] * 1000);
  return headers["webhook-signature"] === new Webhook(secret).sign(id, signedAt, body) ? 200 : 401;
}

test.for([
  ["passes a handler built on standardwebhooks", verifying, []],
  ["fails one that verifies nothing", () => 200, FORGERIES],
  ["fails one that ignores the timestamp", ignoringTheTimestamp, ["stale_timestamp"]],
])("it %s", async ([, answer, failures], { creel, handler }) => {
  handler.answer = (request) => answer(request, handler.secret);
  const env = { CREEL_FORWARD_SECRET: handler.secret };
  const { rows, status } = await creel.run(["check", handler.url, "--json"], env);

  expect(rows).toMatchObject(
    ["correct", "repeat", ...FORGERIES].map((probe) => ({
      probe,
      key: null,
      grade: failures.includes(probe) ? "fail" : "pass",
    })),
  );
  expect(status).toBe(failures.length > 0 ? 1 : 0);
});

test("it takes the endpoint's secret, and the event that is chosen", async ({
  creel,
  endpoint,
  handler,
}) => {
  handler.answer = verifying;
  const check = (args, env) => creel.run(["check", handler.url, ...args], env);
  const unsigned = await check([]);
  expect(unsigned.status).toBe(1);
  expect(unsigned.stderr).toContain("CREEL_FORWARD_SECRET");
  expect((await check([], endpoint.env)).stdout).toMatch(/^pass +A stale timestamp +Refused/m);
  expect(await endpoint.polls()).toEqual([]);

  await endpoint.publish(numbered(2));
  await creel.drain([], endpoint.env);
  expect((await check(["--event", "m0"], endpoint.env)).status).toBe(0);
  expect(handler.requests.at(-6).body.toString()).toBe('{"n":0}');
});

test("a closed pipe does not turn a failure into a pass", async ({ creel, endpoint, handler }) => {
  const run = creel.start(["check", handler.url], endpoint.env);
  run.child.stdout.destroy();
  expect((await run.exited).status).toBe(1);
  expect(run.stderr).toContain("did not refuse");
});
