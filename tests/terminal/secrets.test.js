import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { CREEL_BIN } from "../support/programs.js";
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

test("no secret is in the data folder, the log, an export, a report or any other output", async ({
  creel,
  sandbox,
  account,
  endpoint,
  log,
  handler,
}) => {
  const { svix, stripe, github } = sandbox;
  const borrowed = await sandbox.addEndpoint();
  const [forwardSecret, localSecret] = [madeUpSecret(), madeUpSecret()];
  const password = randomBytes(16).toString("hex");
  const secrets = [
    account.key,
    log.key,
    svix.autoConfigToken,
    forwardSecret,
    localSecret,
    password,
  ];
  secrets.push(log.signingSecret);
  for (const each of [endpoint, borrowed, svix, stripe, github]) {
    secrets.push(each.token, each.signingSecret);
  }
  // The most detailed log has the most to give away.
  creel.env.CREEL_LOG = "debug";
  const run = (command, env) => creel.run([...command.split(" "), "--yes"], env);

  // Each is given once where it is refused, and once where it is saved.
  await run(`account connect --url ${account.url}`, { HOOKBASE_API_KEY: endpoint.token });
  await creel.connect(account);
  const sources = [
    ["hookbase", endpoint.url, endpoint],
    ["delivery-log", log.url, { ...log, token: log.key }],
    ["svix", svix.leaseUrl, { ...svix, token: svix.autoConfigToken }],
    ["stripe", stripe.url, stripe],
    ["github", github.hookUrl, github],
  ];
  for (const [provider, url, { token, signingSecret }] of sources) {
    const add = ["endpoints", "add", provider, "--provider", provider, "--url", url];
    await creel.run(add, {
      CREEL_TOKEN: `${signingSecret} `.repeat(2),
      CREEL_SIGNING_SECRET: token,
    });
    await creel.json(add, { CREEL_TOKEN: token, CREEL_SIGNING_SECRET: signingSecret });
  }
  const inbox = await creel.addLocal({ CREEL_SIGNING_SECRET: localSecret });
  const route = ["routes", "add", handler.url, "--all-endpoints", "--max-attempts", "1", "-H"];
  await creel.run([...route, `Authorization ${password}`]);
  await creel.json([...route, `Authorization: ${password}`], {
    CREEL_FORWARD_SECRET: forwardSecret,
  });
  const [{ url }] = await creel.json(["endpoints", "copy", endpoint.id, "laptop", "--yes"]);
  const given = () => sandbox.endpointAt(url).inspect();
  const copies = [await given()];

  handler.answer = ({ id }) => (id === "m0" ? 500 : 200);
  // Any brisker, and a slow machine would see the rate budgets run out.
  const listen = creel.start(["listen", "--json", "--interval", "1s"]);
  await listen.row({ kind: "ready" });
  const event = { event_type: "ping", payload: "{}" };
  await endpoint.publish(numbered(1));
  await Promise.all([log.append(event), ...[svix, stripe, github].map((to) => to.publish(event))]);
  await fetch(inbox, { method: "POST", body: "unsigned, and so held" });
  await handler.received(5);
  await borrowed.publish(numbered(1, { from: 1 }));
  await borrowed.fail("reset");
  await creel.drain([], borrowed.env);
  for (const command of [
    "account list",
    "account endpoints",
    "dead-letters list",
    "trigger order.paid --endpoint laptop",
    "endpoints rotate-token laptop",
    "endpoints rotate-secret laptop",
    "endpoints list",
    "endpoints test hookbase",
    "routes list",
    "events show m0",
    "export",
    "deliveries reconcile",
    "doctor",
  ]) {
    expect((await run(command)).status, command).toBe(0);
    await run(`${command} --json`);
    copies.push(await given());
  }
  for (const format of ["csv", "jsonl"]) {
    expect((await run(`deliveries reconcile --format ${format}`)).stdout).toContain("ping");
  }
  await run(`check ${handler.url} --endpoint hookbase`);

  // A provider's error may well quote the credential that it refuses.
  const quoting = (secret, status = 401) => {
    const body = JSON.stringify({ error: `Invalid key ${secret}` });
    return { reply: { status, headers: [], body } };
  };
  for (const status of [403, 400, 401]) {
    await account.fail("GET", "dlq/messages", quoting(account.key, status));
    await run("dead-letters list");
  }
  await endpoint.fail(quoting(endpoint.token), 100);
  await log.fail(quoting(log.key), 100);
  for (const feed of [svix, stripe, github]) await feed.inject(quoting(feed.token), 100);
  const refusals = () => creel.log().match(/Invalid key/g)?.length >= sources.length;
  await listen.until("each provider's refusal", refusals);
  expect((await run("doctor")).stdout).toContain("Invalid key");
  // Killed, so that the write-ahead log is left to be searched too.
  await listen.stop("SIGKILL");

  secrets.push(...copies.flatMap((copy) => [copy.token, copy.signing_secret]));
  expect(handler.requests[0].headers.authorization).toBe(password);
  expect(secrets.filter(isIn(allWrittenBy(creel)))).toEqual([]);
});

test("that search finds a secret that an event holds, however it is spelt", async ({ creel }) => {
  const keyOf = (secret) => Buffer.from(secret.slice("whsec_".length), "base64");
  const planted = [
    (secret) => secret,
    (secret) => Buffer.from(secret).toString("hex").toUpperCase(),
    (secret) => btoa(secret),
    (secret) => btoa(`a${secret}`),
    (secret) => btoa(`ab${secret}`),
    (secret) => keyOf(secret),
    (secret) => keyOf(secret).toString("hex"),
    (secret) => JSON.stringify([...keyOf(secret)]),
  ].map((spell) => {
    const secret = madeUpSecret();
    return {
      secret,
      line: JSON.stringify({ body_base64: Buffer.from(spell(secret)).toString("base64") }),
    };
  });
  await creel.pipe(planted.map(({ line }) => line).join("\n"), ["import", "-"]);

  const secrets = planted.map(({ secret }) => secret);
  expect([...secrets, madeUpSecret()].filter(isIn(allWrittenBy(creel)))).toEqual(secrets);
});

test("the data folder is its user's alone, even in one that others can read", async ({
  creel,
  endpoint,
}) => {
  const isOpen = (name) => (statSync(join(creel.dataDir, name)).mode & 0o077) !== 0;
  const withNoMask = (command) =>
    creel.spawn("sh", ["-c", `umask 0; exec "$0" ${command}`, CREEL_BIN]);
  await withNoMask("routes list").exited;
  expect(isOpen(".")).toBe(false);

  rmSync(creel.dataDir, { recursive: true });
  mkdirSync(creel.dataDir);
  chmodSync(creel.dataDir, 0o755);
  await creel.addEndpoint("shop", endpoint);
  const listen = withNoMask("listen --json");
  await listen.row({ kind: "ready" });
  const names = readdirSync(creel.dataDir);
  expect(names).toEqual(expect.arrayContaining(["creel.db-wal", "locks", "logs", "master.key"]));
  expect(names.filter(isOpen)).toEqual([]);

  // As a restore from a backup may leave them.
  for (const name of names) chmodSync(join(creel.dataDir, name), 0o777);
  await creel.json(["routes", "list"]);
  expect(names.filter(isOpen)).toEqual([]);
});

function madeUpSecret() {
  return `whsec_${randomBytes(32).toString("base64")}`;
}

/** Its data folder, and the output of each of its runs. */
function allWrittenBy(creel) {
  return Buffer.concat([
    ...filesIn(creel.dataDir).map((path) => readFileSync(path)),
    ...creel.processes.flatMap(({ bytes, stderr }) => [bytes, Buffer.from(stderr)]),
  ]);
}

function filesIn(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile());
}

/** Looks for a secret without its prefix, and for the key that it encodes, each in every spelling. */
function isIn(written) {
  return (secret) => {
    const bare = secret.replace(/^(wh[a-z]+|[sr]k_[a-z]+|gh[a-z]|auto_v1)_/, "");
    const forms = [Buffer.from(bare), Buffer.from(bare, "base64"), Buffer.from(bare, "hex")];
    const keys = forms.filter((bytes) => bytes.length >= 12);
    expect(keys, "a secret too short to look for").not.toEqual([]);
    return keys.flatMap(spellings).some((spelling) => written.includes(spelling));
  };
}

function spellings(bytes) {
  const hex = bytes.toString("hex");
  // Base64 takes three bytes at a time, and these may start at any of the three.
  const inBase64 = [0, 1, 2].map((skip) => bytes.subarray(skip).toString("base64").slice(0, -4));
  return [bytes, hex, hex.toUpperCase(), bytes.join(","), bytes.join(", "), ...inBase64];
}
