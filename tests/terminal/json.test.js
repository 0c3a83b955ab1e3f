import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/);
const TEXT = expect.stringMatching(/./);

test("sandbox", async ({ sandbox, log }) => {
  await sandbox.process.row({ provider: "github" });
  const { svix, stripe, github } = sandbox;
  expect(sandbox.process.rows).toEqual([
    {
      provider: "hookbase",
      url: expect.stringMatching(/^http:\/\/127\.0\.0\.1:\d+\//),
      token: expect.stringMatching(/^whpoll_/),
      signing_secret: expect.stringMatching(/^whsec_/),
      api_url: sandbox.origin,
      api_key: expect.stringMatching(/^whr_/),
    },
    { provider: "delivery-log", url: log.url, token: log.key, signing_secret: log.signingSecret },
    ...[
      ["svix", svix.iteratorUrl, svix],
      ["stripe", stripe.url, stripe],
      ["github", github.hookUrl, github],
    ].map(([provider, url, { token, signingSecret }]) => {
      return { provider, url, token, signing_secret: signingSecret };
    }),
  ]);
});

test("endpoints list, where unknown is null", async ({ creel, endpoint }) => {
  await creel.addEndpoint("shop", endpoint);
  expect(await creel.json(["endpoints", "list"])).toEqual([
    {
      name: "shop",
      provider: "hookbase",
      url: endpoint.url,
      saved: true,
      sandbox: false,
      state: "stopped",
      lag_seconds: null,
      waiting: null,
      waiting_is_lower_bound: false,
      backlog: null,
      rewinding: false,
      last_poll_at: null,
      last_ack_at: null,
      next_poll_at: null,
      polls_used: 0,
      poll_budget: 120,
      poll_window_seconds: 60,
      old_secrets: 0,
      held: 0,
      dead_letters: 0,
      log: null,
      local: null,
      mailbox: null,
      app_id: null,
      accounts: [],
      thin_events: false,
      problem: null,
      warnings: [],
    },
  ]);

  await endpoint.publish(numbered(1));
  await creel.drain([]);
  expect(await creel.json(["endpoints", "list"])).toMatchObject([
    { state: "stopped", last_poll_at: TIME, last_ack_at: TIME },
  ]);
});

test("routes list", async ({ creel }) => {
  const flags = "-e a,b.* --timeout none --max-attempts 5 --concurrency 2 --max-age 1h";
  await creel.json(["routes", "add", "3000", "--skip-verify", ...flags.split(" ")]);
  expect(await creel.json(["routes", "list"])).toEqual([
    {
      target: "http://localhost:3000/",
      endpoints: null,
      events: ["a", "b.*"],
      query: "",
      saved: true,
      state: "stopped",
      queued: 0,
      oldest_queued_at: null,
      current_key: null,
      in_flight_since: null,
      handler: null,
      forwarded: 0,
      dead_letters: 0,
      timeout_ms: null,
      max_attempts: 5,
      concurrency: 2,
      max_age_ms: 3_600_000,
      skip_verify: true,
      allow_remote: false,
      keep_path: false,
      signed_url: null,
      streams: ["own"],
      has_own_secret: false,
      problem: null,
      warnings: [],
    },
  ]);
});

test("listen, events list and events show", async ({ creel, endpoint, handler }) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish({ ...numbered(1)[0], occurred_at: "2026-10-18T16:03:11.204+02:00" });
  handler.answer = { status: 201, headers: { "x-order": "7" }, body: "thanks" };
  const names = { key: TEXT, id: "m0", endpoint: "shop", type: "order.created" };
  const event = {
    ...names,
    occurred_at: "2026-10-18T14:03:11.204Z",
    received_at: TIME,
    size: 7,
    scheme: "standard",
    signature: "valid",
    forward: "ok",
    dead_target: null,
    hold: null,
    history: false,
    summary: null,
    origin: "pulled",
    starred: false,
    method: null,
    path: null,
    query: null,
    unverified: false,
    stream: "own",
  };
  const attempt = {
    target: handler.url,
    started_at: TIME,
    duration_ms: expect.any(Number),
    outcome: "ok",
    status: 201,
    error: null,
  };

  expect((await creel.drain(["-f", handler.url])).rows).toEqual([
    { kind: "ready", endpoints: ["shop"], targets: [handler.url] },
    { kind: "event", ...event, forward: expect.stringMatching(/^(queued|ok)$/) },
    { kind: "attempt", ...names, ...attempt, dead: false },
  ]);
  expect(await creel.json(["events", "list"])).toEqual([event]);

  const exchange = {
    ...attempt,
    method: "POST",
    url: handler.url,
    request_headers: expect.arrayContaining([["webhook-id", "m0"]]),
    response_headers: expect.arrayContaining([["x-order", "7"]]),
    response_body: "thanks",
    response_truncated: false,
  };
  const forward = { target: handler.url, state: "ok", skip: null, queued_at: TIME, retry_at: null };
  expect(await creel.json(["events", "show", "m0"])).toEqual([
    {
      ...event,
      content_type: "application/json",
      headers: expect.arrayContaining([["webhook-id", "m0"]]),
      problem: null,
      released_at: null,
      signature_report: {
        signed_prefix: expect.stringMatching(/^m0\.\d+\.$/),
        received: [expect.stringMatching(/^v1,/)],
        age_seconds: expect.any(Number),
        clock_ahead_seconds: expect.any(Number),
        finding: null,
      },
      original: null,
      edits: [],
      public_url: null,
      sender_answer: null,
      caveat: null,
      api_version: null,
      forwards: [
        {
          ...forward,
          sent_as: null,
          advice: null,
          not_signed: null,
          change: null,
          attempts: [exchange],
        },
      ],
      shape_comparison: null,
    },
  ]);
});

test("a problem", async ({ creel, endpoint }) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.rotateToken();
  const problem = { code: "token_refused", message: TEXT, next_step: TEXT, since: TIME };

  const listen = await creel.listen([]);
  expect(await listen.row({ kind: "problem" })).toEqual({
    kind: "problem",
    subject: "shop",
    ...problem,
  });
  expect(await creel.json(["endpoints", "list"])).toMatchObject([
    { state: "needs_attention", problem },
  ]);
});
