import http from "node:http";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";
import { serve } from "../support/server.js";

const EVENTS = 1000;
const MOST_REPEATS_A_KILL = 20;

const payloads = (messages) =>
  messages.map(({ event_type, body }) => ({ event_type, payload: body }));

function feed(provider, vendor, url, { list = vendor, ...rest } = {}) {
  const publish = (messages) => list.publish(payloads(messages));
  return { ...vendor, provider, scheme: provider, url, publish, ...rest };
}

/** Each with the number of a request that comes when some of 600 events are stored, but not all. */
const PULLED = [
  [
    "hookbase",
    3,
    ({ endpoint }) => ({
      ...endpoint,
      provider: "hookbase",
      publish: (messages) => endpoint.publish(messages).then(() => idsOf(messages)),
    }),
  ],
  [
    "delivery-log",
    4,
    ({ log }) => ({
      ...log,
      provider: "delivery-log",
      token: log.key,
      publish: (messages) => log.append(payloads(messages)),
    }),
  ],
  ["svix with iterators", 3, ({ svix }) => feed("svix", svix, svix.iteratorUrl)],
  ["svix with leases", 3, ({ svix }) => feed("svix", svix, svix.leaseUrl)],
  ["stripe", 8, ({ stripe }) => feed("stripe", stripe, stripe.url)],
  ["github", 40, ({ github }) => feed("github", github, github.hookUrl)],
  [
    "stripe with a connected account",
    11,
    ({ stripe }) => {
      const [list] = stripe.accounts;
      const flags = ["--accounts", list.id];
      return feed("stripe", stripe, stripe.url, { list, flags, stream: "connect" });
    },
  ],
  [
    "stripe with thin events",
    11,
    ({ stripe }) => {
      const thin = { list: stripe.thin, flags: ["--thin-events"], stream: "thin" };
      return feed("stripe", stripe, stripe.url, { ...thin, scheme: "stripe-thin" });
    },
  ],
  [
    "github-app",
    40,
    async (sandbox) => {
      const app = await sandbox.githubApp();
      return feed("github-app", app, app.url, { scheme: "github", flags: ["--app-id", app.appId] });
    },
  ],
  [
    "svix-play",
    3,
    ({ svixPlay }) => feed("svix-play", svixPlay, svixPlay.url, { scheme: "standard" }),
  ],
  [
    "hookdeck",
    40,
    ({ hookdeck }) => {
      const flags = ["--source", hookdeck.source];
      return feed("hookdeck", hookdeck, hookdeck.url, { scheme: "standard", flags });
    },
  ],
];

test.for(PULLED)(
  `%s: ${EVENTS} events and a SIGKILL, each stored once and handled in order`,
  async ([, midway, open], { creel, sandbox, startHandler }) => {
    const { flags = [], stream = "own", ...source } = await open(sandbox);
    const handler = await startHandler({ secret: source.signingSecret, scheme: source.scheme });
    const relay = await Relay.before(sandbox.origin);
    const url = source.url.replace(sandbox.origin, relay.origin);
    const add = ["endpoints", "add", "shop", "--provider", source.provider, "--url", url];
    await creel.json([...add, ...flags], {
      CREEL_TOKEN: source.token,
      CREEL_SIGNING_SECRET: source.signingSecret,
    });
    const ids = [];
    const publish = async (count) => {
      ids.push(...(await source.publish(numbered(count, { from: ids.length }))));
    };
    const stored = async () => idsOf(await creel.json(["events", "list", "--limit", "0"]));
    const listen = () =>
      creel.start(["listen", "--interval", "200ms", "-f", handler.url, "--stream", stream]);

    await publish(600);
    const first = listen();
    relay.onRequest = async (number, response) => {
      if (number === 2) await publish(200);
      if (number === midway) {
        await handler.received(10);
        // The provider has given this page out, and Creel has had no time to store it.
        response.on("finish", () => first.signal("SIGKILL"));
      }
      if (number > midway) await first.exited;
    };
    expect((await first.exited).status, first.stderr).toBe("SIGKILL");
    expect((await stored()).length).toBeLessThan(ids.length);

    const second = listen();
    const again = relay.requests + 2;
    relay.onRequest = (number) => number === again && publish(200);
    const numbers = () => handler.requests.map(({ body }) => +String(body).match(/"n":(\d+)/)[1]);
    const isThrough = () => new Set(numbers()).size === EVENTS;
    const progress = () => second.stdout.length;
    await second.until("every event", isThrough, { progress, interval: 200 });
    expect((await second.stop()).status, second.stderr).toBe(0);

    expect((await stored()).reverse()).toEqual(ids);
    expect([...new Set(numbers())]).toEqual(ids.map((_, n) => n));
    expect(handler.requests.length - EVENTS).toBeLessThanOrEqual(MOST_REPEATS_A_KILL);
    expect(handler.requests.filter((request) => !request.verified)).toEqual([]);
  },
);

test("Stripe has a budget that shows and can be changed, and starts from now", async ({
  creel,
  sandbox: { stripe },
}) => {
  const at = new Date(Date.now() - 3_600_000);
  await stripe.publish({ event_type: "order.paid", payload: "{}", at });
  const add = ["endpoints", "add", "pay", "--provider", "stripe", "--url", stripe.url];
  const env = { CREEL_TOKEN: stripe.token };
  expect((await creel.run([...add, "--monthly-budget", "1"], env)).status).toBe(2);
  const added = await creel.run([...add, "--monthly-budget", "500"], env);
  expect(added.stderr).toMatch(/starts from now.*at most 500.*--endpoint pay --print-secret/s);
  expect(added.stderr).not.toMatch(/warning|acknowledg|Hookbase/);

  await creel.json(["endpoints", "edit", "pay", "--monthly-budget", "900"]);
  const listen = creel.start(["listen"]);
  await listen.until("the first poll", async () => (await creel.state()) === "live");
  expect(await creel.json(["endpoints", "list"])).toMatchObject([
    { poll_budget: 900, poll_window_seconds: 30 * 86_400, next_poll_at: expect.any(String) },
  ]);
  expect((await creel.run(["endpoints", "list"])).stdout).toMatch(/ [1-9]\d*\/900 in 30 days /);
  await listen.stop();
  expect(await creel.find()).toEqual([]);

  const live = { CREEL_TOKEN: "sk_live_none" };
  expect((await creel.run(["endpoints", "edit", "pay"], live)).stderr).toContain("a live key");
  await creel.json(["endpoints", "remove", "pay", "--yes"]);
  expect((await creel.run(add, live)).stderr).toContain("a live key");
});

test("a Svix token can hold the URL and the secret, and --backfill takes history", async ({
  creel,
  sandbox: { svix },
}) => {
  const at = new Date(Date.now() - 3_600_000);
  const ids = await svix.publish({ event_type: "order.paid", payload: "{}", at });
  const add = ["endpoints", "add", "shop", "--provider", "svix", "--backfill"];
  expect(await creel.run(add, { CREEL_TOKEN: svix.token })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("Pass --url"),
  });

  await creel.json(add, { CREEL_TOKEN: svix.autoConfigToken });
  expect((await creel.run(["listen", "--print-secret"])).stdout).toBe(`${svix.signingSecret}\n`);
  expect((await creel.drain([])).status).toBe(0);
  expect(await creel.find()).toEqual(ids);
});

test("GitHub's hooks are listed, and picked from at a terminal", async ({
  creel,
  sandbox: { github },
}) => {
  const add = ["endpoints", "add", "repo", "--provider", "github", "--url", github.hooksUrl];
  const env = { CREEL_TOKEN: github.token };
  expect(await creel.run(add, env)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(github.hookUrl),
  });

  for (const [answer, status] of [
    ["3", 1],
    ["1", 0],
  ]) {
    const terminal = creel.startOnTerminal(add, env);
    await terminal.type("Which hook? [1-2]", answer);
    expect((await terminal.exited).status, terminal.stdout).toBe(status);
  }
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ url: github.hookUrl }]);
});

/** Stands between Creel and the sandbox, so that a test can act between two pages. */
class Relay {
  requests = 0;
  /** Gets each request's number, from 1, and is awaited before the request goes on. */
  onRequest = () => {};

  static async before(origin) {
    const relay = new Relay();
    const server = http.createServer(async (request, response) => {
      await relay.onRequest(++relay.requests, response);
      if (request.socket.destroyed) return;
      const { url, method, headers } = request;
      const onward = http.request(origin + url, { method, headers }, (reply) => {
        reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      });
      request.pipe(onward.on("error", () => response.destroy()));
    });
    relay.origin = await serve(server);
    return relay;
  }
}
