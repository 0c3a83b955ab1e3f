import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { CREEL_BIN } from "../support/programs.js";
import { idsOf, numbered } from "../support/sandbox.js";

test("101 events published while it was not running all arrive, in order", async ({
  creel,
  endpoint,
  handler,
}) => {
  const messages = numbered(102);
  await endpoint.publish(messages[0]);
  const first = await creel.listen(["-f", handler.url], endpoint.env);
  await first.row({ kind: "attempt" });
  await first.stop("SIGINT");

  await endpoint.publish(messages.slice(1));
  expect((await creel.drain(["-f", handler.url], endpoint.env)).status).toBe(0);
  expect(handler.ids).toEqual(idsOf(messages));
});

test("a queue that one run leaves goes out in the next to name its target", async ({
  creel,
  endpoint,
  startHandler,
}) => {
  const [handler, other] = [await startHandler(), await startHandler()];
  await handler.close();
  await endpoint.publish(numbered(3));
  const first = await creel.listen(["-f", handler.url], endpoint.env);
  await first.until("acknowledgement", async () => (await endpoint.inspect()).unacknowledged === 0);
  expect((await first.stop()).status).toBe(0);

  await handler.open();
  await creel.drain(["-f", other.url], endpoint.env);
  expect([handler.ids, other.ids]).toEqual([[], []]);

  await creel.drain(["-f", `localhost:${handler.port}/hook`], endpoint.env);
  expect(handler.requests).toMatchObject(["m0", "m1", "m2"].map((id) => ({ id, verified: true })));
});

test("a cursor that the provider has forgotten is reported, and costs no event", async ({
  creel,
  endpoint,
  handler,
}) => {
  await endpoint.publish(numbered(2));
  await creel.drain(["-f", handler.url], endpoint.env);
  await endpoint.forgetCursors();
  await endpoint.publish(numbered(2, { from: 2 }));

  const run = await creel.drain(["-f", handler.url], endpoint.env);
  expect(run.lines("problem")).toMatchObject([{ code: "cursor_refused" }]);
  expect(handler.ids).toEqual(idsOf(numbered(4)));
});

test("a backlog of 5,000 goes out with 256 file descriptors, and can be listed meanwhile", async ({
  creel,
  endpoint,
  handler,
}) => {
  const messages = numbered(5000);
  await endpoint.publish(messages);
  let listed;
  handler.answer = async ({ id }) => {
    if (id === "m2500") listed = await creel.json(["events", "list"]);
    return 200;
  };

  const script = 'ulimit -n 256 && exec "$0" listen --drain --interval 1s -f "$1"';
  const run = await creel.spawn("sh", ["-c", script, CREEL_BIN, handler.url], endpoint.env).exited;
  expect(run.status, run.stderr).toBe(0);
  expect(handler.ids).toEqual(idsOf(messages));
  expect(listed).toHaveLength(50);
});
