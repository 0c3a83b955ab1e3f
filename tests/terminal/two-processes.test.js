import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";

test("one polls, both get the events, and the other takes over after a kill", async ({
  creel,
  endpoint,
  startHandler,
}) => {
  const [a, b] = [await startHandler(), await startHandler()];
  await creel.addEndpoint("shop", endpoint);
  const first = creel.start(["listen", "--json", "--interval", "600ms", "-f", a.url]);
  await waitFor("the first to poll", async () => (await creel.state()) === "live");
  // If this one polled too, its polls would come far closer together than the first's.
  const second = await creel.listen(["-f", b.url]);

  await endpoint.publish(numbered(3));
  for (const run of [first, second]) await run.row({ kind: "attempt", id: "m2" });
  expect(idsOf(second.lines("event"))).toEqual(["m0", "m1", "m2"]);
  const before = (await endpoint.polls()).length;
  const idle = await waitFor("idle polls", async () => {
    const polls = (await endpoint.polls()).slice(before);
    return polls.length >= 4 && polls;
  });
  expect(Date.parse(idle[3].at) - Date.parse(idle[0].at)).toBeGreaterThan(1000);

  await first.stop("SIGKILL");
  await endpoint.publish(numbered(1, { from: 3 }));
  await second.row({ kind: "attempt", id: "m3" });
  expect(a.ids).toEqual(["m0", "m1", "m2"]);
  expect(b.ids).toEqual(["m0", "m1", "m2", "m3"]);

  await second.stop("SIGKILL");
  expect(await creel.state()).toBe("stopped");
});

test("two that start at once on a new folder and one target send each event once", async ({
  creel,
  endpoint,
  handler,
}) => {
  const messages = numbered(300);
  await endpoint.publish(messages);
  const runs = await Promise.all([1, 2].map(() => creel.drain(["-f", handler.url], endpoint.env)));
  for (const run of runs) expect(run.status, run.stderr).toBe(0);
  expect(handler.ids).toEqual(idsOf(messages));
});

test("of two on one route only one sends, and after a kill the other repeats its request and goes on", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
  handler.answer = () => new Promise(() => {});
  const first = await creel.listen([]);
  await endpoint.publish(numbered(2));
  await handler.received(1);

  const second = await creel.listen([]);
  await endpoint.publish(numbered(1, { from: 2 }));
  await second.row({ kind: "event", id: "m2" });
  expect(handler.ids).toEqual(["m0"]);

  handler.answer = 200;
  await first.stop("SIGKILL");
  await second.row({ kind: "attempt", id: "m2" });
  expect(handler.ids).toEqual(["m0", "m0", "m1", "m2"]);
});
