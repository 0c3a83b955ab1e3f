import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";
import { waitFor } from "../support/wait.js";

const WRONG_SECRET = `whsec_${Buffer.alloc(32, 1).toString("base64")}`;

test("add warns that polling acknowledges, and polls nothing", async ({ creel, endpoint }) => {
  const args = ["endpoints", "add", "shop", "--provider", "hookbase", "--url", endpoint.url];
  const run = await creel.run(args, { CREEL_TOKEN: endpoint.token });
  expect(run.status).toBe(0);
  expect(run.stderr).toMatch(/acknowledges/);
  expect(run.stderr).toMatch(/no signing secret/);
  expect(await endpoint.polls()).toEqual([]);
});

test("add takes its secrets from hidden prompts", async ({ creel, endpoint }) => {
  const terminal = creel.startOnTerminal([
    "endpoints",
    "add",
    "shop",
    "--provider",
    "hookbase",
    "--url",
    endpoint.url,
  ]);
  await terminal.typeHidden("Poll token", endpoint.token);
  await terminal.typeHidden("Signing secret", endpoint.signingSecret);
  expect((await terminal.exited).status).toBe(0);
  expect(terminal.stdout).not.toMatch(/whpoll_|whsec_/);

  await endpoint.publish(numbered(1));
  expect((await creel.drain([])).lines("event")).toMatchObject([{ signature: "valid" }]);
});

test("test judges the token and the secret, and acknowledges nothing", async ({
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  const check = () => creel.run(["endpoints", "test", "shop", "--json"]);
  expect(await check()).toMatchObject({ status: 0, rows: [{ name: "shop", signature: null }] });

  await endpoint.publish(numbered(2));
  expect(await check()).toMatchObject({ status: 0, rows: [{ signature: "valid" }] });
  await creel.json(["endpoints", "edit", "shop"], { CREEL_SIGNING_SECRET: WRONG_SECRET });
  expect(await check()).toMatchObject({ status: 1, rows: [{ signature: "invalid" }] });
  await endpoint.rotateToken();
  expect(await check()).toMatchObject({ status: 1, rows: [] });
  expect(await endpoint.inspect()).toMatchObject({ unacknowledged: 2 });
});

test("a new token sets a running listen going again", async ({ creel, endpoint }) => {
  await creel.addEndpoint("shop", endpoint);
  const listen = await creel.listen([]);
  await endpoint.rotateToken();
  await endpoint.publish(numbered(1));
  await listen.row({ kind: "problem", code: "token_refused" });

  await creel.json(["endpoints", "edit", "shop"], { CREEL_TOKEN: endpoint.token });
  await listen.row({ kind: "event", id: "m0" });
});

test("a corrected secret releases what it verifies", async ({ creel, endpoint, handler }) => {
  await creel.addEndpoint("shop", { ...endpoint, signingSecret: WRONG_SECRET });
  await creel.json(["routes", "add", handler.url]);
  const [forged, good] = numbered(2);
  await endpoint.publish([{ ...forged, flaw: "wrong_signature" }, good]);
  await creel.drain([]);
  expect(handler.ids).toEqual([]);

  const env = { CREEL_SIGNING_SECRET: endpoint.signingSecret };
  expect(await creel.json(["endpoints", "edit", "shop", "--name", "store"], env)).toMatchObject([
    { name: "store", released: 1, held: 1 },
  ]);
  await creel.drain([]);
  expect(handler.requests).toMatchObject([{ id: "m1", verified: true }]);
});

test("edit with nothing to change is wrong usage", async ({ creel, endpoint }) => {
  await creel.addEndpoint("shop", endpoint);
  expect((await creel.run(["endpoints", "edit", "shop"])).status).toBe(2);
});

test("a paused endpoint is not polled until it is resumed", async ({
  creel,
  sandbox,
  endpoint,
}) => {
  const other = await sandbox.addEndpoint();
  await creel.addEndpoint("shop", endpoint);
  await creel.addEndpoint("other", other);
  expect(await creel.json(["endpoints", "pause", "shop"])).toMatchObject([{ state: "paused" }]);
  await endpoint.publish(numbered(1));

  const listen = await creel.listen([]);
  await waitFor("polls of the other endpoint", async () => (await other.polls()).length >= 2);
  expect(await endpoint.polls()).toEqual([]);
  expect(listen.stderr).toMatch(/shop is paused/);

  await creel.json(["endpoints", "resume", "shop"]);
  await listen.row({ kind: "event", id: "m0" });
});

test("remove asks first, and says what it will delete", async ({ creel, endpoint }) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(numbered(2));
  await creel.drain([]);
  const answer = async (line) => {
    const terminal = creel.startOnTerminal(["endpoints", "remove", "shop"]);
    await terminal.type("2 stored events", line);
    return (await terminal.exited).status;
  };

  expect(await creel.run(["endpoints", "remove", "shop"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--yes"),
  });
  expect(await answer("")).toBe(1);
  expect(await creel.json(["events", "list"])).toHaveLength(2);

  expect(await answer("y")).toBe(0);
  expect(await creel.json(["endpoints", "list"])).toEqual([]);
  expect(await creel.json(["events", "list"])).toEqual([]);
});
