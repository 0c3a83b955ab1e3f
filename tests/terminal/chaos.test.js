import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { test as base } from "../support/fixtures.js";
import { Handler } from "../support/handler.js";
import { CREEL_BIN } from "../support/programs.js";
import { STRIPE_SECRET, StateFile, writeScenario } from "../support/scenarios.js";

const EVENTS = [
  { id: "evt_created", type: "subscription.created", created: 1, status: "new" },
  { id: "evt_paid", type: "invoice.paid", created: 2, credit: 5 },
  { id: "evt_noise", type: "customer.updated", created: 3 },
  { id: "evt_active", type: "subscription.updated", created: 4, status: "active" },
];
const SIGNED = { CREEL_FORWARD_SECRET: STRIPE_SECRET };

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from that pattern.
  handler: async ({}, use) => {
    const handler = await Handler.start();
    await use(handler);
    await handler.close();
  },
  state: ({ creel }, use) => use(new StateFile(creel.folder)),
  command: ({ creel, handler }, use) => {
    const scenario = writeScenario(join(creel.folder, "life"), EVENTS);
    return use(["test", scenario, "-f", handler.url, "--chaos"]);
  },
  run: ({ creel, command }, use) =>
    use((...args) => creel.run([...command, "--json", ...args], SIGNED)),
});

/** A correct handler, unless it has one of the `bugs`. */
function billing(state, bugs = {}) {
  return async ({ body }) => {
    const event = JSON.parse(body);
    if (bugs.needsCreated && !state.read().status && event.id !== "evt_created") return 404;
    if (state.read().seen?.[event.id] && !bugs.noDeduplication) return bugs.onRepeat ?? 200;
    if (bugs.checkThenInsert) await sleep(20);
    state.change((it) => {
      it.seen = { ...it.seen, [event.id]: true };
      it.credit = (it.credit ?? 0) + (event.credit ?? 0);
      if (event.status && (bugs.lastWriteWins || event.created > (it.asOf ?? 0))) {
        it.status = event.status;
      }
      if (event.status) it.asOf = Math.max(it.asOf ?? 0, event.created);
    });
    return 200;
  };
}

test("a correct handler passes, and an event that it refuses is sent again later", async ({
  handler,
  state,
  run,
}) => {
  handler.answer = billing(state, { needsCreated: true });
  const result = await run(...state.flags);
  expect(result.lines("scenario")).toMatchObject([{ passed: true, runs: 30, notes: [] }]);
  expect(result.status).toBe(0);
});

test.for([
  [
    { noDeduplication: true },
    "`invoice.paid` sent twice: credit is 10, expected 5.",
    ["paid", "paid"],
  ],
  [
    { noDeduplication: true, needsCreated: true },
    "`invoice.paid` sent twice: credit is 10, expected 5.",
    ["created", "paid", "paid"],
  ],
  [
    { lastWriteWins: true },
    '`subscription.updated` sent before `subscription.created`: status is "new", expected "active".',
    ["active", "created"],
  ],
  [
    { checkThenInsert: true },
    "`invoice.paid` sent twice at once: credit is 10, expected 5.",
    ["paid", "paid"],
  ],
])("%j is found, shrunk and told", async ([bugs, message, order], { handler, state, run }) => {
  handler.answer = billing(state, bugs);
  const result = await run(...state.flags, "--seed", "7");
  const failure = { message, seed: 7, order: order.map((name) => `evt_${name}`) };
  expect(result.lines("failure")).toMatchObject([failure]);
  expect(result.status).toBe(1);
});

test("work that a refused request has done shows in the state after its retry", async ({
  handler,
  state,
  run,
}) => {
  const correct = billing(state, { needsCreated: true });
  handler.answer = (request) => {
    const isPaid = JSON.parse(request.body).credit;
    if (isPaid && !state.read().status) state.change((it) => Object.assign(it, { credit: 5 }));
    return correct(request);
  };
  const [failure] = (await run(...state.flags)).lines("failure");
  expect(failure.order).toEqual(["evt_paid", "evt_created", "evt_paid"]);
  expect(failure.steps[2]).toMatchObject([{ retry: true, status: 200 }]);
  expect(failure.message).toContain("`invoice.paid` retried because it got no 2xx: credit is 10");
});

test("the printed command repeats the test, and holds no credential", async ({
  creel,
  handler,
  state,
  run,
}) => {
  handler.answer = billing(state, { noDeduplication: true });
  const reset = `${state.reset[1]} # postgres://app:s3cret@localhost/app`;
  const flags = ["--reset", reset, ...state.flags.slice(2), "--ignore", "key:id"];
  const result = await run(...flags, "-H", "Authorization: Bearer s3cret");
  const [first] = result.lines("failure");
  expect(first.command).not.toContain("s3cret");
  expect(first.command).toContain("--ignore key:id");
  expect(result.lines("scenario")[0].notes.join()).toContain("in place of [hidden]");
  const env = { ...SIGNED, PATH: `${dirname(CREEL_BIN)}:${process.env.PATH}` };
  const [second] = (await creel.spawn("sh", ["-c", first.command], env).exited).lines("failure");
  expect(second).toMatchObject({ seed: first.seed, order: first.order, command: first.command });
});

test("a seed decides the orders", async ({ handler, run }) => {
  const sent = async (seed) => {
    await run("--seed", seed, "--runs", "8");
    // The sweeps before them have races, whose requests arrive in any order.
    return handler.requests
      .splice(0)
      .slice(40)
      .map(({ body }) => JSON.parse(body).id);
  };
  const first = await sent("1");
  expect(await sent("1")).toEqual(first);
  expect(await sent("2")).not.toEqual(first);
});

test("without the commands it checks only the answers, and says so", async ({
  handler,
  state,
  run,
}) => {
  handler.answer = billing(state, { noDeduplication: true });
  const passed = await run();
  expect(passed.status).toBe(0);
  expect(passed.lines("scenario")[0].notes).toEqual([expect.stringContaining("Only the answers")]);

  state.change((it) => Object.assign(it, { seen: {} }));
  handler.answer = billing(state, { onRepeat: { status: 500, body: "UNIQUE constraint failed" } });
  const [failure] = (await run()).lines("failure");
  expect(failure.order).toEqual([failure.order[0], failure.order[0]]);
  expect(failure.message).toContain(
    "got 500 (UNIQUE constraint failed), even when it was retried.",
  );
});

test("a state that is not repeatable is told from a failure, and can be ignored", async ({
  handler,
  state,
  run,
}) => {
  const correct = billing(state);
  handler.answer = (request) => {
    state.change((it) => Object.assign(it, { updated_at: handler.requests.length }));
    return correct(request);
  };
  const result = await run(...state.flags);
  expect(result.status).toBe(1);
  expect(result.lines("failure")).toEqual([]);
  expect(result.lines("scenario")[0].problem.message).toBe(
    "The state command is not repeatable. After the same orderly run, updated_at is 8, expected 4.",
  );
  expect((await run(...state.flags, "--ignore", "updated_at", "--runs", "5")).status).toBe(0);
});

test("a state that changes with time is not blamed on an order", async ({
  handler,
  state,
  run,
}) => {
  const problem = async () => {
    const result = await run(...state.flags);
    expect([result.status, result.lines("failure")]).toEqual([1, []]);
    return result.lines("scenario")[0].problem.message;
  };
  const change = (fields) => state.change((it) => Object.assign(it, fields));
  const ORDERLY = 2 * EVENTS.length;

  // Both orderly runs fall in the same second.
  handler.answer = () => {
    change({ second: handler.requests.length > ORDERLY ? 2 : 1 });
    return 200;
  };
  expect(await problem()).toContain("After the same orderly run, second is 2, expected 1.");

  // The work of the first run of chaos ends only once its state has been read.
  handler.requests.length = 0;
  handler.answer = () => {
    change({ done: handler.requests.length <= ORDERLY });
    return 200;
  };
  state.flags[3] += `; echo '{"done":true}' > '${state.file}'`;
  expect(await problem()).toContain("with no further request, done is true, expected false.");
});

test("each pair of neighbours races, whatever the seed is", async ({ handler, state, run }) => {
  const open = new Set();
  handler.answer = async ({ body }) => {
    const { id } = JSON.parse(body);
    open.add(id);
    if (open.has("evt_paid") && open.has("evt_noise")) state.change((it) => (it.lost = 1));
    await sleep(20);
    open.delete(id);
    return 200;
  };
  const [failure] = (await run(...state.flags, "--runs", "6")).lines("failure");
  expect(failure.message).toMatch(/^`invoice.paid` and `customer.updated` sent at once/);
});

test("a handler that answers 409 while it works is retried after --settle", async ({
  creel,
  handler,
}) => {
  let busyUntil = 0;
  handler.answer = () => {
    if (Date.now() < busyUntil) return 409;
    busyUntil = Date.now() + 700;
    return 200;
  };
  const scenario = writeScenario(join(creel.folder, "one"), EVENTS.slice(0, 1));
  const args = ["test", scenario, "-f", handler.url, "--chaos", "--runs", "1", "--settle", "750ms"];
  expect((await creel.run(args, SIGNED)).status).toBe(0);
});

test("the status that a scenario expects for a repeat is accepted for any repeat", async ({
  creel,
  handler,
  state,
}) => {
  handler.answer = billing(state, { onRepeat: 409 });
  const statuses = [200, 409];
  const entry = () => `expect_status = ${statuses.shift()}`;
  const scenario = writeScenario(join(creel.folder, "twice"), [EVENTS[1], EVENTS[1]], { entry });
  const args = ["test", scenario, "-f", handler.url, "--chaos", "--runs", "5", ...state.flags];
  expect((await creel.run(args, SIGNED)).status).toBe(0);
});

test("commands that fail, or that show nothing, are reported", async ({ state, run }) => {
  const scenario = async (...args) => (await run("--runs", "1", ...args)).lines("scenario")[0];
  expect((await scenario("--reset", "echo no such table >&2; exit 3")).problem.message).toMatch(
    /^The reset command failed \(.*3\) and printed "no such table"/,
  );
  expect((await scenario(...state.reset, "--state", "yes")).problem.message).toContain("16 MB");
  expect((await scenario(...state.flags)).notes.join()).toContain("may prove nothing");
});

test("a handler that dies fails the order that killed it", async ({ handler, run }) => {
  handler.answer = () => {
    if (handler.requests.length > EVENTS.length + 1) handler.close();
    return 200;
  };
  const result = await run("--wait", "100ms");
  expect(result.status).toBe(1);
  expect(result.lines("failure")[0].message).toContain("got no answer");
  expect(result.lines("scenario")[0].notes.join()).toContain("Shrinking stopped early");
});

test("there is no chaos while the orderly run fails", async ({ handler, run }) => {
  handler.answer = 500;
  expect((await run()).lines("scenario")).toMatchObject([{ passed: false, runs: 0 }]);
  expect(handler.requests).toHaveLength(EVENTS.length);
});

test("--step sends the failing order again, a step for each Enter", async ({
  creel,
  command,
  handler,
  state,
}) => {
  handler.answer = billing(state, { noDeduplication: true });
  const terminal = creel.startOnTerminal([...command, ...state.flags, "--step"], SIGNED);
  await terminal.type("press Enter to reset", "");
  await terminal.type("send step 1", "");
  await terminal.until("the next step", () => terminal.stdout.includes("send step 2"));
  expect(state.read().credit).toBe(5);
  await terminal.type("send step 2", "");
  expect((await terminal.exited).status).toBe(1);
  expect(state.read().credit).toBe(10);
});

test("Ctrl-C ends --step while it waits", async ({ creel, command, handler, state }) => {
  handler.answer = billing(state, { noDeduplication: true });
  const terminal = creel.startOnTerminal([...command, ...state.flags, "--step"], SIGNED);
  await terminal.until("its question", () => terminal.stdout.includes("press Enter to reset"));
  terminal.child.stdin.write("\x03");
  await terminal.exited;
  expect(terminal.stdout).toContain("1 of 1 scenario failed.");
});
