import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import http from "node:http";
import { networkInterfaces } from "node:os";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf, numbered } from "../support/sandbox.js";
import { serve } from "../support/server.js";

describe("a target on localhost", () => {
  test.for(["127.0.0.1", "::1"])(
    "reaches a handler on %s only",
    async (host, { creel, endpoint, startHandler, skip }) => {
      const addresses = Object.values(networkInterfaces()).flat();
      skip(!addresses.some(({ address }) => address === host), `this computer has no ${host}`);
      const handler = await startHandler({ host });
      await endpoint.publish(numbered(1));
      await creel.drain(["-f", `localhost:${handler.port}`, "--patience", "5s"], endpoint.env);
      expect(handler.ids).toEqual(["m0"]);
    },
  );

  test("with no handler keeps its events, uses no attempt, and flows on its return", async ({
    creel,
    endpoint,
    handler,
  }) => {
    await handler.close();
    await endpoint.publish(numbered(2));
    const run = await creel.drain(["-f", handler.url, "--patience", "2s"], endpoint.env);
    expect(run.status).toBe(1);
    expect(run.stderr).toMatch(new RegExp(`nothing listens on port ${handler.port}`, "i"));
    expect(await creel.json(["events", "show", "m0"])).toMatchObject([
      { forward: "queued", forwards: [{ attempts: [] }] },
    ]);

    const listen = await creel.listen(["-f", handler.url], endpoint.env);
    await listen.row({ kind: "problem", code: "handler_away" });
    await handler.open();
    expect(idsOf(await handler.received(2))).toEqual(["m0", "m1"]);
  });
});

describe("on the wire", () => {
  const values = ({ rawHeaders }, name) =>
    rawHeaders.filter(
      (_, index) => index % 2 === 1 && rawHeaders[index - 1].toLowerCase() === name,
    );

  test("a message's own framing and hop-by-hop headers are shown, not sent", async ({
    creel,
    endpoint,
    handler,
  }) => {
    const hopByHop = [
      ["transfer-encoding", "chunked"],
      ["connection", "x-hop"],
      ["x-hop", "1"],
      ["keep-alive", "timeout=5"],
      ["upgrade", "h2c"],
    ];
    const headers = [
      ["content-length", "99"],
      ["host", "relay.example"],
      ["x-kept", "yes"],
      ...hopByHop,
    ];
    await endpoint.publish({ id: "m0", event_type: "ping", body: '"Zoë"', headers });
    await creel.drain(["-f", handler.url], endpoint.env);

    const [request] = handler.requests;
    expect(request).toMatchObject({ body: Buffer.from('"Zoë"'), verified: true });
    expect(values(request, "content-length")).toEqual(["6"]);
    expect(values(request, "host")).toEqual([`localhost:${handler.port}`]);
    expect(values(request, "x-kept")).toEqual(["yes"]);
    for (const [name, value] of hopByHop) expect(values(request, name)).not.toContain(value);
    const [shown] = await creel.json(["events", "show", "m0"]);
    expect(shown.headers).toEqual(expect.arrayContaining(headers));
  });

  test("a route's Host is the only one", async ({ creel, endpoint, handler }) => {
    await endpoint.publish({
      event_type: "ping",
      body: "{}",
      headers: [["host", "relay.example"]],
    });
    await creel.drain(["-f", handler.url, "-H", "Host: app.test"], endpoint.env);
    expect(values(handler.requests[0], "host")).toEqual(["app.test"]);
  });
});

describe("with HTTP_PROXY and HTTPS_PROXY", () => {
  /** A proxy that notes each request and refuses it. */
  async function refusingProxy() {
    const requests = [];
    const refuse = (request) => {
      requests.push(request);
      request.socket.on("error", () => {}).end("HTTP/1.1 403 Forbidden\r\n\r\n");
    };
    const origin = await serve(http.createServer(refuse).on("connect", refuse));
    return { requests, env: { HTTP_PROXY: origin, HTTPS_PROXY: origin } };
  }

  test("a remote poll goes through the proxy, which is not shown the token", async ({ creel }) => {
    const proxy = await refusingProxy();
    const listen = await creel.listen([], {
      ...proxy.env,
      HOOKBASE_POLL_URL: "https://provider.invalid/v1/poll/one",
      HOOKBASE_POLL_TOKEN: "whpoll_token",
    });
    await listen.row({ kind: "problem", code: "provider_away" });
    expect(proxy.requests[0]).toMatchObject({ method: "CONNECT", url: "provider.invalid:443" });
    expect(proxy.requests[0].rawHeaders.join()).not.toContain("whpoll_");
  });

  test("loopback traffic never does", async ({ creel, endpoint, handler }) => {
    const proxy = await refusingProxy();
    await endpoint.publish(numbered(1));
    await creel.drain(["-f", handler.url, "--patience", "5s"], { ...endpoint.env, ...proxy.env });
    expect(proxy.requests).toHaveLength(0);
    expect(handler.ids).toEqual(["m0"]);
  });
});

describe("a self-signed certificate", () => {
  function selfSigned({ folder }) {
    const request = "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256";
    const subject = "-subj /CN=localhost -addext subjectAltName=DNS:localhost";
    const args = `${request} ${subject} -keyout key.pem -out cert.pem`.split(" ");
    execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
    return { key: readFileSync(`${folder}/key.pem`), cert: readFileSync(`${folder}/cert.pem`) };
  }

  test("on the handler is a clear error", async ({ creel, endpoint, startHandler }) => {
    const handler = await startHandler({ tls: selfSigned(creel) });
    await endpoint.publish(numbered(1));
    const listen = await creel.listen(["-f", handler.url], endpoint.env);
    await listen.until("the cause", () => /certificate/i.test(listen.stdout));
    expect(listen.stdout).toContain("its certificate is self-signed");
    expect(handler.ids).toEqual([]);
  });

  test("is accepted with --skip-verify, in a retry and a replay too", async ({
    creel,
    endpoint,
    startHandler,
  }) => {
    const handler = await startHandler({ tls: selfSigned(creel) });
    handler.answer = () => (handler.requests.length === 1 ? 500 : 200);
    await creel.addEndpoint("shop", endpoint);
    await creel.json(["routes", "add", handler.url, "--skip-verify"]);
    await endpoint.publish(numbered(1));

    await creel.drain([]);
    await creel.json(["events", "replay", "m0"]);
    await creel.drain([]);
    expect(handler.ids).toEqual(["m0", "m0", "m0"]);
  });

  test("on the provider is refused even with --skip-verify", async ({
    creel,
    endpoint,
    handler,
    startHandler,
  }) => {
    const impostor = await startHandler({ tls: selfSigned(creel) });
    const env = { ...endpoint.env, HOOKBASE_POLL_URL: impostor.url };
    const listen = await creel.listen(["-f", handler.url, "--skip-verify"], env);
    expect((await listen.row({ kind: "problem" })).message).toContain("is self-signed");
    expect(impostor.requests).toEqual([]);
  });
});
