// Svix Play and Hookdeck keep any vendor's requests, and Creel pulls them.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { test } from "../support/fixtures.js";
import { SECRETS, signedRequest, VendorApp, vendorNamed } from "../support/vendors.js";

const HOUR = 3600;
const MAILBOXES = [
  ["svix-play", (sandbox) => [sandbox.svixPlay, []]],
  ["hookdeck", (sandbox) => [sandbox.hookdeck, ["--source", sandbox.hookdeck.source]]],
];

function add(creel, provider, [mailbox, flags], env = {}) {
  const args = ["endpoints", "add", "box", "--provider", provider, "--url", mailbox.url, ...flags];
  return creel.json(args, { CREEL_TOKEN: mailbox.token, ...env });
}

/** A request that the mailbox received `ago` seconds ago, `age` seconds after it was signed. */
function sentEarlier(name, ago, age = 0) {
  const { id, path, headers, body } = signedRequest(vendorNamed(name), { age: ago + age });
  return { id, letter: { path, headers, body, at: new Date(Date.now() - ago * 1000) } };
}

test.for(MAILBOXES)(
  "%s: a Paddle event from an hour ago passes Paddle's verifier, and one that came stale is held",
  async ([provider, open], { creel, sandbox }) => {
    const [mailbox, flags] = open(sandbox);
    const app = await VendorApp.start({ only: ["paddle"] });
    onTestFinished(() => app.close());
    // The endpoint cannot be an hour old in a test, so it takes what came before it.
    await add(creel, provider, [mailbox, [...flags, "--backfill"]], SECRETS);
    const [fresh, stale] = [sentEarlier("paddle", HOUR), sentEarlier("paddle", HOUR - 1, 600)];
    const retry = { ...fresh.letter, at: new Date(+fresh.letter.at + 2000) };
    await mailbox.receive([fresh.letter, stale.letter, retry]);

    await creel.drain(["-f", app.url, "--keep-path"]);
    const { path, body } = fresh.letter;
    expect(app.take()).toEqual([{ path, body, accepted: true }]);
    const events = await creel.json(["events", "list"]);
    expect(events).toMatchObject([
      { id: stale.id, signature: "stale", forward: "held" },
      { id: fresh.id, signature: "valid", scheme: "paddle", type: "customer.created" },
    ]);
    const { stdout } = await creel.run(["events", "show", events[0].key]);
    expect(stdout).toContain("before the mailbox received it");
  },
);

test.for(MAILBOXES)(
  "%s: an unverified request gets no signature, no header of the route and no local host",
  async ([provider, open], { creel, sandbox, handler }) => {
    await add(creel, provider, open(sandbox));
    const [{ url }] = await creel.json(["endpoints", "url", "box"]);
    const sent = { method: "POST", body: '{"type":"forged"}' };
    expect((await fetch(`${url.replace(/\/$/, "")}/admin?as=root`, sent)).ok).toBe(true);

    const flags = ["-f", handler.url, "--keep-path", "-H", "Authorization: Bearer ours"];
    await creel.drain(flags, { CREEL_FORWARD_SECRET: handler.secret });
    const [{ path, headers, body, verified }] = handler.requests;
    expect([path, `${body}`, verified]).toEqual(["/hook/admin?as=root", sent.body, false]);
    expect(headers).not.toHaveProperty("authorization");
    expect(headers.host).toBe(new URL(url).host);
    expect(await creel.json(["events", "list"])).toMatchObject([{ unverified: true }]);
  },
);

test("a public URL is made only after the warning, and shows only on request", async ({
  creel,
  sandbox: { svixPlay },
  handler,
}) => {
  const args = ["endpoints", "add", "box", "--provider", "svix-play", "--url", svixPlay.url];
  const square = vendorNamed("square");
  const env = { CREEL_SECRET_SQUARE: square.secret, CREEL_LOG: "trace" };
  const refused = await creel.run(args, env);
  expect(refused.stderr).toMatch(/third party's test service.*Whoever has the URL.*production/s);
  expect([refused.status, await svixPlay.requests()]).toEqual([2, []]);
  const added = await creel.run([...args, "--yes"], env);
  expect(added.stderr).toMatch(/never gets your handler's answer.*handshake/s);
  const url = svixPlay.publicUrl;
  expect((await creel.run(["endpoints", "url", "box"])).stdout).toBe(`${url}\n`);

  // Square signs the URL, and a proxy may repeat that in a header.
  const body = '{"event_id":"e1","type":"payment.created"}';
  const signature = square.sign({ key: square.key, url, body });
  await fetch(url, { method: "POST", headers: { ...signature, "x-original-url": url }, body });
  await svixPlay.receive({ headers: {}, body_base64: "not base64" });
  await svixPlay.inject({ status: { status: 503 } });
  const ownSecret = { ...env, CREEL_FORWARD_SECRET: "the handler's own" };
  const listened = await creel.drain(["-f", handler.url], ownSecret);
  expect(handler.requests[0].headers).toMatchObject(
    square.sign({ key: "the handler's own", url, body }),
  );

  const [unreadable, event] = await creel.json(["events", "list"]);
  expect([unreadable.hold, event.signature]).toEqual(["unreadable", "valid"]);
  const outputs = [refused, added, listened];
  for (const command of [
    ["endpoints", "list"],
    ["endpoints", "list", "--json"],
    ["endpoints", "test", "box"],
    ["events", "show", event.key, "--json", "--reveal"],
    ["export"],
    ["doctor"],
    ["init"],
  ]) {
    outputs.push(await creel.runIn(creel.dataDir, command, env));
    expect(outputs.at(-1).status, outputs.at(-1).stderr).not.toBe(2);
  }
  const files = readdirSync(creel.dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  expect(files.join()).toContain('provider = "svix-play"');
  const texts = [...outputs.flatMap(({ stdout, stderr }) => [stdout, stderr]), ...files];
  expect(texts.filter((text) => text.includes(svixPlay.token))).toEqual([]);

  const again = await creel.run(args.with(2, "twin").slice(0, -2), { CREEL_TOKEN: url });
  expect(again.stderr).toContain('That mailbox is already saved as the endpoint "box"');
  expect((await creel.run(["endpoints", "edit", "box", "--reply", "handler"])).status).toBe(2);
});

test("Hookdeck's sources are listed and picked from, and only read", async ({
  creel,
  sandbox: { hookdeck },
}) => {
  const args = ["endpoints", "add", "box", "--provider", "hookdeck", "--url", hookdeck.url];
  const env = { CREEL_TOKEN: hookdeck.token };
  expect(await creel.run(args, env)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/src_storefront.*Pass --source/s),
  });
  const terminal = creel.startOnTerminal(args, env);
  await terminal.type("Which source? [1-2]", "1");
  expect((await terminal.exited).status, terminal.stdout).toBe(0);
  expect(await creel.json(["endpoints", "list"])).toMatchObject([
    { mailbox: { source: hookdeck.source }, local: null },
  ]);

  await fetch(hookdeck.publicUrl, { method: "POST", body: "hello" });
  await creel.drain([]);
  expect(await creel.find("hello")).toHaveLength(1);
  expect(new Set((await hookdeck.requests()).map(({ method }) => method))).toEqual(
    new Set(["GET"]),
  );
});
