import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished } from "vitest";
import { Creel } from "../support/creel.js";
import {
  FORM_TYPE,
  gitlab,
  JSON_TYPE,
  keys,
  seconds,
  shopify,
  show,
  slack,
  test,
  withHeaders,
} from "../support/tunnel.js";

const SECRET = "the vendor's secret";
const SHOPIFY = { CREEL_SECRET_SHOPIFY: SECRET };
const QUERY = "url=git@h:g/r.git&a=1&a=2&s=x%20y&t=x+y&flag";
const MEGABYTE = 2 ** 20;

const order = (id, options) => shopify(SECRET, id, options);
const text = async (creel, ...args) => (await creel.run(args)).stdout;

/** Another computer, to which `creel`'s events have been exported. */
async function copyOf(creel) {
  const other = new Creel();
  onTestFinished(() => other.close());
  const imported = await other.pipe(await text(creel, "export"), ["import", "-"]);
  expect(imported.status, imported.stderr).toBe(0);
  return other;
}

async function runAsCurl(creel, args, env) {
  const [{ command }] = await creel.json(["events", "curl", ...args], env);
  const { status, stderr } = await creel.spawn("sh", ["-c", command]).exited;
  expect(status, `${command}\n${stderr}`).toBe(0);
}

describe("the method, path and query", () => {
  const request = { method: "PUT", path: "/a%20b/c%2Fd/", query: QUERY };
  const sent = `${request.path}?${QUERY}`;

  test("are stored as they came, and shown", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    await tunnel.send("PUT", sent, order("w1"));
    await tunnel.post("/plain");
    expect(app.requests).toMatchObject([{ method: "PUT", url: sent }, { url: "/plain" }]);
    expect(await creel.json(["events", "list"])).toMatchObject([
      { method: "POST", path: "/plain", query: null },
      request,
    ]);
    expect(await text(creel, "events", "list")).toContain(`PUT ${request.path}`);
    expect(await text(creel, "events", "show", "w1")).toContain(`PUT ${sent}\n`);
  });

  test("reach the handler with no escape added or removed", async ({ tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    const urls = ["//a//b", "/%7euser/%C3%A9", "/a;b=c,d:e@f", "/a?", "/?a[]=1|2"];
    for (const url of urls) await tunnel.post(url);
    expect(app.urls).toEqual(urls);
    // A known limit: the HTTP client always escapes this one.
    await tunnel.post("/?n=O'Hara");
    expect(app.last.url).toBe("/?n=O%27Hara");
  });

  test("are searched, and so are the scheme and the headers", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    await tunnel.post("/slack/events?a=1", slack(SECRET, "{}"));
    await tunnel.post("/shop", order("w1"));
    await tunnel.send("PUT", "/shop", order("w2", { topic: "app/uninstalled" }));
    await tunnel.send("GET", "/slack/install");
    for (const [query, numbers] of [
      ["path:/slack/*", [1, 4]],
      ["path:/slack/events", [1]],
      ["path:/slack", []],
      ["-path:/slack/*", [2, 3]],
      ["method:GET", [4]],
      ["method:put,get", [3, 4]],
      ["scheme:slack", [1]],
      ["scheme:shopify method:POST", [2]],
      ["header.x-shopify-topic=orders/*", [2]],
      ["header.X-Shopify-Topic=app/uninstalled", [3]],
      ["-header.x-shopify-topic=orders/*", [1, 3, 4]],
    ]) {
      expect.soft(await keys(creel, query), query).toEqual(numbers.map((n) => `cr_${n}`));
    }
    expect((await creel.run(["events", "list", "header.=1"])).status).toBe(2);
  });

  test("are replayed, copied as curl, exported and imported", async ({ creel, tunnel, app }) => {
    const target = `${app.origin}/base?token=t`;
    const listen = await tunnel.listen(["-f", target], SHOPIFY);
    const { body, headers } = order("w1");
    await tunnel.send("PUT", sent, { body, headers });
    await creel.json(["events", "replay", "w1"]);
    await app.received(2);
    await listen.stop();

    const to = ["-f", target, "--keep-path"];
    await creel.json(["replay", "id:w1", ...to], SHOPIFY);
    await runAsCurl(creel, ["w1", ...to], SHOPIFY);
    const other = await copyOf(creel);
    expect(await other.json(["events", "list"])).toMatchObject([request]);
    await other.json(["replay", "id:w1", ...to], SHOPIFY);

    const url = `/base${request.path}?token=t&${QUERY}`;
    expect(app.requests).toMatchObject(Array(5).fill({ method: "PUT", url, headers, text: body }));
  });

  test("are sent again tomorrow, with or without the secret", async ({ creel, tunnel, app }) => {
    const SLACK = { CREEL_SECRET_SLACK: SECRET };
    const listen = await tunnel.listen(["-f", app.origin], SLACK);
    const old = slack(SECRET, "{}", { at: `${seconds() - 200}` });
    await tunnel.post("/slack", old);
    await listen.stop();

    const replay = ["replay", "id:cr_1", "-f", app.origin];
    const { stderr } = await creel.run(replay);
    expect(app.last).toMatchObject({ url: "/", headers: old.headers });
    expect(stderr).toContain("--keep-path");
    expect.soft(stderr).toContain("CREEL_SECRET_SLACK");

    await creel.json([...replay, "--keep-path"], SLACK);
    const at = app.last.headers["x-slack-request-timestamp"];
    expect(seconds() - at).toBeLessThan(60);
    expect(app.last).toMatchObject({ url: "/slack", headers: slack(SECRET, "{}", { at }).headers });
  });

  test("of a GET or a HEAD are copied as curl, but not replayed", async ({
    creel,
    tunnel,
    app,
  }) => {
    await tunnel.listen(["-f", app.origin]);
    for (const [method, key] of [
      ["GET", "cr_1"],
      ["HEAD", "cr_2"],
    ]) {
      await tunnel.send(method, "/wa?a=1");
      await runAsCurl(creel, [key]);
      const { stderr } = await creel.run(["replay", `id:${key}`, "-f", app.origin]);
      expect(stderr).toContain("never queued");
      expect(app.requests.splice(0)).toMatchObject(Array(2).fill({ method, url: "/wa?a=1" }));
    }
  });

  test("are edited in a copy", async ({ creel, tunnel, app }) => {
    await tunnel.listen([], SHOPIFY);
    await tunnel.send("PUT", sent, order("w1"));
    const send = ["events", "send", "--from", "cr_1", "-f", app.origin, "--keep-path"];
    await creel.json([...send, "--method", "patch"], SHOPIFY);
    await creel.json([...send, "--path", "/new?b=2"], SHOPIFY);
    await creel.json([...send, "--path", "/bare"], SHOPIFY);
    expect(app.requests).toMatchObject([
      { method: "PATCH", url: sent },
      { method: "PUT", url: "/new?b=2" },
      { method: "PUT", url: "/bare" },
    ]);
    for (const wrong of [
      ["--method", "NOT A METHOD"],
      ["--method", "CONNECT"],
      ["--path", "/a\r\nX-Extra: 1"],
      ["--path", `${app.origin}/whole`],
    ]) {
      expect.soft((await creel.run([...send, ...wrong], SHOPIFY)).status, wrong[1]).toBe(2);
    }
    expect((await creel.json(["events", "list"])).slice(-3)).toMatchObject([
      { method: "PUT", path: "/new", query: "b=2" },
      { ...request, method: "PATCH" },
      request,
    ]);
  });
});

describe("a route", () => {
  test("keeps paths only when it is told to", async ({ creel, tunnel, app, startApp }) => {
    const [target, moved] = [`${app.origin}/hook`, await startApp()];
    await tunnel.save(["--reply", "handler"], SHOPIFY);
    await creel.json(["routes", "add", target, "-H", "X-Route: 1"]);
    await creel.listen([]);
    let count = 0;
    async function editAndSend(...flags) {
      const [route] = await creel.json(["routes", "edit", target, ...flags]);
      await tunnel.post("/a?b=1", order(`w${count++}`));
      return route.keep_path;
    }
    expect(await editAndSend("--timeout", "9s")).toBe(false);
    expect(await editAndSend("--keep-path")).toBe(true);
    expect(await editAndSend("--keep-path")).toBe(true);
    expect(await editAndSend("--no-keep-path")).toBe(false);
    expect(app.urls).toEqual(["/hook", "/hook/a?b=1", "/hook/a?b=1", "/hook"]);

    await editAndSend("--keep-path", "--target", moved.origin);
    expect(moved.requests).toMatchObject([{ url: "/a?b=1", headers: { "x-route": "1" } }]);
    expect(await creel.json(["routes", "list"])).toMatchObject([{ timeout_ms: 9000 }]);
    expect((await creel.run(["routes", "edit", target, "--keep-path"])).status).toBe(1);
    expect((await creel.run(["routes", "edit", moved.origin])).status).toBe(2);
  });

  test("never leaves its target's path or host", async ({ creel, tunnel, app, startApp }) => {
    const neighbour = await startApp();
    const elsewhere = `127.0.0.1:${neighbour.port}`;
    const paths = [
      ...["/../out", "/a/../../out", "/..", "/%2e%2e/out", "/.%2E/out", "/..%2fout", "/..%5cout"],
      ...["/%252e%252e%252fout", "/..;/out", "/..\\out", "/a%2f..%2f..%2fout", "/..%00/out"],
      ...[`//${elsewhere}/out`, `/\\${elsewhere}/out`, `/@${elsewhere}`, `${neighbour.origin}/out`],
    ];
    await tunnel.listen(["-f", `${app.origin}/hooks`, "-f", app.origin]);
    for (const path of paths) {
      expect((await tunnel.post(path, { body: "in a folder" })).text, path).toBe("from the app");
    }
    await app.received(2 * paths.length);
    const edit = ["--from", "cr_1", "--path", "/%2e%2e/out", "--keep-path"];
    await creel.json(["events", "send", ...edit, "-f", `${app.origin}/hooks`]);

    // The route with no path of its own has no folder to leave, only a host.
    const inFolder = app.urls.filter((url) => /^\/hooks(\/|$)/.test(url));
    expect(inFolder).toHaveLength(paths.length + 1);
    for (const url of inFolder) expect(decodeURIComponent(unescape(url))).not.toContain("..");
    expect(neighbour.requests).toEqual([]);
  });

  test("and an endpoint with no new options work as before", async ({ creel, tunnel, app }) => {
    await tunnel.save([]);
    await creel.listen(["-f", `${app.origin}/hook`, "-H", "X-Route: 1"], {
      CREEL_FORWARD_SECRET: "whsec_dGhlIHNlY3JldCBvZiB0aGUgaGFuZGxlcg==",
    });
    for (const method of ["GET", "HEAD", "PUT", "DELETE"]) {
      expect((await tunnel.send(method, "/a")).status, method).toBe(405);
    }
    const body = '{"type":"url_verification","challenge":"abc123"}';
    const reply = await tunnel.post("/a?b=1", { body, headers: { host: "hooks.example.test" } });
    expect(JSON.parse(reply.text)).toEqual({ stored: true, duplicate: false, held: false });

    const headers = {
      host: `127.0.0.1:${app.port}`,
      "x-route": "1",
      "webhook-signature": expect.stringMatching(/^v1,/),
    };
    expect(await app.received(1)).toMatchObject([{ method: "POST", url: "/hook", headers }]);
  });

  test("uses its target as it is for a pulled event", async ({ creel, endpoint, app }) => {
    await creel.stock(endpoint, [{ id: "m1", body: "{}" }]);
    expect(await show(creel, "m1")).toMatchObject({ method: null, path: null, query: null });
    await creel.json(["replay", "id:m1", "-f", `${app.origin}/hook?a=1`, "--keep-path"]);
    expect(app.requests).toMatchObject([{ method: "POST", url: "/hook?a=1" }]);
  });
});

describe("a body is read, typed and found, and its bytes never change", () => {
  const json = '{"type":"order.paid","name":"Müller"}';
  const packed = (coding, body) => ({
    body,
    headers: { ...JSON_TYPE, "content-encoding": coding },
  });
  const xml = (declaration) =>
    Buffer.from(`${declaration}<order><name>Müller</name></order>`, "latin1");
  const multipart = Buffer.concat([
    Buffer.from('--X\r\nContent-Disposition: form-data; name="type"\r\n\r\norder.paid\r\n'),
    Buffer.from('--X\r\nContent-Disposition: form-data; name="name"\r\n\r\nMüller\r\n'),
    Buffer.from('--X\r\nContent-Disposition: form-data; name="scan"; filename="a.png"\r\n\r\n'),
    Buffer.from([0x89, 0xff, 0, 0xfe]),
    Buffer.from("\r\n--X--\r\n"),
  ]);
  const asJson = ["order.paid", "body.name=Müller"];

  test.for([
    ["gzip", packed("gzip", gzipSync(json)), ...asJson],
    ["deflate", packed("deflate", deflateSync(json)), ...asJson],
    ["deflate with no wrapper", packed("deflate", deflateRawSync(json)), ...asJson],
    ["br", packed("br", brotliCompressSync(json)), ...asJson],
    ["a coding that is only claimed", packed("gzip", Buffer.from(json)), ...asJson],
    [
      "multipart",
      { body: multipart, headers: { "content-type": "multipart/form-data; boundary=X" } },
      ...asJson,
    ],
    [
      "XML that declares ISO-8859-1",
      {
        body: xml('<?xml version="1.0" encoding="ISO-8859-1"?>'),
        headers: { "content-type": "application/xml" },
      },
      "order",
      "value:Müller",
    ],
    [
      "XML with its charset in the header",
      { body: xml(""), headers: { "content-type": "text/xml; charset=ISO-8859-1" } },
      "order",
      "value:Müller",
    ],
    [
      "JSON in a form field",
      { body: Buffer.from(`payload=${encodeURIComponent(json)}`), headers: FORM_TYPE },
      ...asJson,
    ],
  ])("%s", async ([, request, type, query], { creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    await tunnel.post("/", request);
    expect.soft(await text(creel, "events", "body", "cr_1", "--readable")).toContain("Müller");
    expect.soft(await keys(creel, `type:${type}`), "typed").toEqual(["cr_1"]);
    expect.soft(await keys(creel, "Müller"), "found").toEqual(["cr_1"]);
    expect.soft(await keys(creel, query), query).toEqual(["cr_1"]);

    expect((await creel.run(["events", "body", "cr_1"])).bytes).toEqual(request.body);
    await runAsCurl(creel, ["cr_1"]);
    const other = await copyOf(creel);
    await other.json(["replay", "Müller", "-f", app.origin]);
    expect(app.requests).toMatchObject([request, request, request]);
  });

  test("an edit of a compressed body is not sent as compressed", async ({ creel, tunnel, app }) => {
    await tunnel.listen([]);
    await tunnel.post("/", packed("gzip", gzipSync(json)));
    const send = ["events", "send", "--from", "cr_1", "-f", app.origin];
    expect((await creel.pipe('{"a":1}', [...send, "--body", "-"])).status).toBe(0);
    expect(app.last.text).toBe('{"a":1}');
    expect(app.last.headers).not.toHaveProperty("content-encoding");

    await creel.json([...send, "--path", "/other"]);
    const { body, headers } = app.last;
    expect(body).toEqual(headers["content-encoding"] ? gzipSync(json) : Buffer.from(json));
  });

  test("a handler's gzip reply", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    const [headers, body] = [{ "content-encoding": "gzip" }, gzipSync("No customer Müller")];
    app.answer = { status: 500, headers, body };
    const reply = await tunnel.post("/", { body: "{}", headers: { "accept-encoding": "gzip" } });
    expect(reply).toMatchObject({ status: 500, headers, bytes: body });
    expect(await text(creel, "events", "show", "cr_1")).toContain("No customer Müller");
    const [forward] = (await show(creel, "cr_1")).forwards;
    expect(forward.attempts).toMatchObject([{ response_body: "No customer Müller" }]);
  });

  test("but only 16 MB of it is unpacked", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    const body = gzipSync(`opening${" ".repeat(64 * MEGABYTE)}ending`);
    await tunnel.post("/", { body, headers: { "content-encoding": "gzip" } });
    expect(app.last.body.equals(body)).toBe(true);
    const { bytes, stderr } = await creel.run(["events", "body", "cr_1", "--readable"]);
    expect(bytes.length).toBe(16 * MEGABYTE);
    expect(stderr).toContain("16 MB");
    expect([await keys(creel, "opening"), await keys(creel, "ending")]).toEqual([["cr_1"], []]);
  });
});

describe("credentials", () => {
  const CREDENTIAL = /hush\w+/g;
  const path = "/a?shop=7&access_token=hushquery";
  const headers = { authorization: "Bearer hushbearer", cookie: "sid=hushcookie" };
  const request = withHeaders(order("w1"), headers);

  test("reach the handler, but no export or log", async ({ creel, tunnel, app }) => {
    const env = { ...SHOPIFY, CREEL_LOG: "debug" };
    const listen = await tunnel.listen(["-f", app.origin], env);
    app.answer = (_, response) => void response.destroy();
    await tunnel.post(path, request);
    await app.close();
    await tunnel.post(path, request);
    app.answer = { headers: { "set-cookie": "sid=hushreply" } };
    await app.open();
    await listen.row({ kind: "attempt", outcome: "ok" });
    await creel.json(["events", "send", "--from", "cr_1", "-f", app.origin, "--keep-path"], env);
    await runAsCurl(creel, ["cr_1"], env);
    await listen.stop();
    expect(app.requests).toMatchObject(Array(4).fill({ url: path, headers }));

    const exported = await creel.run(["export"]);
    expect(exported.rows).toMatchObject(Array(2).fill({ query: "shop=7" }));
    expect(exported.stderr).toMatch(/authorization, cookie.*access_token/);
    expect(creel.log()).toContain("DEBUG");
    const doctor = await text(creel, "doctor");
    for (const output of [exported.stdout, creel.log(), listen.stderr, doctor]) {
      expect.soft(output.match(CREDENTIAL), output).toBeNull();
    }
  });

  test("are masked in text until they are asked for", async ({ creel, tunnel, app }) => {
    const listen = creel.start(["listen", "--port", `${tunnel.port}`, "-f", app.origin], SHOPIFY);
    await listen.until("its port", () => listen.stderr.includes("takes requests"));
    app.answer = { status: 500, headers: { "set-cookie": "sid=hushreply" } };
    await tunnel.post(path, request);
    // A failed check of a signed URL explains which URL Creel tried.
    await tunnel.post(path, {
      body: "a=1",
      headers: { ...FORM_TYPE, "x-twilio-signature": "AA==" },
    });
    await listen.until("both events", () => listen.stdout.includes("cr_2"));
    await listen.stop();

    const twilio = { CREEL_SECRET_TWILIO: SECRET };
    const replay = ["replay", "id:cr_1", "-f", app.origin, "--keep-path", "--max-attempts", "1"];
    const commands = [
      ["events", "list"],
      ["events", "show", "cr_1"],
      ["events", "show", "cr_2"],
      ["dead-letters", "list"],
      replay,
    ];
    const runs = [listen];
    for (const command of commands) runs.push(await creel.run(command, twilio));
    for (const { stdout, stderr } of runs) {
      expect(stdout).toContain("cr_");
      expect.soft((stdout + stderr).match(CREDENTIAL), stdout + stderr).toBeNull();
    }
    expect(runs[2].stdout).toContain("/a?shop=7&access_token=[hidden]");
    const revealed = await text(creel, "events", "show", "cr_1", "--reveal");
    expect(new Set(revealed.match(CREDENTIAL))).toEqual(
      new Set(["hushquery", "hushbearer", "hushcookie", "hushreply"]),
    );
  });
});

describe("GitLab's token reaches the handler, and is in no file", () => {
  const TOKEN = "glhook-Zq81-never-in-the-clear";
  const DEBUG = { CREEL_LOG: "debug" };
  const GITLAB = { ...DEBUG, CREEL_SECRET_GITLAB: TOKEN };
  const tokensAt = (app) => app.requests.map((request) => request.headers["x-gitlab-token"]);

  async function expectNowhere(creel) {
    const paths = readdirSync(creel.dataDir, { recursive: true }).map((name) =>
      join(creel.dataDir, name),
    );
    const files = paths.filter((path) => statSync(path).isFile());
    expect(files.filter((path) => readFileSync(path).includes(TOKEN))).toEqual([]);
    // The same search finds what is stored in the clear.
    expect(files.some((path) => readFileSync(path).includes("x-gitlab-token"))).toBe(true);
    for (const command of [["export"], ["events", "show", "cr_1"]]) {
      expect(await text(creel, ...command)).not.toContain(TOKEN);
    }
  }

  test.for([
    ["with no secret", DEBUG, "unchecked"],
    ["with its secret", GITLAB, "valid"],
  ])("%s", async ([, env, signature], { creel, tunnel, app }) => {
    const listen = await tunnel.listen(["-f", app.origin], env);
    await tunnel.post("/", gitlab(TOKEN, "live"));
    await app.close();
    await tunnel.post("/", gitlab(TOKEN, "queued"));
    await app.open();
    await app.received(2);
    await creel.json(["replay", "id:live", "-f", app.origin], env);
    await creel.json(["events", "send", "--from", "cr_1", "-f", app.origin], env);
    expect(tokensAt(app)).toEqual(Array(4).fill(TOKEN));
    expect(await show(creel, "cr_1")).toMatchObject({ scheme: "gitlab", type: "push", signature });
    await expectNowhere(creel);
    await listen.stop();
    await expectNowhere(creel);
  });

  test("or in a curl command, which reads it from a variable", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], GITLAB);
    await tunnel.post("/", gitlab(TOKEN, "live"));
    const [{ command }] = await creel.json(["events", "curl", "cr_1"], GITLAB);
    expect(command).not.toContain(TOKEN);
    await creel.spawn("sh", ["-c", command], GITLAB).exited;
    expect(tokensAt(app)).toEqual([TOKEN, TOKEN]);
  });

  test("when its secret is added later", async ({ creel, tunnel, app }) => {
    await tunnel.save(["--reply", "handler"], SHOPIFY);
    await creel.listen(["-f", app.origin], DEBUG);
    expect((await tunnel.post("/", gitlab(TOKEN, "true"))).status).toBe(401);
    expect((await tunnel.post("/", gitlab("a guess", "forged"))).status).toBe(401);
    await expectNowhere(creel);

    await creel.json(["endpoints", "edit", "tunnel"], GITLAB);
    await app.received(1);
    expect(await creel.json(["events", "list"])).toMatchObject([
      { id: "forged", signature: "invalid", forward: "held" },
      { id: "true", signature: "valid" },
    ]);
    expect(tokensAt(app)).toEqual([TOKEN]);
    await expectNowhere(creel);
  });

  test("beside the Standard Webhooks headers of GitLab 19", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], DEBUG);
    const standard = { "webhook-id": "m1", "webhook-timestamp": 1, "webhook-signature": "v1,AA==" };
    await tunnel.post("/", withHeaders(gitlab(TOKEN, "both"), standard));
    await creel.json(["replay", "id:cr_1", "-f", app.origin]);
    expect(tokensAt(app)).toEqual([TOKEN, TOKEN]);
    await expectNowhere(creel);
  });
});
