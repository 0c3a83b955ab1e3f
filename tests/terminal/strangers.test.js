import { writeFileSync } from "node:fs";
import { describe, expect, onTestFinished } from "vitest";
import { Creel } from "../support/creel.js";
import {
  hmac,
  JSON_TYPE,
  keys,
  seconds,
  shopify,
  show,
  slack,
  test,
  withHeaders,
} from "../support/tunnel.js";
import { waitFor } from "../support/wait.js";

const SECRET = "the shop's secret";
const SLACK_SECRET = "8f742231b10e8888abcd99yyyzzz85a5";
const SHOPIFY = { CREEL_SECRET_SHOPIFY: SECRET };
const SLACK = { CREEL_SECRET_SLACK: SLACK_SECRET };
const FROM_THE_APP = { status: 200, text: "from the app" };
const PUBLIC = {
  host: "hooks.example.test",
  "x-forwarded-host": "hooks.example.test",
  "x-forwarded-proto": "https",
  "x-forwarded-for": "192.0.2.7",
};

const order = (id) => shopify(SECRET, id);
const mention = (id) => slack(SLACK_SECRET, `{"type":"event_callback","event_id":"${id}"}`);

describe("an endpoint", () => {
  test("with no secret passes requests as they came", async ({ creel, tunnel, app }) => {
    const listen = await tunnel.listen(["-f", app.origin]);
    const stale = slack(SLACK_SECRET, "{}", { at: "1700000000" });
    const requests = [order("w1"), stale, { body: "hello" }].map((it) => withHeaders(it, PUBLIC));
    for (const request of requests) {
      expect(await tunnel.post("/", request)).toMatchObject(FROM_THE_APP);
      expect(app.last).toMatchObject({ text: request.body, headers: request.headers });
      expect(app.last.headers).not.toHaveProperty("webhook-signature");
    }
    expect(await keys(creel, "signature:unchecked")).toHaveLength(3);
    expect((await listen.stop()).stderr).toContain("not verified");
  });

  test("with any secret holds a vendor until it has that one's", async ({ creel, tunnel, app }) => {
    await tunnel.save(["--reply", "handler"], SHOPIFY);
    await creel.listen(["-f", app.origin, "--keep-path"]);
    expect((await tunnel.post("/slack", mention("Ev1"))).status).toBe(401);
    expect((await tunnel.post("/forged", slack("a guess", "{}"))).status).toBe(401);
    // One vendor's secret must not vouch for another's requests.
    expect((await tunnel.post("/crossed", slack(SECRET, "{}"))).status).toBe(401);
    expect(await tunnel.post("/shop", order("w1"))).toMatchObject(FROM_THE_APP);

    for (let n = 0; n < 2; n++) await creel.json(["endpoints", "edit", "tunnel"], SLACK);
    await app.received(2);
    expect(await show(creel, "Ev1")).toMatchObject({ signature: "valid", hold: null });
    expect(await tunnel.post("/slack", mention("Ev2"))).toMatchObject(FROM_THE_APP);
    expect(await keys(creel, "forward:held")).toEqual(["cr_2", "cr_3"]);
    expect(app.urls).toEqual(["/shop", "/slack", "/slack"]);

    await creel.json(["endpoints", "edit", "tunnel", "--remove-secret", "slack"]);
    expect((await tunnel.post("/slack", mention("Ev3"))).status).toBe(401);
    expect(await tunnel.post("/shop", order("w2"))).toMatchObject(FROM_THE_APP);
  });

  test("tells how to get a held vendor through", async ({ creel, tunnel }) => {
    await tunnel.listen([], SHOPIFY);
    await tunnel.post("/slack", mention("Ev1"));
    const { stdout, stderr } = await creel.run(["events", "show", "Ev1"]);
    for (const help of ["Basic Information", "CREEL_SECRET_SLACK", "--allow-unverified"]) {
      expect(stdout + stderr).toContain(help);
    }
  });

  test("of one run sends what it held once a run has the secret", async ({
    creel,
    tunnel,
    app,
  }) => {
    const first = await tunnel.listen(["-f", app.origin], SHOPIFY);
    expect((await tunnel.post("/slack", mention("Ev1"))).status).toBe(401);
    await first.stop();
    await tunnel.listen(["-f", app.origin], { ...SHOPIFY, ...SLACK });
    await app.received(1);
    expect(await show(creel, "Ev1")).toMatchObject({ signature: "valid", hold: null });
  });

  test("lets a scheme or a path through, and nothing else", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin, "--allow-unverified", "slack,/open/*"], SHOPIFY);
    expect(await tunnel.post("/slack", mention("Ev1"))).toMatchObject(FROM_THE_APP);
    expect(await tunnel.post("/open/a?b=1")).toMatchObject(FROM_THE_APP);
    for (const path of ["/", "/opened", "/open/../shop", "/open/%2e%2e/shop", "/shop?/open/a"]) {
      expect((await tunnel.post(path)).status, path).toBe(401);
    }
    expect((await tunnel.post("/shop", shopify("a guess", "w1"))).status).toBe(401);
    expect(app.urls).toEqual(["/slack", "/open/a?b=1"]);
    expect(await show(creel, "Ev1")).toMatchObject({ unverified: true, forward: "ok" });
  });

  test("replays what a run let through", async ({ creel, tunnel, app }) => {
    const listen = await tunnel.listen(["-f", app.origin, "--allow-unverified", "slack"], SHOPIFY);
    await tunnel.post("/slack", mention("Ev1"));
    await listen.stop();
    await creel.json(["replay", "id:Ev1", "-f", app.origin], SHOPIFY);
    expect(await show(creel, "Ev1")).toMatchObject({ forward: "ok", unverified: true });
    expect(app.requests).toHaveLength(2);
  });

  test("sends what it held once it is let through", async ({ creel, tunnel, app }) => {
    await tunnel.save(["--reply", "handler"], SHOPIFY);
    await creel.listen(["-f", app.origin, "-H", "X-Route: 1"]);
    const allow = (what) => creel.run(["endpoints", "edit", "tunnel", "--allow-unverified", what]);
    expect((await tunnel.post("/slack", mention("Ev1"))).status).toBe(401);
    expect(await allow("slak")).toMatchObject({ status: 2, stderr: expect.stringMatching(/slak/) });
    expect((await allow("slack")).status).toBe(0);
    const [request] = await app.received(1);
    expect(request.headers).not.toHaveProperty("x-route");

    expect((await allow("")).status).toBe(0);
    expect((await tunnel.post("/slack", mention("Ev2"))).status).toBe(401);
  });
});

describe("a stranger's request", () => {
  const HANDLER_SECRET = "the handler's secret";
  const FOR_THE_HANDLER = { CREEL_FORWARD_SECRET: HANDLER_SECRET };
  const forged = withHeaders(shopify("a guess", "w1"), PUBLIC);
  const routeTo = (app) => ["-f", app.origin, "-H", "X-Route: 1"];

  function expectAsItCame({ headers }, what) {
    const { "x-shopify-webhook-id": _, ...same } = forged.headers;
    expect.soft(headers, what).toMatchObject(same);
    expect.soft(Object.keys(headers).join(), what).not.toMatch(/x-route|signature/);
  }

  function expectVouchedFor({ headers, text }, app) {
    expect(headers).toMatchObject({
      host: `127.0.0.1:${app.port}`,
      "x-route": "1",
      "x-shopify-hmac-sha256": hmac(HANDLER_SECRET, text, "base64"),
    });
  }

  test.for([
    ["where there is no secret", [], {}],
    ["where it is let through", ["--allow-unverified", "/open"], SHOPIFY],
  ])("gains nothing until it is released, %s", async ([, flags, env], { creel, tunnel, app }) => {
    const secrets = { ...env, ...FOR_THE_HANDLER };
    const listen = await tunnel.listen([...routeTo(app), ...flags], secrets);
    await tunnel.post("/open", forged);
    expectAsItCame(app.last, "live");
    await creel.json(["events", "replay", "cr_1"]);
    expectAsItCame((await app.received(2)).at(-1), "from the queue");
    await listen.stop();

    const edit = ["events", "send", "-f", app.origin, "--from"];
    for (const command of [
      ["replay", "id:cr_1", ...routeTo(app)],
      ["replay", "id:cr_1", "--new-ids", ...routeTo(app)],
      [...edit, "cr_1", "--path", "/edited"],
      [...edit, "cr_2", "--method", "PUT"],
    ]) {
      const { status, stderr } = await creel.run(command, secrets);
      expect(status, stderr).toBe(0);
      expect.soft(stderr, command.join(" ")).toMatch(/not verified|unverified/);
      expectAsItCame(app.last, command.join(" "));
    }
    const [{ command }] = await creel.json(["events", "curl", "cr_1", "-f", app.origin], secrets);
    await creel.spawn("sh", ["-c", command]).exited;
    expectAsItCame(app.last, "as curl");
    expect(app.requests).toHaveLength(7);

    await tunnel.listen([...routeTo(app), ...flags], secrets);
    await creel.json(["events", "release", "cr_1", "--yes"]);
    expectVouchedFor((await app.received(8)).at(-1), app);
    await creel.json(["replay", "id:cr_1", ...routeTo(app)], secrets);
    expectVouchedFor(app.last, app);
    expect(app.requests).toHaveLength(9);
  });

  test("gains nothing by an export and an import", async ({ creel, tunnel, app }) => {
    await tunnel.listen([]);
    await tunnel.post("/", forged);
    const other = new Creel();
    onTestFinished(() => other.close());
    await other.pipe((await creel.run(["export"])).stdout, ["import", "-"]);
    const [replay, secrets] = [
      ["replay", "id:w1", ...routeTo(app)],
      { ...SHOPIFY, ...FOR_THE_HANDLER },
    ];
    await other.json(replay, secrets);
    expectAsItCame(app.last);

    expect((await other.run([...replay, "--release-held"], secrets)).status).not.toBe(0);
    expect(app.requests).toHaveLength(1);
    await other.json([...replay, "--release-held", "--yes"], secrets);
    expectVouchedFor(app.last, app);
  });

  test.for([
    ["--reply", "handler"],
    ["--bind", "127.0.0.2"],
  ])("gains nothing from a saved endpoint with %s", async (flags, { creel, tunnel, app }) => {
    await tunnel.save(flags);
    await creel.listen(routeTo(app), FOR_THE_HANDLER);
    await tunnel.post("/", forged);
    expectAsItCame((await app.received(1))[0]);

    // What matters is how the endpoint was set when the request came.
    await creel.json(["endpoints", "edit", "tunnel", "--reply", "receipt", "--bind", "none"]);
    await creel.json(["replay", "id:w1", ...routeTo(app)], FOR_THE_HANDLER);
    expectAsItCame(app.last);
  });

  test("is held until it is released, unlike the vendor's", async ({ creel, tunnel, app }) => {
    await tunnel.listen(routeTo(app), { ...SHOPIFY, ...FOR_THE_HANDLER });
    expect((await tunnel.post("/", forged)).status).toBe(401);
    await creel.run(["replay", "id:cr_1", ...routeTo(app)], FOR_THE_HANDLER);
    expect(app.requests).toEqual([]);
    await creel.json(["events", "release", "cr_1", "--yes"]);
    expectVouchedFor((await app.received(1))[0], app);

    await tunnel.post("/", withHeaders(order("w2"), PUBLIC));
    expectVouchedFor((await app.received(2))[1], app);
  });

  test("cannot stand in for the vendor's event of the same id", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin, "--allow-unverified", "/open"], SHOPIFY);
    await tunnel.post("/open", shopify("a guess", "w1"));
    expect.soft(await tunnel.post("/shop", order("w1")), "before it").toMatchObject(FROM_THE_APP);

    app.answer = { status: 500 };
    await tunnel.post("/shop", order("w2"));
    app.answer = {};
    await tunnel.post("/open", shopify("a guess", "w2"));
    const dead = await creel.json(["events", "list", "forward:dead"]);
    expect.soft(dead, "after it").toMatchObject([{ id: "w2", path: "/shop" }]);
    expect((await tunnel.post("/shop", order("w2"))).text).toBe("");
  });

  test("gains nothing by repeating a released event's id", async ({ creel, tunnel, app }) => {
    await tunnel.listen([...routeTo(app), "--max-attempts", "1"], FOR_THE_HANDLER);
    app.answer = { status: 500 };
    await tunnel.post("/", forged);
    await creel.json(["events", "release", "cr_1", "--yes"]);
    await app.received(2);
    await waitFor("a dead letter", async () => (await keys(creel, "forward:dead")).length);

    // While the route is paused the repeat is queued, and must not be taken for the released one.
    await creel.json(["routes", "pause", app.origin]);
    await tunnel.post("/other", { ...forged, body: '{"order":"other"}' });
    await creel.json(["routes", "resume", app.origin]);
    const repeat = (await app.received(3))[2];
    expect(repeat).toMatchObject({ url: "/other", text: '{"order":"other"}' });
    expectAsItCame(repeat);
  });
});

describe("a vendor's usual variable in --env-file", () => {
  function envFile(creel) {
    const path = `${creel.folder}/.env`;
    writeFileSync(path, `PORT=3000\nSLACK_SIGNING_SECRET=${SLACK_SECRET}\n`);
    return ["--env-file", path];
  }

  async function signatureOfSlack(creel, tunnel) {
    await tunnel.post("/", mention("Ev1"));
    return (await show(creel, "Ev1")).signature;
  }

  test.for([
    ["y", "valid"],
    ["n", "unchecked"],
  ])("is asked about: %s", async ([answer, signature], { creel, tunnel }) => {
    const listen = ["listen", "--port", `${tunnel.port}`, ...envFile(creel)];
    const terminal = creel.startOnTerminal(listen);
    await terminal.type("Use SLACK_SIGNING_SECRET", answer);
    await terminal.until("its port", () => terminal.stdout.includes("takes requests"));
    expect(await signatureOfSlack(creel, tunnel)).toBe(signature);
    expect(terminal.stdout).not.toContain(SLACK_SECRET);
    terminal.child.stdin.write("\x03");
    await terminal.exited;
  });

  test.for([
    ["is used with --yes", ["--yes"], "valid"],
    ["is not used where nobody can be asked", [], "unchecked"],
  ])("%s", async ([, flags, signature], { creel, tunnel }) => {
    const listen = await tunnel.listen([...envFile(creel), ...flags]);
    expect(await signatureOfSlack(creel, tunnel)).toBe(signature);
    expect((await listen.stop()).stderr).toContain("SLACK_SIGNING_SECRET");
  });

  test("is saved only with consent", async ({ creel, tunnel }) => {
    const [endpoint] = await tunnel.save(envFile(creel));
    expect(endpoint.local.secrets).toEqual([]);
    await creel.json(["endpoints", "edit", "tunnel", "--yes", ...envFile(creel)]);
    await creel.listen([]);
    expect(await signatureOfSlack(creel, tunnel)).toBe("valid");
  });

  test("is not taken from the environment", async ({ creel, tunnel }) => {
    await tunnel.listen(["--yes"], { SLACK_SIGNING_SECRET: SLACK_SECRET });
    expect(await signatureOfSlack(creel, tunnel)).toBe("unchecked");
  });
});

describe("a user's own scheme", () => {
  const ACME = { CREEL_SECRET_ACME: SECRET };
  const ADD = ["schemes", "add", "acme", "--header", "X-Acme-Signature"];
  const names = async (creel) => (await creel.json(["schemes", "list"])).map((it) => it.name);

  function acme(secret, body = '{"id":"a1","type":"thing.made"}') {
    return { body, headers: { ...JSON_TYPE, "x-acme-signature": `sha256=${hmac(secret, body)}` } };
  }

  test("is listed after the built-in ones, until it is removed", async ({ creel }) => {
    const builtIn = await creel.json(["schemes", "list"]);
    expect(builtIn.find((it) => it.name === "slack")).toMatchObject({
      built_in: true,
      signs: true,
    });
    const unsigned = builtIn.filter((it) => !it.signs).map((it) => it.name);
    expect(unsigned.toSorted()).toEqual(["discord", "sendgrid"]);

    await creel.json(ADD);
    const own = { name: "acme", built_in: false, signs: true };
    expect(await creel.json(["schemes", "list"])).toMatchObject([...builtIn, own]);
    expect((await creel.run(ADD)).stderr).toMatch(/^error: .*acme/);

    const remove = async (...args) => (await creel.run(["schemes", "remove", ...args])).status;
    expect(await remove("acme"), "with nobody to ask").not.toBe(0);
    expect(await remove("slack", "--yes")).not.toBe(0);
    expect(await remove("acme", "--yes")).toBe(0);
    expect(await remove("acme", "--yes")).not.toBe(0);
    expect(await creel.json(["schemes", "list"])).toEqual(builtIn);
  });

  test("is tried on a held event, which its secret then frees", async ({ creel, tunnel, app }) => {
    await tunnel.save(["--reply", "handler"], SHOPIFY);
    await creel.listen(["-f", app.origin]);
    expect((await tunnel.post("/", acme(SECRET))).status).toBe(401);
    const attempt = (env) => creel.run(["--json", "schemes", "try", "acme", "cr_1"], env);
    const refused = { status: 1, rows: [{ matches: false }] };
    expect((await attempt(ACME)).status, "before it is defined").not.toBe(0);

    await creel.json([...ADD, "--prefix", "sha256=", "--encoding", "base64"]);
    expect(await attempt(ACME)).toMatchObject(refused);
    await creel.json(["schemes", "remove", "acme", "--yes"]);
    await creel.json([...ADD, "--prefix", "sha256="]);
    expect((await attempt({})).stderr).toContain("CREEL_SECRET_ACME");
    expect(await attempt({ CREEL_SECRET_ACME: "a guess" })).toMatchObject(refused);
    expect(await attempt(ACME)).toMatchObject({ status: 0, rows: [{ matches: true }] });
    expect(await keys(creel, "forward:held")).toEqual(["cr_1"]);

    await creel.json(["endpoints", "edit", "tunnel"], ACME);
    expect(await app.received(1)).toMatchObject([{ headers: acme(SECRET).headers }]);
    expect(await keys(creel, "scheme:acme signature:valid type:thing.made")).toEqual(["cr_1"]);
    expect((await tunnel.post("/", acme("a guess", "{}"))).status).toBe(401);
    expect(await tunnel.post("/", acme(SECRET, "{}"))).toMatchObject(FROM_THE_APP);

    // Its events stay readable, and its requests are a stranger's again.
    await creel.json(["schemes", "remove", "acme", "--yes"]);
    expect((await tunnel.post("/", acme(SECRET, "[]"))).status).toBe(401);
    expect(await show(creel, "cr_1")).toMatchObject({ type: "thing.made", forward: "ok" });
  });

  test("verifies and signs every part of its template", async ({ creel, tunnel, app }) => {
    await creel.json([
      ...[...ADD, "--algorithm", "sha512", "--encoding", "base64"],
      ...["--signed", "{id}.{timestamp}.{method}.{url}.{body}"],
      ...["--timestamp-header", "X-Time", "--id-header", "X-Id"],
    ]);
    const signature = (...parts) => hmac(SECRET, parts.join("."), "base64", "sha512");
    const url = "https://hooks.example.test/acme?a=1";
    function signed(id, at) {
      const own = {
        "x-id": id,
        "x-time": at,
        "x-acme-signature": signature(id, at, "PUT", url, "{}"),
      };
      return { body: "{}", headers: { ...PUBLIC, ...own } };
    }
    app.answer = ({ method, url, headers, text }) => {
      const [id, at] = [headers["x-id"], headers["x-time"]];
      const expected = signature(id, at, method, `https://${headers.host}${url}`, text);
      return {
        status: headers["x-acme-signature"] === expected && seconds() - at < 60 ? 200 : 400,
      };
    };
    await tunnel.listen(["-f", app.origin], ACME);
    const send = async (...args) => (await tunnel.send(...args)).status;
    expect(await send("PUT", "/acme?a=1", signed("a1", seconds() - 200))).toBe(200);
    expect(await send("PUT", "/acme?a=1", signed("a2", seconds() - 400))).toBe(401);
    expect(await send("PUT", "/acme?a=2", signed("a3", seconds()))).toBe(401);
    expect(await send("POST", "/acme?a=1", signed("a4", seconds()))).toBe(401);

    const to = ["-f", app.origin, "--keep-path", "--max-attempts", "1"];
    await creel.json(["replay", "id:a1", ...to], ACME);
    await creel.json(
      ["events", "send", "--from", "a1", "--method", "PATCH", "--path", "/b", ...to],
      ACME,
    );
    expect(app.urls).toEqual(["/acme?a=1", "/acme?a=1", "/b"]);
  });

  test("is refused if it cannot work", async ({ creel }) => {
    const before = await names(creel);
    for (const [args, reason] of [
      [["slack", "--header", "X-Sig"], /slack/i],
      [["my shop!", "--header", "X-Sig"], /name/],
      [["", "--header", "X-Sig"], /name/],
      [["acme"], /--header/],
      [["acme", "--header", "X Sig:"], /header/],
      [["acme", "--header", "Content-Type"], /content-type/i],
      [["acme", "--header", "X-Sig", "--algorithm", "md5"], /sha256/],
      [["acme", "--header", "X-Sig", "--encoding", "base32"], /base64/],
      [["acme", "--header", "X-Sig", "--signed", "{nonce}.{body}"], /nonce/],
      [["acme", "--header", "X-Sig", "--signed", "no part"], /\{body\}/],
      [["acme", "--header", "X-Sig", "--signed", "{timestamp}.{body}"], /timestamp/],
      [["acme", "--header", "X-Sig", "--prefix", "a\nb"], /prefix/],
    ]) {
      const { status, stderr } = await creel.run(["schemes", "add", ...args]);
      expect.soft({ failed: status !== 0, stderr }, args.join(" ")).toEqual({
        failed: true,
        stderr: expect.stringMatching(reason),
      });
      if (status === 0) await creel.json(["schemes", "remove", args[0], "--yes"]);
    }
    expect(await names(creel)).toEqual(before);
  });
});

test("--print-secret gives each vendor's secret that can sign", async ({ creel, tunnel }) => {
  const publicKey = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a";
  await tunnel.save([], { CREEL_SECRET_SLACK: "s", CREEL_SECRET_DISCORD: publicKey });
  expect(await creel.json(["listen", "--print-secret"])).toEqual([
    { endpoint: "tunnel", scheme: "slack", secret: "s" },
  ]);
});
