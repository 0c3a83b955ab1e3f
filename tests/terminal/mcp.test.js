import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect } from "vitest";
import { test as base } from "../support/fixtures.js";
import { CREEL_BIN } from "../support/programs.js";
import { ProjectFolder } from "../support/project.js";
import { numbered } from "../support/sandbox.js";
import { renamedAt, stream } from "../support/streams.js";

const READING = [
  "diff_events",
  "get_event",
  "get_type",
  "list_types",
  "read_text",
  "search_events",
  "wait_for_event",
];
const SENDING = [
  "list_samples",
  "list_targets",
  "replay",
  "resume_routes",
  "run_tests",
  "send_edit",
  "send_sample",
];

const test = base.extend({
  /** Starts `creel mcp`, and connects the official client to it. */
  connect: async ({ creel }, use) => {
    const clients = [];
    await use(async (flags = [], more = {}) => {
      const client = new Client({ name: "test", version: "1" });
      clients.push(client);
      const [args, env] = [["mcp", ...flags], { ...creel.env, ...more }];
      const server = { command: CREEL_BIN, args, env, cwd: creel.folder, stderr: "ignore" };
      await client.connect(new StdioClientTransport(server));
      const raw = (name, values = {}) => client.callTool({ name, arguments: values });
      return {
        tools: async () => (await client.listTools()).tools.map((tool) => tool.name).toSorted(),
        async call(name, values) {
          const { isError, content, structuredContent } = await raw(name, values);
          expect(isError, content[0].text).toBe(false);
          expect(Object.keys(structuredContent).toSorted()).toEqual(["notice", "untrusted_data"]);
          return structuredContent.untrusted_data;
        },
        async refusal(name, values) {
          const { isError, content } = await raw(name, values);
          expect(isError, content[0].text).toBe(true);
          return content[0].text;
        },
      };
    });
    await Promise.all(clients.map((client) => client.close()));
  },
});

async function deliver({ creel, endpoint, handler }, messages, ...flags) {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1", ...flags]);
  await endpoint.publish(messages);
  await creel.drain();
}

test("an agent finds a dead letter, reads the error, and replays it after a fix", async ({
  creel,
  endpoint,
  handler,
  connect,
}) => {
  const error = "TypeError: Cannot read properties of undefined (reading 'id')";
  handler.answer = ({ body }) => (JSON.parse(body).customer ? 200 : { status: 500, body: error });
  await deliver({ creel, endpoint, handler }, stream(11, renamedAt(10)));
  const agent = await connect();

  const { events } = await agent.call("search_events", { query: "forward:dead" });
  expect(events).toMatchObject([{ id: "m10", type: "order.paid" }]);
  const [{ key }] = events;
  const event = await agent.call("get_event", { id: key });
  expect(event.attempts).toMatchObject([{ status: 500, reply: { text: error } }]);
  expect(event.shape_comparison.differences[0]).toMatchObject({ path: "customer" });
  expect((await agent.call("get_type", { type: "order.paid" })).shape.text).toContain("buyer?: {");
  const { differences } = await agent.call("diff_events", { id: key });
  expect(differences.rows).toContainEqual({ path: "buyer.id", before: null, after: '"cus_10"' });
  expect((await agent.call("list_types")).types.rows).toMatchObject([{ ok: 10, dead: 1 }]);

  const query = `id:${key}`;
  expect(await agent.call("replay", { query })).toMatchObject({
    accepted: 0,
    failed: 1,
    changed: 0,
  });
  handler.answer = { status: 200, body: "thanks" };
  const attempt = { status: 200, reply: { text: "thanks" }, change: { status_before: 500 } };
  expect(await agent.call("replay", { query })).toMatchObject({
    accepted: 1,
    changed: 1,
    problem: null,
    answers: [{ key, state: "ok", attempt }],
  });
  expect(handler.requests.at(-1)).toMatchObject({ id: "m10", verified: true });
  expect(await creel.find("forward:dead")).toEqual([]);
});

test("it sends edits and samples, waits, and says so when the handler is away", async ({
  creel,
  endpoint,
  handler,
  connect,
}) => {
  await deliver({ creel, endpoint, handler }, numbered(1));
  const agent = await connect();

  const edit = await agent.call("send_edit", { id: "m0", body: '{"n": 1.10}' });
  expect(edit).toMatchObject({ accepted: 1, signed: true });
  expect(handler.requests.at(-1)).toMatchObject({
    body: Buffer.from('{"n": 1.10}'),
    verified: true,
  });
  const { samples } = await agent.call("list_samples", { vendor: "stripe" });
  expect(samples).toContainEqual(expect.objectContaining({ name: "invoice.paid" }));
  const sample = { name: "stripe:invoice.paid", set: ["data.object.total=7"], target: handler.url };
  expect(await agent.call("send_sample", sample)).toMatchObject({ accepted: 1 });
  expect(JSON.parse(handler.requests.at(-1).body).data.object.total).toBe(7);

  const missed = await agent.call("wait_for_event", { query: "id:m*", timeout_seconds: 0 });
  expect(missed).toMatchObject({
    event: null,
    note: expect.stringContaining("Nothing is polling"),
  });
  const waiting = agent.call("wait_for_event", { query: "forward:ok", after: missed.after });
  await endpoint.publish(numbered(1, { from: 1 }));
  await creel.drain();
  expect((await waiting).event.id).toBe("m1");

  await handler.close();
  const away = await agent.call("replay", { query: "id:m1", timeout_seconds: 1 });
  expect(away).toMatchObject({ accepted: 0, not_sent: 1, problem: expect.any(String) });
  expect(await creel.find("forward:queued")).toEqual([]);
});

test("it resumes a route that paused itself, but not one that the user paused", async ({
  creel,
  endpoint,
  handler,
  connect,
}) => {
  handler.answer = 500;
  await deliver({ creel, endpoint, handler }, numbered(6));
  const agent = await connect();
  handler.answer = 200;
  const query = "id:m0";
  expect(await agent.call("replay", { query })).toMatchObject({ accepted: 0, not_sent: 1 });

  expect(await agent.call("resume_routes")).toEqual({ resumed: [handler.url] });
  expect(await agent.call("replay", { query })).toMatchObject({ accepted: 1 });
  await creel.json(["routes", "pause", handler.url]);
  expect(await agent.call("resume_routes")).toEqual({ resumed: [] });
});

test("a signal ends it while it waits for a client", async ({ creel }) => {
  const server = creel.spawn(CREEL_BIN, ["mcp"]);
  server.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
  await server.row({ id: 1 });
  expect(await server.stop("SIGINT")).toMatchObject({ status: 0 });
});

test("results are paged", async ({ creel, endpoint, connect }) => {
  const body = JSON.stringify({ text: "é🧺 ".repeat(9000) });
  await creel.stock(endpoint, [...numbered(24), { id: "long", event_type: "t", body }]);
  const agent = await connect(["--read-only"]);

  const first = await agent.call("search_events");
  const rest = await agent.call("search_events", { before: first.next_before });
  expect([first.events.length, rest.events.length, rest.next_before]).toEqual([20, 5, null]);

  let { text, next_offset: offset } = (await agent.call("get_event", { id: "long" })).body;
  expect(text.length).toBeLessThan(body.length / 4);
  while (offset !== null) {
    const page = await agent.call("read_text", { id: "long", offset });
    [text, offset] = [text + page.text, page.next_offset];
  }
  expect(text).toBe(body);
});

test("--read-only leaves out the tools that send", async ({ connect }) => {
  expect(await (await connect()).tools()).toEqual([...READING, ...SENDING].toSorted());
  const agent = await connect(["--read-only"]);
  expect(await agent.tools()).toEqual(READING);
  await expect(agent.call("replay", { query: "" })).rejects.toThrow(/not found/);
});

test("no result has a secret, a credential or a signature", async ({
  creel,
  endpoint,
  handler,
  connect,
}) => {
  const secret = endpoint.signingSecret.replace("whsec_", "");
  handler.answer = ({ headers }) => ({
    status: 400,
    body: `Refused with ${secret}: ${Object.values(headers).join(" ")}`,
  });
  const bodies = [1, 2].map((n) => ({ event_type: "t", body: `{"token":"in-the-body-${n}"}` }));
  const flags = ["-H", "Authorization: route-password", "-H", "X-Tenant: from-a-variable"];
  await deliver({ creel, endpoint, handler }, bodies, ...flags);
  const agent = await connect();

  const id = "cr_2";
  const event = await agent.call("get_event", { id });
  expect(event.attempts[0].reply.text).toMatch(/^Refused with \[hidden\]: .*application\/json/);
  const said = JSON.stringify([
    event,
    await agent.call("read_text", { id }),
    await agent.call("read_text", { id, attempt: event.attempts[0].id }),
    await agent.call("diff_events", { id }),
    await agent.call("get_type", { type: "t", format: "fields" }),
    await agent.call("replay", { query: `id:${id}` }),
    await agent.call("list_targets"),
  ]);
  const signatures = handler.requests.map((it) => it.headers["webhook-signature"].slice(3));
  const own = ["route-password", "from-a-variable", "in-the-body"];
  for (const hidden of [secret, endpoint.token, ...own, ...signatures]) {
    expect(said).not.toContain(hidden);
  }
  expect(await agent.refusal("send_edit", { id, body: event.body.text })).toContain("made-up");
  for (const query of ["header.webhook-signature=v1*", "body.token=in*"]) {
    expect(await agent.refusal("search_events", { query })).toContain("cannot search by");
  }
});

test("it sends only to saved targets on this computer, and never a held event", async ({
  creel,
  endpoint,
  handler,
  startHandler,
  connect,
}) => {
  const [good, forged] = numbered(2);
  await deliver({ creel, endpoint, handler }, [good, { ...forged, flaw: "wrong_signature" }]);
  const [stranger, proxy, relay] = [
    await startHandler(),
    await startHandler(),
    await creel.addLocal(),
  ];
  const agent = await connect();
  expect(await agent.refusal("replay", { query: "id:m1" })).toContain("held");
  expect(await agent.refusal("send_edit", { id: "m1", body: "{}" })).toContain("held");

  // Each of these two would pass an event on.
  const add = ["routes", "add", "--endpoint", "shop"];
  await creel.json([...add, proxy.url, "-H", "Host: app.example"]);
  await creel.json([...add, relay]);
  expect((await agent.call("list_targets")).rows).toMatchObject([{ target: handler.url }]);
  for (const target of [stranger.url, proxy.url, relay, undefined]) {
    const refusal = await agent.refusal("replay", { query: "id:m0", target });
    expect(refusal).toContain(`Name one of these targets: ${handler.url}.`);
  }
  expect(await agent.call("replay", { query: "", target: handler.url })).toMatchObject({
    accepted: 1,
    left_out: { held: 1 },
  });
  expect([handler.ids, stranger.ids, proxy.ids]).toEqual([["m0", "m0"], [], []]);
});

test("only the user can agree to a project's commands", async ({
  creel,
  endpoint,
  handler,
  connect,
}) => {
  const project = new ProjectFolder(
    creel,
    `[[test]]\nname = "t"\nscenarios = ["a.json"]\ntarget = "${handler.url}"
     secret_env = "SHOP_SECRET"\nheaders.X-Copy = "\${OTHER}"\nreset = "touch agreed"\n`,
  );
  writeFileSync(join(project.path, "a.json"), '{"id":"a"}');
  const env = { SHOP_SECRET: endpoint.signingSecret, OTHER: "any-other-variable" };
  const agent = await connect(["--project", project.path, "--yes"], env);

  expect(await agent.refusal("run_tests")).toMatch(/Only the user.*touch agreed/);
  expect(handler.requests).toEqual([]);
  await creel.runIn(project.path, ["test", "--yes"], env);
  expect(await agent.call("run_tests")).toMatchObject({ passed: true, scenarios: 1 });

  handler.answer = ({ headers }) => ({ status: 500, body: `got ${headers["x-copy"]}` });
  const failed = await agent.call("run_tests");
  expect(failed).toMatchObject({ passed: false });
  expect(failed.report.rows[0]).toMatchObject({ status: 500, reply: "got [hidden]" });

  await creel.stock(endpoint, numbered(1));
  handler.answer = 200;
  expect(await agent.call("replay", { query: "id:m0" })).toMatchObject({ accepted: 1 });

  project.replace("touch agreed", "touch edited");
  expect(await agent.refusal("run_tests")).toContain("touch edited");
  expect(existsSync(join(project.path, "edited"))).toBe(false);
  project.replace('reset = "touch edited"', 'headers.Host = "app.example"');
  await creel.runIn(project.path, ["test", "--yes"], env);
  expect(await agent.refusal("run_tests")).toContain("another computer");
});
