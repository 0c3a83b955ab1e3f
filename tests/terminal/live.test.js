import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import { describe, expect } from "vitest";
import {
  FORM_TYPE,
  hmac,
  JSON_TYPE,
  keys,
  seconds,
  shopify,
  show,
  slack,
  test,
  withHeaders,
  zoom,
} from "../support/tunnel.js";
import { waitFor } from "../support/wait.js";

const SECRET = "the vendor's secret";
const SECRETS = {
  CREEL_SECRET_SHOPIFY: SECRET,
  CREEL_SECRET_SLACK: SECRET,
  CREEL_SECRET_ZOOM: SECRET,
};
const FROM_THE_APP = { status: 200, text: "from the app" };
const RECEIPT = { status: 200, text: expect.stringContaining('"stored":true') };
const CHALLENGE = '{"type":"url_verification","challenge":"abc123"}';

const order = (id, options) => shopify(SECRET, id, options);
const idsAt = (app) => app.requests.map((request) => request.headers["x-shopify-webhook-id"]);
const answeredBy = async (creel, key) => (await show(creel, key)).sender_answer.by;
const deadLetters = (creel) => creel.json(["dead-letters", "list"]);

function untilForwarded(creel, count) {
  const isDone = async () => (await keys(creel, "forward:ok")).length === count;
  return waitFor(`${count} events to be forwarded`, isDone);
}

describe("the sender gets the handler's answer", () => {
  test("with its status and headers, after the event is stored", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    const headers = {
      "content-type": "text/xml",
      "set-cookie": ["a=1; Expires=Wed, 21 Oct 2099 07:28:00 GMT", "b=2; HttpOnly"],
      "x-name": "Zo\xeb",
    };
    let storedMeanwhile;
    app.answer = async () => {
      storedMeanwhile = await creel.find();
      return { status: 201, headers, body: Buffer.from("<Response/>") };
    };
    const reply = await tunnel.post("/", order("w1"));
    expect(reply).toMatchObject({ status: 201, headers, text: "<Response/>" });
    expect(storedMeanwhile).toEqual(["w1"]);
    expect((await show(creel, "w1")).sender_answer).toEqual({ status: 201, by: "handler" });
    expect((await creel.run(["events", "show", "w1"])).stdout).toMatch(/Sender got +201\./);

    for (const status of [204, 302, 404, 410, 429, 500]) {
      app.answer = { status, headers: { location: "/next", "retry-after": "60" } };
      expect(await tunnel.post("/", order(`w${status}`))).toMatchObject({
        ...app.answer,
        text: "",
      });
    }
    expect(app.urls).toEqual(Array(7).fill("/"));
  });

  test("with all of a large binary body", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    const [sent, answer] = [randomBytes(2 ** 20), randomBytes(3 * 2 ** 20)];
    app.answer = { body: answer };
    const reply = await tunnel.post("/", { body: sent });
    expect(reply.bytes.equals(answer)).toBe(true);
    expect(app.last.body.equals(sent)).toBe(true);
    const [forward] = (await show(creel, "cr_1")).forwards;
    expect(forward.attempts).toMatchObject([{ status: 200, response_truncated: true }]);
  });

  test("for any method", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    const methods = ["PUT", "PATCH", "DELETE", "OPTIONS", "PROPFIND", "GET"];
    for (const method of methods) {
      expect(await tunnel.send(method, "/a", { body: method }), method).toMatchObject(FROM_THE_APP);
    }
    expect(app.requests).toMatchObject(methods.map((method) => ({ method, text: method })));
    const stored = await creel.json(["events", "list"]);
    expect(stored.map((event) => event.method)).toEqual(methods.toReversed());
  });

  test("side by side, so that slow requests hold up no other", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    const go = app.stall();
    const slow = Array.from({ length: 20 }, (_, n) => tunnel.post("/", order(`slow${n}`)));
    await app.received(20);
    app.answer = { body: "quick" };
    expect((await tunnel.post("/", order("quick"))).text).toBe("quick");

    go({ body: "slow" });
    for (const reply of await Promise.all(slow)) expect(reply.text).toBe("slow");
    expect(await keys(creel, "forward:ok")).toHaveLength(21);
    expect(app.requests).toHaveLength(21);
  });

  test("of the first route, while the others queue and retry", async ({
    creel,
    tunnel,
    app,
    startApp,
  }) => {
    const other = await startApp();
    await tunnel.listen(["-f", app.origin, "-f", `${other.origin}/copy`], SECRETS);
    const go = other.stall();
    expect(await tunnel.post("/a", order("w1"))).toMatchObject(FROM_THE_APP);
    expect(await tunnel.post("/b", order("w2"))).toMatchObject(FROM_THE_APP);
    await other.received(1);
    other.answer = {};
    go({ status: 500 });

    await other.received(3);
    expect(other.urls).toEqual(["/copy/a", "/copy/a", "/copy/b"]);
    await untilForwarded(creel, 2);
    expect(app.urls).toEqual(["/a", "/b"]);
  });

  test("of the first saved route that takes it", async ({ creel, tunnel, app, startApp }) => {
    const rest = await startApp();
    rest.answer = { body: "from the rest" };
    await tunnel.save(["--reply", "handler"], SECRETS);
    await creel.json(["routes", "add", app.origin, "--query", "path:/shop/*"]);
    await creel.json(["routes", "add", rest.origin]);
    await creel.listen([]);
    expect((await tunnel.post("/other", order("w1"))).text).toBe("from the rest");
    expect(await tunnel.post("/shop/a", order("w2"))).toMatchObject(FROM_THE_APP);
    await rest.received(2);
    expect([idsAt(app), idsAt(rest)]).toEqual([["w2"], ["w1", "w2"]]);
  });
});

describe("a live request", () => {
  test("gets one attempt, and its failure never pauses the route", async ({
    creel,
    tunnel,
    app,
  }) => {
    const listen = await tunnel.listen(["-f", app.origin], SECRETS);
    app.answer = { status: 500, body: "broken" };
    for (let n = 0; n < 12; n++) {
      expect(await tunnel.post("/", order(`w${n}`))).toMatchObject({ status: 500, text: "broken" });
    }
    expect(await creel.json(["routes", "list"])).toMatchObject([
      { state: "up_to_date", queued: 0, dead_letters: 12, problem: null },
    ]);
    app.answer = { body: "mended" };
    expect((await tunnel.post("/", order("next"))).text).toBe("mended");
    expect((await listen.stop()).status).toBe(3);
    expect(app.requests).toHaveLength(13);
  });

  test("waits in the queue if 100 are open, even with no sender", async ({ tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    const finish = app.stall();
    const leave = new AbortController();
    setMaxListeners(0, leave.signal);
    const send = () => tunnel.send("POST", "/", { body: "{}", signal: leave.signal });
    const left = Promise.allSettled(Array.from({ length: 100 }, send));
    await app.received(100);
    leave.abort();
    await left;
    expect(await tunnel.post("/last")).toMatchObject(RECEIPT);
    finish({});
    expect((await app.received(101)).at(-1).url).toBe("/last");
  });

  test("is signed for the URL as its vendor spelled it", async ({ tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], { CREEL_SECRET_SQUARE: SECRET });
    const name = "x-square-hmacsha256-signature";
    const signature = hmac(SECRET, "https://hooks.example.test{}", "base64");
    const headers = { host: "hooks.example.test", [name]: signature };
    expect(await tunnel.post("/", { body: "{}", headers })).toMatchObject(FROM_THE_APP);
    expect(app.last.headers[name]).toBe(signature);
  });

  test("shows no credential from a URL in a header", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    app.answer = { status: 302, headers: { location: "/login?token=hunter2" } };
    await tunnel.post("/", { body: "{}", headers: { "x-forwarded-uri": "/?a=1&token=hunter2" } });
    for (const command of [
      "events show cr_1",
      "export",
      "dead-letters list --json",
      "routes list",
    ]) {
      const { stdout, stderr } = await creel.run(command.split(" "));
      expect(stdout + stderr, command).toMatch(/\/\?a=1|\/login/);
      expect(stdout + stderr, command).not.toContain("hunter2");
    }
  });

  test("that times out or is broken off is a dead letter", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin, "--timeout", "1s"], SECRETS);
    app.stall();
    expect((await tunnel.post("/", order("slow"))).status).toBe(504);
    app.answer = (_, response) => void response.destroy();
    expect((await tunnel.post("/", order("crash"))).status).toBe(502);
    for (const id of ["slow", "crash"]) {
      const sender_answer = { by: "handler_failed" };
      expect(await show(creel, id)).toMatchObject({ forward: "dead", sender_answer });
    }
    expect(idsAt(app)).toEqual(["slow", "crash"]);
  });

  test("whose answer breaks off halfway is not passed off as whole", async ({ tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    app.answer = (_, response) => void response.write("half", () => response.destroy());
    expect((await tunnel.post("/", order("w1"))).status).toBe(502);
  });

  test("is finished although its sender hangs up", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    const [go, sender] = [app.stall(), new AbortController()];
    const reply = tunnel.post("/", { ...order("w1"), signal: sender.signal });
    await app.received(1);
    sender.abort();
    await expect(reply).rejects.toThrow();
    // Nothing shows when Creel has noticed, but starting a process takes far longer.
    expect((await show(creel, "w1")).forward).toBe("queued");

    go({});
    await untilForwarded(creel, 1);
    expect((await show(creel, "w1")).sender_answer).toEqual({ status: null, by: "nobody" });
    expect(await tunnel.post("/", order("w1"))).toMatchObject(RECEIPT);
    expect(app.requests).toHaveLength(1);
  });

  test("can be cancelled, and then waits in the queue", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    app.stall();
    const reply = tunnel.post("/", order("w1"));
    await app.received(1);
    await creel.json(["routes", "cancel", app.origin]);
    expect(await reply).toMatchObject(RECEIPT);
    const sender_answer = { by: "cancelled" };
    expect(await show(creel, "w1")).toMatchObject({ forward: "queued", sender_answer });

    app.answer = {};
    await creel.json(["routes", "resume", app.origin]);
    await untilForwarded(creel, 1);
    expect(idsAt(app)).toEqual(["w1", "w1"]);
  });

  test.for(["SIGINT", "SIGKILL"])("is not lost to %s", async (signal, { creel, tunnel, app }) => {
    const listen = await tunnel.listen(["-f", app.origin], SECRETS);
    app.stall();
    const send = (...args) => tunnel.send(...args).catch(() => "no answer");
    const replies = [send("POST", "/a?b=1", order("w1")), send("GET", "/page")];
    await app.received(2);
    await listen.stop(signal);
    const expected = signal === "SIGINT" ? [RECEIPT, { status: 503 }] : ["no answer", "no answer"];
    expect(await Promise.all(replies)).toMatchObject(expected);

    app.answer = {};
    await tunnel.listen(["-f", app.origin], SECRETS);
    await untilForwarded(creel, 1);
    expect(await keys(creel, "forward:queued")).toEqual([]);
    expect(app.requests.slice(2)).toMatchObject([{ url: "/a?b=1", text: order("w1").body }]);
  });
});

describe("a repeat", () => {
  test("goes through until it is accepted, and settles the dead letter", async ({
    creel,
    tunnel,
    app,
    startApp,
  }) => {
    const other = await startApp();
    await tunnel.listen(["-f", app.origin, "-f", other.origin], SECRETS);
    const send = () =>
      tunnel.post("/webhooks/app/uninstalled", order("w1", { topic: "app/uninstalled" }));
    app.answer = { status: 500 };
    expect([await send(), await send()]).toMatchObject([{ status: 500 }, { status: 500 }]);
    expect(await deadLetters(creel)).toHaveLength(1);

    app.answer = { status: 202 };
    expect((await send()).status).toBe(202);
    expect(await deadLetters(creel)).toEqual([]);
    expect(JSON.parse((await send()).text)).toMatchObject({ stored: true, duplicate: true });
    await untilForwarded(creel, 1);
    expect(await creel.json(["events", "list"])).toMatchObject([
      { id: "w1", type: "app/uninstalled", path: "/webhooks/app/uninstalled" },
    ]);
    expect([idsAt(app), idsAt(other)]).toEqual([["w1", "w1", "w1"], ["w1"]]);
  });

  test("with another body under a unique id settles it too", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    const send = (n) => tunnel.post("/", order("w1", { body: `{"try":${n}}` }));
    app.answer = { status: 500 };
    await send(1);
    app.answer = { status: 202 };
    expect((await send(2)).status).toBe(202);
    expect(app.last.text).toBe('{"try":2}');
    expect(await deadLetters(creel)).toEqual([]);
    // What the handler accepted must be what a replay sends tomorrow.
    const [accepted] = await keys(creel, "forward:ok");
    expect((await creel.run(["events", "body", accepted])).stdout).toBe('{"try":2}');
  });

  test("of a doubtful id is another event if its body differs", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    const send = (event) =>
      tunnel.post("/", withHeaders(zoom(SECRET, `{"event":"${event}"}`), { "x-zm-trackingid": 7 }));
    app.answer = { status: 500 };
    await send("meeting.started");
    app.answer = { status: 202 };
    expect((await send("meeting.ended")).status).toBe(202);
    expect((await send("meeting.deleted")).status).toBe(202);
    expect(await send("meeting.ended")).toMatchObject(RECEIPT);
    expect(await keys(creel, "forward:dead")).toEqual(["cr_1"]);
    expect(await keys(creel)).toHaveLength(3);
  });

  test("gets the handler's answer while the first is in flight", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    const go = app.stall();
    const first = tunnel.post("/", order("w1"));
    await app.received(1);
    app.answer = { status: 202 };
    expect((await tunnel.post("/", order("w1"))).status).toBe(202);

    go({ status: 500 });
    expect((await first).status).toBe(500);
    expect(await creel.json(["events", "list"])).toMatchObject([{ id: "w1", forward: "ok" }]);
    expect(await deadLetters(creel)).toEqual([]);
  });

  test("is not queued twice while the handler is away", async ({ creel, tunnel, app }) => {
    await app.close();
    await tunnel.listen(["-f", app.origin], SECRETS);
    for (const id of ["w1", "w1", "w2", "w1"]) {
      expect(await tunnel.post("/", order(id))).toMatchObject(RECEIPT);
    }
    await app.open();
    await untilForwarded(creel, 2);
    expect(idsAt(app)).toEqual(["w1", "w2"]);
  });

  test("to another path or query is another event", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    const urls = ["/h?tenant=a", "/h?tenant=b", "/other?tenant=a"];
    for (const url of urls) expect(await tunnel.post(url, order("w1"))).toMatchObject(FROM_THE_APP);
    expect(app.urls).toEqual(urls);

    const { stdout } = await creel.run(["export"]);
    await creel.run(["--yes", "events", "delete", ""]);
    await creel.pipe(stdout, ["import", "-"]);
    expect(await keys(creel, "is:imported")).toHaveLength(3);
  });

  test.for(["first", "last"])(
    "that overlaps and fails %s leaves the event accepted",
    async (when, { creel, tunnel, app }) => {
      await tunnel.listen(["-f", app.origin], SECRETS);
      const attempts = [];
      for (const status of [200, 409]) {
        const finish = app.stall();
        const reply = tunnel.post("/", order("w1"));
        await app.received(attempts.length + 1);
        attempts.push({ status, finish, reply });
      }
      for (const { status, finish, reply } of when === "first" ? attempts.toReversed() : attempts) {
        finish({ status });
        expect((await reply).status).toBe(status);
      }
      expect(await keys(creel, "forward:ok")).toEqual(["cr_1"]);
      expect(await deadLetters(creel)).toEqual([]);
    },
  );

  test("that waited in the queue settles the dead letter too", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    app.answer = { status: 500 };
    await tunnel.post("/", order("w1"));
    app.answer = {};
    await creel.json(["routes", "pause", app.origin]);
    expect(await tunnel.post("/", order("w1", { body: '{"try":2}' }))).toMatchObject(RECEIPT);
    expect(await deadLetters(creel)).toHaveLength(1);
    await creel.json(["routes", "resume", app.origin]);
    await untilForwarded(creel, 1);
    expect(await deadLetters(creel)).toEqual([]);
  });

  test("of an answer that broke off gets the handler's answer", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    app.answer = (_, response) => {
      response.writeHead(200, { "content-length": 100 }).write("x", () => response.destroy());
    };
    expect((await tunnel.post("/", order("w1"))).status).toBe(502);
    expect(await deadLetters(creel)).toMatchObject([{ reason: "Handler closed the connection" }]);
    app.answer = { body: FROM_THE_APP.text };
    expect(await tunnel.post("/", order("w1"))).toMatchObject(FROM_THE_APP);
  });

  test("is not what a real event becomes after a forgery was let through", async ({
    tunnel,
    app,
  }) => {
    await tunnel.listen(["-f", app.origin, "--allow-unverified", "/h"], SECRETS);
    await tunnel.post("/h", shopify("a guess", "w1", { body: "{}" }));
    expect(await tunnel.post("/h", order("w1"))).toMatchObject(FROM_THE_APP);
  });

  test("that is forged neither passes nor settles anything", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    app.answer = { status: 500 };
    await tunnel.post("/", order("w1"));
    app.answer = {};
    expect((await tunnel.post("/", shopify("a guess", "w1"))).status).toBe(401);
    expect(await keys(creel, "forward:dead")).toEqual(["cr_1"]);
    expect(app.requests).toHaveLength(1);
  });
});

describe("the sender gets a receipt", () => {
  test("if no route takes it", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin, "--events", "orders/*"], SECRETS);
    expect(await tunnel.post("/", order("w1", { topic: "carts/update" }))).toMatchObject(RECEIPT);
    expect(await tunnel.post("/", order("w2"))).toMatchObject(FROM_THE_APP);
    expect(await answeredBy(creel, "w1")).toBe("no_route");
    expect(idsAt(app)).toEqual(["w2"]);
  });

  test("while the handler is away, and until the backlog is out", async ({
    creel,
    tunnel,
    app,
  }) => {
    await app.close();
    await tunnel.listen(["-f", app.origin], SECRETS);
    expect(await tunnel.post("/", order("w1"))).toMatchObject(RECEIPT);
    expect(await tunnel.post("/", order("w2"))).toMatchObject(RECEIPT);
    expect(await answeredBy(creel, "w1")).toBe("handler_away");
    expect(await answeredBy(creel, "w2")).toBe("backlog");

    const go = app.stall();
    await app.open();
    await app.received(1);
    expect(await tunnel.post("/", order("w3"))).toMatchObject(RECEIPT);
    expect(await answeredBy(creel, "w3")).toBe("backlog");
    go({ body: "from the app" });
    await untilForwarded(creel, 3);
    expect(await tunnel.post("/", order("w4"))).toMatchObject(FROM_THE_APP);
    expect(idsAt(app)).toEqual(["w1", "w2", "w3", "w4"]);
  });

  test("while the route is paused", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    await creel.json(["routes", "pause", app.origin]);
    expect(await tunnel.post("/", order("w1"))).toMatchObject(RECEIPT);
    expect(await answeredBy(creel, "w1")).toBe("route_paused");
    expect(app.requests).toEqual([]);
    await creel.json(["routes", "resume", app.origin]);
    await untilForwarded(creel, 1);
    expect(await tunnel.post("/", order("w2"))).toMatchObject(FROM_THE_APP);
  });

  test("or the status that it insists on, and the queue retries", async ({
    creel,
    tunnel,
    app,
  }) => {
    await tunnel.listen(["-f", app.origin, "--reply", "204"], SECRETS);
    const go = app.stall();
    expect(await tunnel.post("/a", order("w1"))).toMatchObject({ status: 204, text: "" });
    expect((await show(creel, "w1")).sender_answer).toEqual({ status: 204, by: "settings" });
    expect((await tunnel.post("/a", order("w1"))).status).toBe(204);
    expect((await tunnel.post("/a", shopify("a guess", "w2"))).status).toBe(401);

    await app.received(1);
    app.answer = {};
    go({ status: 500 });
    await untilForwarded(creel, 1);
    expect(app.urls).toEqual(["/a", "/a"]);
  });

  test("from a saved endpoint, until it is edited", async ({ creel, tunnel, app }) => {
    await tunnel.save([], SECRETS);
    await creel.listen(["-f", app.origin]);
    expect(await tunnel.post("/", order("w1"))).toMatchObject(RECEIPT);
    await untilForwarded(creel, 1);
    await creel.json(["endpoints", "edit", "tunnel", "--reply", "handler"]);
    expect(await tunnel.post("/", order("w2"))).toMatchObject(FROM_THE_APP);
    for (const reply of ["99", "101", "600", "echo"]) {
      const { status } = await creel.run(["endpoints", "edit", "tunnel", "--reply", reply]);
      expect(status, reply).toBe(2);
    }
    expect(await tunnel.post("/", order("w3"))).toMatchObject(FROM_THE_APP);
  });
});

describe("handshakes", () => {
  test("Slack's challenge is answered by the handler, or else by Creel", async ({
    creel,
    tunnel,
    app,
  }) => {
    await tunnel.listen(["-f", app.origin], SECRETS);
    expect(await tunnel.post("/", slack(SECRET, CHALLENGE))).toMatchObject(FROM_THE_APP);

    await app.close();
    // Slack's "Retry" button sends the same text again.
    for (let n = 0; n < 2; n++) {
      const reply = await tunnel.post("/", slack(SECRET, CHALLENGE));
      expect(reply).toMatchObject({ status: 200, text: "abc123" });
    }
    expect(await answeredBy(creel, "cr_2")).toBe("handshake");
    const forged = await tunnel.post("/", slack("a guess", CHALLENGE));
    expect(forged).toMatchObject({ status: 401, text: expect.not.stringContaining("abc123") });
  });

  test("with no secret, Creel answers Slack's but not Zoom's", async ({ tunnel }) => {
    await tunnel.listen([]);
    expect((await tunnel.post("/", slack(SECRET, CHALLENGE))).text).toBe("abc123");
    const body = '{"event":"endpoint.url_validation","payload":{"plainToken":"t0"}}';
    expect(await tunnel.post("/", zoom(SECRET, body))).toMatchObject(RECEIPT);
  });

  test("Zoom's is answered only once it has verified", async ({ tunnel }) => {
    await tunnel.listen(["--allow-unverified", "/open"], SECRETS);
    const body = '{"event":"endpoint.url_validation","payload":{"plainToken":"t0"}}';
    const encryptedToken = hmac(SECRET, "t0");
    const reply = await tunnel.post("/zoom", zoom(SECRET, body));
    expect(JSON.parse(reply.text)).toEqual({ plainToken: "t0", encryptedToken });

    const unsigned = { body, headers: JSON_TYPE };
    for (const request of [zoom("a guess", body), zoom(SECRET, body, seconds() - 400), unsigned]) {
      expect((await tunnel.post("/zoom", request)).status).toBe(401);
      expect((await tunnel.post("/open", request)).text).not.toContain(encryptedToken);
    }
  });

  test("Slack's ssl_check gets 200, and is not forwarded", async ({ creel, tunnel, app }) => {
    const listen = await tunnel.listen(["-f", app.origin], SECRETS);
    const check = { body: "ssl_check=1&token=abc", headers: FORM_TYPE };
    expect(await tunnel.post("/commands", check)).toMatchObject({ status: 200, text: "" });
    expect(await tunnel.post("/next", order("w1"))).toMatchObject(FROM_THE_APP);
    expect(await keys(creel, "forward:held,queued")).toEqual([]);
    expect((await listen.stop()).status).toBe(0);
    expect(app.urls).toEqual(["/next"]);
  });
});

describe("GET and HEAD", () => {
  const VERIFY = "/wa?hub.mode=subscribe&hub.challenge=1158201444";

  test("need no signature, and get none", async ({ creel, tunnel, app }) => {
    const flags = ["-f", app.origin, "-H", "X-Route: 1"];
    await tunnel.listen(flags, { ...SECRETS, CREEL_FORWARD_SECRET: "the handler's" });
    app.answer = { headers: { "content-length": 10 }, body: "1158201444" };
    expect(await tunnel.send("GET", VERIFY)).toMatchObject({ status: 200, text: "1158201444" });
    const head = await tunnel.send("HEAD", "/mail");
    expect(head).toMatchObject({ status: 200, headers: { "content-length": "10" }, text: "" });

    expect(app.requests).toMatchObject([
      { method: "GET", url: VERIFY },
      { method: "HEAD", url: "/mail" },
    ]);
    for (const { headers } of app.requests) {
      expect(Object.keys(headers).join()).not.toMatch(/signature|hmac|x-route|content-length/);
    }
    expect(await creel.json(["events", "list"])).toMatchObject([
      { method: "HEAD", hold: null },
      { method: "GET", hold: null },
    ]);
  });

  test("are shown, but never queued or made dead letters", async ({ creel, tunnel, app }) => {
    await app.close();
    const listen = await tunnel.listen(["-f", app.origin], SECRETS);
    expect((await tunnel.send("GET", VERIFY)).status).toBe(503);
    expect((await tunnel.send("HEAD", "/mail")).status).toBe(503);
    await app.open();
    app.answer = { status: 404 };
    expect((await tunnel.send("GET", "/favicon.ico")).status).toBe(404);
    app.answer = { body: "from the app" };
    expect(await tunnel.post("/next", order("w1"))).toMatchObject(FROM_THE_APP);

    expect(await keys(creel, "method:GET,HEAD")).toHaveLength(3);
    expect(await keys(creel, "forward:queued,dead,held")).toEqual([]);
    expect((await listen.stop()).status).toBe(0);
    expect(app.urls).toEqual(["/favicon.ico", "/next"]);
  });
});

describe("the port", () => {
  test("answers 401 to a forged, stale or unsigned request", async ({ creel, tunnel, app }) => {
    const listen = await tunnel.listen(["-f", app.origin], SECRETS);
    const stale = slack(SECRET, "{}", { at: seconds() - 310 });
    for (const request of [shopify("a guess", "w1"), stale, { body: "{}" }]) {
      expect((await tunnel.post("/", request)).status).toBe(401);
    }
    expect((await tunnel.send("DELETE", "/")).status).toBe(401);
    expect(await keys(creel, "forward:held")).toHaveLength(4);
    expect((await show(creel, "cr_1")).sender_answer).toEqual({ status: 401, by: "held" });
    expect(app.requests).toEqual([]);

    const late = slack(SECRET, "{}", { at: seconds() - 240 });
    expect(await tunnel.post("/", late)).toMatchObject(FROM_THE_APP);
    expect(await tunnel.post("/", order("w1"))).toMatchObject(FROM_THE_APP);
    expect((await listen.stop()).status).toBe(3);
  });

  test("refuses web pages", async ({ creel, tunnel, app }) => {
    await tunnel.listen(["-f", app.origin]);
    for (const headers of [
      { "sec-fetch-site": "cross-site" },
      { "sec-fetch-site": "same-site" },
      { origin: "https://shop.invalid" },
    ]) {
      for (const method of ["GET", "POST", "OPTIONS"]) {
        expect((await tunnel.send(method, "/", { headers })).status).toBe(403);
      }
    }
    expect([await keys(creel), app.requests]).toEqual([[], []]);
    const typedByTheUser = { headers: { "sec-fetch-site": "none" } };
    expect(await tunnel.send("GET", "/", typedByTheUser)).toMatchObject(FROM_THE_APP);
  });

  test("is on another address only with --bind, which warns", async ({ creel, tunnel, app }) => {
    const fromContainer = () => tunnel.post("/", { body: "{}", host: "127.0.0.2" });
    const bound = await tunnel.listen(["-f", app.origin, "--bind", "127.0.0.2"]);
    expect(await fromContainer()).toMatchObject(FROM_THE_APP);
    expect(await tunnel.post("/")).toMatchObject(FROM_THE_APP);
    expect((await bound.stop()).stderr).toMatch(/warning: .*Anyone who can reach/);

    const plain = await tunnel.listen(["-f", app.origin]);
    await expect(fromContainer()).rejects.toMatchObject({ code: "ECONNREFUSED" });
    expect((await plain.stop()).stderr).not.toContain("Anyone who can reach");
    const wrong = await creel.run(["listen", "--port", `${tunnel.port}`, "--bind", "docker"]);
    expect(wrong).toMatchObject({ status: 2, stderr: expect.stringContaining("--bind") });
  });

  test("serves one run at a time, and keeps its events", async ({ creel, tunnel, app }) => {
    const first = await tunnel.listen(["-f", app.origin]);
    const second = await creel.run(["listen", "--port", `${tunnel.port}`, "-f", app.origin]);
    expect(second.status).toBe(1);
    expect(second.stderr).toContain(`already listens on port ${tunnel.port}`);
    expect(await tunnel.post("/a")).toMatchObject(FROM_THE_APP);
    await first.stop();

    await tunnel.listen(["-f", app.origin]);
    expect(await tunnel.post("/b")).toMatchObject(FROM_THE_APP);
    expect(await keys(creel, `endpoint:port-${tunnel.port}`)).toEqual(["cr_1", "cr_2"]);
    expect(app.urls).toEqual(["/a", "/b"]);
  });
});
