import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { numbered } from "../support/sandbox.js";

describe("a pasted signing secret", () => {
  test.for([
    ["with a newline", (secret) => `${secret}\n`],
    ["in quotes", (secret) => `"${secret}"`],
  ])("works %s", async ([, paste], { creel, endpoint }) => {
    await endpoint.publish(numbered(1));
    const env = { ...endpoint.env, HOOKBASE_SIGNING_SECRET: paste(endpoint.signingSecret) };
    expect((await creel.drain([], env)).lines("event")).toMatchObject([{ signature: "valid" }]);
  });

  test.for([
    ['"v1," in front', ({ signingSecret }) => `v1,${signingSecret}`],
    ["a poll token", ({ token }) => token],
  ])("is named for what it is: %s", async ([name, paste], { creel, endpoint }) => {
    const run = await creel.drain([], {
      ...endpoint.env,
      HOOKBASE_SIGNING_SECRET: paste(endpoint),
    });
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining(name) });
    expect(run.stderr).not.toContain(paste(endpoint));
    expect(await endpoint.polls()).toEqual([]);
  });
});

test("no secret is in the data folder or in any output", async ({
  creel,
  sandbox,
  endpoint,
  handler,
}) => {
  const borrowed = await sandbox.addEndpoint();
  const forwardSecret = `whsec_${Buffer.from("the handler's own secret, 32 long").toString("base64")}`;
  const password = "Bearer_of_a_handler_password";
  const secrets = [endpoint, borrowed].flatMap((each) => [each.token, each.signingSecret]);
  secrets.push(forwardSecret, password);

  await creel.addEndpoint("shop", endpoint);
  const route = [handler.url, "--all-endpoints", "--max-attempts", "1", "-H"];
  await creel.run(["routes", "add", ...route, `Authorization ${password}`]);
  await creel.json(["routes", "add", ...route, `Authorization: ${password}`], {
    CREEL_FORWARD_SECRET: forwardSecret,
  });
  handler.answer = 500;
  await endpoint.publish({ id: "m0", event_type: "ping", body: "a body in the clear" });
  await borrowed.publish(numbered(1, { from: 1 }));
  await borrowed.fail("reset");
  await creel.drain([]);
  await creel.drain([], borrowed.env);
  await endpoint.rotateToken();
  // Killed, so that the write-ahead log is left to be searched too.
  const listen = await creel.listen([]);
  await listen.row({ kind: "problem" });
  for (const command of [
    "endpoints list",
    "endpoints test shop",
    "routes list",
    "events show m0",
  ]) {
    await creel.run(command.split(" "), borrowed.env);
    await creel.run([...command.split(" "), "--json"]);
  }
  await listen.stop("SIGKILL");

  const everything = allWrittenBy(creel);
  expect(handler.requests.map(({ headers }) => headers.authorization)).toEqual([
    password,
    password,
  ]);
  expect(everything.includes("a body in the clear")).toBe(true);
  expect(
    secrets.filter((secret) => spellings(secret).some((bytes) => everything.includes(bytes))),
  ).toEqual([]);
  expect(statSync(join(creel.dataDir, "master.key")).mode & 0o777).toBe(0o600);
});

test("nor is the API key, or what the API gives out", async ({
  creel,
  sandbox,
  account,
  endpoint,
}) => {
  await creel.connect(account);
  const [{ url }] = await creel.json(["endpoints", "copy", endpoint.id, "laptop", "--yes"]);
  const copy = sandbox.endpointAt(url);
  const first = await copy.inspect();
  const listen = await creel.listen([]);
  for (const command of [
    "account list",
    "account endpoints",
    "dead-letters list",
    "trigger order.paid",
    "endpoints rotate-token laptop",
    "endpoints rotate-secret laptop",
  ]) {
    const args = [...command.split(" "), "--yes"];
    expect((await creel.run(args)).status).toBe(0);
    await creel.json(args);
  }
  // A provider's error may well quote the key that it refuses.
  const body = JSON.stringify({ error: `Invalid API key ${account.key}` });
  for (const status of [401, 403, 400]) {
    await account.fail("GET", "dlq/messages", { reply: { status, headers: [], body } });
    await creel.run(["dead-letters", "list"]);
  }
  await listen.stop("SIGKILL");

  const everything = allWrittenBy(creel);
  const given = [first, await copy.inspect()].flatMap((each) => [each.token, each.signing_secret]);
  const secrets = [account.key, ...given];
  expect(secrets.flatMap(spellings).filter((bytes) => everything.includes(bytes))).toEqual([]);
  expect(everything.includes(account.url)).toBe(true);
});

/** Its data folder, and the output of each of its runs. */
function allWrittenBy(creel) {
  return Buffer.concat([
    ...filesIn(creel.dataDir).map((path) => readFileSync(path)),
    ...creel.processes.map(({ stdout, stderr }) => Buffer.from(stdout + stderr)),
  ]);
}

function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile());
}

/** Without its prefix, and as the key that it encodes. */
function spellings(secret) {
  const bare = secret.replace(/^wh[a-z]+_/, "");
  return [bare, Buffer.from(bare, "base64")];
}
