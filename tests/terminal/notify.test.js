import { expect } from "vitest";
import { test as base } from "../support/fixtures.js";
import { Notifications } from "../support/notifications.js";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";

const test = base.extend({
  notifications: async ({ creel, session }, use) => {
    await session.addDisplay();
    await use(await Notifications.start(creel));
  },

  /** Gives the notifications since it was last called, oldest first, as "title: body". */
  news: ({ notifications }, use) => {
    let seen = 0;
    return use(async () => {
      const all = (await notifications.all()).toReversed();
      const fresh = all.slice(seen);
      seen = all.length;
      return fresh.map(({ summary, body }) => `${summary}: ${body}`);
    });
  },
});

test("--drain tells before it exits, by the rules, mute, snooze and hidden content", async ({
  creel,
  endpoint,
  news,
}) => {
  await creel.addEndpoint("shop", endpoint);
  const settings = (...args) => creel.json(["settings", ...args]);
  const toldOf = async (types, flags = ["--notify"]) => {
    await endpoint.publish(types.map((type) => ({ event_type: type, body: '{"id":"ord_7"}' })));
    expect((await creel.drain(flags)).lines("event")).toHaveLength(types.length);
    return news();
  };

  expect(await toldOf(["order.paid"], [])).toEqual([]);
  expect(await toldOf(["order.paid"])).toEqual(["New event from shop: order.paid · ord_7"]);

  await settings("set", "--rule", "type:invoice.*", "--rule", "type:refund.*");
  expect(await toldOf(["order.paid"])).toEqual([]);
  expect(await toldOf(["invoice.paid", "order.paid", "refund.made"])).toEqual([
    "2 new events from shop: invoice.paid, refund.made",
  ]);

  await settings("set", "--rule", "", "--mute", "shop");
  expect(await toldOf(["order.paid"])).toEqual([]);
  await settings("set", "--unmute", "shop", "--hide-content", "on");
  await settings("snooze", "1h");
  expect(await toldOf(["order.paid"])).toEqual([]);
  await settings("snooze", "none");
  expect(await toldOf(["order.paid"])).toEqual(["New event from shop: "]);
  await settings("set", "--new-events", "off");
  expect(await toldOf(["order.paid"])).toEqual([]);
});

test.for([
  ["a mute", ["set", "--mute", "shop"], ["set", "--unmute", "shop"]],
  ["a snooze", ["snooze", "1h"], ["snooze", "none"]],
  ["a snooze that runs out", ["snooze", "3s"], []],
  ["a rule", ["set", "--rule", "type:other"], ["set", "--rule", ""]],
  ["new events being off", ["set", "--new-events", "off"], ["set", "--new-events", "on"]],
])(
  "an event that arrives during %s is not announced afterwards",
  async ([, silence, undo], { creel, notifications, news }) => {
    const url = await creel.addLocal();
    await creel.json(["endpoints", "edit", "inbox", "--name", "shop"]);
    const listen = await creel.listen(["--notify"]);
    const post = (type) => fetch(url, { method: "POST", body: JSON.stringify({ type }) });
    await post("first");
    // The notifier now rests, and looks at what follows only when the run ends.
    await notifications.find(/New event from shop/);

    const [{ snoozed_until }] = await creel.json(["settings", ...silence]);
    await post("silenced");
    if (undo.length > 0) await creel.json(["settings", ...undo]);
    else await waitFor("the snooze to end", () => Date.now() > Date.parse(snoozed_until));
    await post("last");
    await listen.stop();
    expect(await news()).toEqual(["New event from shop: first", "New event from shop: last"]);
  },
);

test("two runs tell one event once, and its markup stays text", async ({
  creel,
  endpoint,
  notifications,
}) => {
  await creel.addEndpoint("shop", endpoint);
  const runs = [await creel.listen(["--notify"]), await creel.listen(["--notify"])];
  await endpoint.publish({ id: "m0", event_type: "\u202e<i>a&b</i>", body: "{}" });
  const { message } = await notifications.find(/New event from shop/);
  expect(message).toContain("&lt;i&gt;a&amp;b&lt;/i&gt;");
  expect(message).not.toContain("\u202e");
  for (const run of runs) {
    await run.row({ kind: "event", id: "m0" });
    await run.stop();
  }
  expect(await notifications.all()).toHaveLength(1);
});

test("trouble is told once an incident, also across a restart", async ({
  creel,
  endpoint,
  handler,
  notifications,
  news,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["settings", "set", "--new-events", "off"]);
  const flags = ["--notify", "-f", handler.url, "--max-attempts", "1"];
  handler.answer = 500;
  const [first, second, third, fourth] = numbered(4);

  const listen = await creel.listen(flags);
  await endpoint.publish({ ...first, flaw: "wrong_signature" });
  await notifications.find(/signature failed/);
  await endpoint.publish(second);
  await notifications.find(/dead letter/);
  await endpoint.publish([{ ...third, flaw: "wrong_signature" }, fourth]);
  await listen.row({ kind: "attempt", id: fourth.id, dead: true });
  await endpoint.rotateToken();
  await notifications.find(/refused/);
  await listen.stop();
  const refused = expect.stringContaining("The token of shop was refused");
  expect(await news()).toEqual([
    expect.stringContaining("A signature failed on shop"),
    expect.stringContaining(`An event for localhost:${handler.port} became a dead letter`),
    refused,
  ]);

  expect((await creel.drain(flags)).status).toBe(1);
  await creel.json(["endpoints", "edit", "shop"], { CREEL_TOKEN: endpoint.token });
  const [forged, failing] = numbered(2, { from: 4 });
  await endpoint.publish([{ ...forged, flaw: "wrong_signature" }, failing]);
  expect((await creel.drain(flags)).stderr).toMatch(/held 1 event.*1 dead letter/);
  expect(await news()).toEqual([]);

  // A poll has worked since, so this is another incident.
  await endpoint.rotateToken();
  expect((await creel.drain(flags)).status).toBe(1);
  expect(await news()).toEqual([refused]);
});

test("no notification service is no error, nor is no bus", async ({ creel, session, endpoint }) => {
  await creel.stock(endpoint, []);
  const drainOne = async () => {
    await endpoint.publish({ event_type: "ping", body: "{}" });
    const { status, stderr } = await creel.drain(["--notify"]);
    expect(status).toBe(0);
    expect(stderr).not.toMatch(/warn|error|notif/i);
  };
  await drainOne();
  await session.close();
  await drainOne();
  expect(creel.log().match(/No notification was shown/g)).toHaveLength(2);
});
