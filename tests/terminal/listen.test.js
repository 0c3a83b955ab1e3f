import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";

describe("exit status", () => {
  test.for(["SIGINT", "SIGTERM"])(
    "%s is 0, and the request in flight is recorded",
    async (signal, { creel, endpoint, handler }) => {
      await endpoint.publish(numbered(1));
      const listen = creel.start(["listen", "--json", "-f", handler.url], endpoint.env);
      handler.answer = () => {
        listen.signal(signal);
        return 200;
      };
      expect((await listen.exited).status).toBe(0);
      expect(listen.lines("attempt")).toMatchObject([{ id: "m0", status: 200 }]);
      expect(await creel.json(["events", "list"])).toMatchObject([{ forward: "ok" }]);
    },
  );

  test("a held event is 3 for the run that held it, and 0 for the next", async ({
    creel,
    endpoint,
    handler,
  }) => {
    const [forged, good] = numbered(2);
    await endpoint.publish([{ ...forged, flaw: "wrong_signature" }, good]);
    const run = await creel.drain(["-f", handler.url], endpoint.env);
    expect(run.status).toBe(3);
    expect(run.stderr).toContain("held 1 event");
    expect(handler.ids).toEqual(["m1"]);
    expect((await creel.drain(["-f", handler.url], endpoint.env)).status).toBe(0);
  });

  test("a dead letter is 3", async ({ creel, endpoint, handler }) => {
    await endpoint.publish(numbered(1));
    handler.answer = 500;
    const run = await creel.drain(["-f", handler.url, "--max-attempts", "2"], endpoint.env);
    expect(run.status).toBe(3);
    expect(run.lines("attempt")).toMatchObject([
      { status: 500, dead: false },
      { status: 500, dead: true },
    ]);
  });

  test("a route that pauses itself is 3", async ({ creel, endpoint, handler }) => {
    await endpoint.publish(numbered(7));
    handler.answer = 500;
    const run = await creel.drain(["-f", handler.url, "--max-attempts", "1"], endpoint.env);
    expect(run.status).toBe(3);
    expect(await creel.json(["routes", "list"])).toMatchObject([
      { state: "paused", dead_letters: 5, queued: 2 },
    ]);
  });

  test("a refused token is 1", async ({ creel, endpoint }) => {
    const { env } = endpoint;
    await endpoint.rotateToken();
    const run = await creel.drain([], env);
    expect(run.status).toBe(1);
    expect(run.stderr).toMatch(/error: .*token/);
    expect((await creel.drain([], endpoint.env)).status).toBe(0);
  });

  test("a provider that stays away is 1", async ({ creel, endpoint }) => {
    await endpoint.fail({ status: { status: 503 } }, 1000);
    const run = await creel.drain(["--patience", "2s"], endpoint.env);
    expect(run.status).toBe(1);
    expect(run.stderr).toMatch(/error: .*503/);
  });

  test("a drain that is interrupted is 1", async ({ creel, endpoint }) => {
    await endpoint.fail("stall");
    const listen = await creel.listen(["--drain"], endpoint.env);
    expect((await listen.stop()).status).toBe(1);
  });
});

describe("which endpoints it polls", () => {
  test("the environment's, else those named, else all saved ones", async ({ creel, sandbox }) => {
    const [a, b, borrowed] = await Promise.all([1, 2, 3].map(() => sandbox.addEndpoint()));
    await creel.addEndpoint("a", a);
    await creel.addEndpoint("b", b);
    const arrivals = async (args, env) => idsOf((await creel.drain(args, env)).lines("event"));
    for (const [from, each] of [a, b, borrowed].entries())
      await each.publish(numbered(1, { from }));

    expect(await arrivals(["--endpoint", "a"], borrowed.env)).toEqual(["m2"]);
    await borrowed.publish(numbered(1, { from: 3 }));
    expect(await arrivals(["--endpoint", "a"])).toEqual(["m0"]);
    expect(await arrivals([])).toEqual(["m1"]);
  });

  test("only a new poll URL gets the warning that polling acknowledges", async ({
    creel,
    endpoint,
  }) => {
    expect((await creel.drain([], endpoint.env)).stderr).toMatch(/acknowledges/);
    expect((await creel.drain([], endpoint.env)).stderr).not.toMatch(/acknowledges/);
  });

  test("a message past --max-message-mb waits until that is raised", async ({
    creel,
    endpoint,
  }) => {
    await endpoint.publish({ event_type: "report", body: "x".repeat(1_500_000) });
    const refused = await creel.drain(["--max-message-mb", "1"], endpoint.env);
    expect(refused.status).toBe(1);
    expect(await endpoint.inspect()).toMatchObject({ unacknowledged: 1 });

    const raised = await creel.drain(["--max-message-mb", "8"], endpoint.env);
    expect(raised.lines("event")).toMatchObject([{ size: 1_500_000 }]);
  });
});

describe("-f", () => {
  test("repeats, and takes -e and -H; every type is stored", async ({
    creel,
    endpoint,
    startHandler,
  }) => {
    const handlers = [await startHandler(), await startHandler()];
    await endpoint.publish(
      ["order.paid", "user.new", "ping"].map((id) => ({ id, event_type: id, body: "{}" })),
    );
    const targets = ["-f", `${handlers[0].port}`, "-f", `localhost:${handlers[1].port}/b`];
    await creel.drain([...targets, "-e", "order.*, ping", "-H", "X-Note: a: b, c"], endpoint.env);

    for (const handler of handlers) {
      expect(handler.ids).toEqual(["order.paid", "ping"]);
      expect(handler.requests[0].headers["x-note"]).toBe("a: b, c");
    }
    expect(handlers.map((handler) => handler.requests[0].path)).toEqual(["/", "/b"]);
    expect(await creel.json(["events", "list"])).toHaveLength(3);
  });

  test("leaves other saved routes queueing, for a run without it", async ({
    creel,
    endpoint,
    startHandler,
  }) => {
    const [saved, passing] = [await startHandler(), await startHandler()];
    await creel.addEndpoint("shop", endpoint);
    await creel.json(["routes", "add", saved.url]);
    await endpoint.publish(numbered(1));

    await creel.drain(["-f", passing.url]);
    expect([saved.ids, passing.ids]).toEqual([[], ["m0"]]);
    await creel.drain([]);
    expect([saved.ids, passing.ids]).toEqual([["m0"], ["m0"]]);
  });

  test("to a saved route's target means that route, and warns of unused options", async ({
    creel,
    endpoint,
    handler,
  }) => {
    await creel.addEndpoint("shop", endpoint);
    await creel.json(["routes", "add", handler.url, "-H", "X-From: saved"]);
    await endpoint.publish(numbered(1));

    const run = await creel.drain(["-f", handler.url, "-H", "X-From: flag"]);
    expect(run.stderr).toMatch(/warning: .*saved route/);
    expect(handler.requests).toMatchObject([{ headers: { "x-from": "saved" } }]);
    expect((await creel.drain(["-f", handler.url])).stderr).not.toMatch(/saved route/);
  });

  test("--timeout fails an attempt that gets no answer", async ({ creel, endpoint, handler }) => {
    await endpoint.publish(numbered(1));
    handler.answer = () => new Promise(() => {});
    const run = await creel.drain(
      ["-f", handler.url, "--timeout", "300ms", "--max-attempts", "1"],
      endpoint.env,
    );
    expect(run.lines("attempt")).toMatchObject([{ status: null, outcome: "failed", dead: true }]);
  });
});

describe("--print-secret", () => {
  test("prints the endpoint's secret alone, and polls nothing", async ({ creel, endpoint }) => {
    const run = await creel.run(["listen", "--print-secret"], endpoint.env);
    expect(run).toMatchObject({ status: 0, stdout: `${endpoint.signingSecret}\n` });
    expect(await endpoint.polls()).toEqual([]);
  });

  test("prints CREEL_FORWARD_SECRET, which then signs", async ({
    creel,
    endpoint,
    startHandler,
  }) => {
    const secret = `whsec_${Buffer.alloc(32, 7).toString("base64")}`;
    const env = { ...endpoint.env, CREEL_FORWARD_SECRET: secret };
    const handler = await startHandler({ secret });
    expect(await creel.json(["listen", "-f", handler.url, "--print-secret"], env)).toEqual([
      { endpoint: null, secret },
    ]);

    await endpoint.publish(numbered(1));
    await creel.drain(["-f", handler.url], env);
    expect(handler.requests).toMatchObject([{ verified: true }]);
  });
});
