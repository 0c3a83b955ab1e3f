import { describe } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";

// Creel's real clock makes these slow, so they wait side by side.
describe.concurrent("on the real clock", { timeout: 180_000 }, () => {
  test("no minute holds more than 120 polls, across restarts too", async ({
    creel,
    endpoint,
    expect,
  }) => {
    // Without the sandbox's own limit, only Creel's can hold the polls back.
    await endpoint.configure({ rate_limit: null });
    // Over 125 full pages, each of which calls for the next poll at once.
    await endpoint.publish(numbered(13_000));
    for (const [polls, signal] of [
      [50, "SIGKILL"],
      [100, "SIGTERM"],
      [125, "SIGTERM"],
    ]) {
      const listen = creel.start(["listen"], endpoint.env);
      const reached = async () => (await endpoint.polls()).length >= polls;
      await listen.until(`${polls} polls`, reached, { timeout: 120_000, interval: 100 });
      await listen.stop(signal);
    }

    const times = (await endpoint.polls()).map((poll) => Date.parse(poll.at));
    const spans = times.slice(120).map((time, index) => time - times[index]);
    expect(Math.min(...spans)).toBeGreaterThanOrEqual(60_000);
    expect(times[114] - times[0], "a burst within the limit is not held back").toBeLessThan(55_000);
  });

  test("a stalled reply ends at its deadline, and is never live meanwhile", async ({
    creel,
    endpoint,
    handler,
    expect,
  }) => {
    await endpoint.publish(numbered(1));
    const listen = await creel.listen(["-f", handler.url], endpoint.env);
    await listen.row({ kind: "attempt", id: "m0" });
    await waitFor("live", async () => (await creel.state()) === "live");

    await endpoint.fail("stall");
    await endpoint.publish(numbered(1, { from: 1 }));
    const slowly = { timeout: 15_000, interval: 250 };
    await waitFor("an end to live", async () => (await creel.state()) !== "live", slowly);
    const untilStall = await endpoint.polls();

    listen.signal("SIGSTOP");
    const states = [await creel.state()];
    listen.signal("SIGCONT");
    const pollsAgain = async () => {
      const state = await creel.state();
      const next = (await endpoint.polls())[untilStall.length];
      if (!next) states.push(state);
      return next;
    };
    const next = await listen.until("the next poll", pollsAgain, {
      timeout: 60_000,
      interval: 500,
    });

    expect(states.length).toBeGreaterThan(3);
    expect(states).not.toContain("live");
    expect(next.cursor).toEqual(expect.any(String));
    expect(next.cursor).toBe(untilStall.at(-1).cursor);
    await listen.row({ kind: "attempt", id: "m1" });
    expect(handler.ids).toEqual(["m0", "m1"]);
  });

  test("a process that is frozen stops being live, until it is continued", async ({
    creel,
    endpoint,
  }) => {
    const listen = await creel.listen([], endpoint.env);
    const becomes = (live) =>
      waitFor(`live to be ${live}`, async () => ((await creel.state()) === "live") === live, {
        interval: 250,
      });
    await becomes(true);
    listen.signal("SIGSTOP");
    await becomes(false);
    listen.signal("SIGCONT");
    await becomes(true);
  });
});
