import { once } from "node:events";
import http from "node:http";
import { sign } from "@octokit/webhooks-methods";
import * as standard from "standardwebhooks";
import Stripe from "stripe";
import * as svix from "svix";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { serve } from "../support/server.js";

const SECRET = `whsec_${Buffer.from("the secret of the sender").toString("base64")}`;
const HANDLER_SECRET = `whsec_${Buffer.from("the secret of the handler").toString("base64")}`;
const ID = "evt_1";
const BODY = `{ "id":"${ID}","type":"order.paid","action":"paid","price":1.10,"name":"Zoë" }\n`;
const MEGABYTE = 2 ** 20;

function signWith({ Webhook }, prefix, id = ID) {
  const at = new Date();
  return {
    [`${prefix}-id`]: id,
    [`${prefix}-timestamp`]: Math.floor(at.getTime() / 1000),
    [`${prefix}-signature`]: new Webhook(SECRET).sign(id, at, BODY),
  };
}

const SIGNERS = {
  standard: () => signWith(standard, "webhook"),
  svix: () => signWith(svix, "svix"),
  stripe: () => ({
    "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload: BODY, secret: SECRET }),
  }),
  github: async () => ({
    "x-github-delivery": ID,
    "x-github-event": "order",
    "x-hub-signature-256": await sign(SECRET, BODY),
  }),
};

test.for(Object.keys(SIGNERS))(
  "a request signed by the library of %s is valid and signed again, and a forged one is held",
  async (scheme, { creel, startHandler }) => {
    const url = await creel.addLocal({ CREEL_SIGNING_SECRET: SECRET });
    const handler = await startHandler({ secret: HANDLER_SECRET, scheme });
    const listen = await creel.listen(["-f", handler.url], {
      CREEL_FORWARD_SECRET: HANDLER_SECRET,
    });
    const headers = { ...(await SIGNERS[scheme]()), "content-type": "application/json" };

    expect(await post(url, BODY)).toMatchObject({ status: 200, held: true });
    // It has the id of the true event, which must still get through.
    const altered = BODY.replace("1.10", "0.01");
    expect(await post(url, altered, headers)).toMatchObject({ status: 200, held: true });
    expect(await post(url, BODY, headers)).toMatchObject({ status: 200, held: false });
    expect(await post(url, BODY, headers)).toMatchObject({ status: 200, duplicate: true });
    await listen.row({ kind: "attempt" });
    expect(await creel.json(["events", "list"])).toMatchObject([
      { id: ID, type: "order.paid", scheme, signature: "valid", forward: "ok" },
      { id: ID, signature: "invalid", forward: "held" },
      { signature: "invalid", hold: "missing_signature", forward: "held" },
    ]);

    expect((await listen.stop()).status).toBe(3);
    expect(handler.requests).toMatchObject([{ body: Buffer.from(BODY), verified: true }]);
  },
);

test("with no secret, any bytes and their headers reach the handler as they came", async ({
  creel,
  handler,
}) => {
  const url = await creel.addLocal();
  const listen = await creel.listen(["-f", handler.url]);
  expect(listen.rows[0].urls).toEqual({ inbox: url });
  await listen.until("the URL", () => listen.stderr.includes(`inbox takes POSTs at ${url}`));

  const body = Buffer.from(Array.from({ length: 512 }, (_, n) => n % 256));
  const headers = { "content-type": "application/octet-stream", "x-shop": "7" };
  await post(`${url}any/path`, body, headers);
  expect(await handler.received(1)).toMatchObject([{ body, headers }]);
  const { key, signature } = await listen.row({ kind: "event" });
  expect(signature).toBe("unchecked");
  expect((await creel.run(["events", "body", key])).bytes).toEqual(body);
  expect(await creel.json(["endpoints", "list"])).toMatchObject([
    { state: "live", polls_used: null, poll_budget: null, next_poll_at: null },
  ]);
});

test("it refuses a web page, and a body past the limit", async ({ creel }) => {
  const url = await creel.addLocal();
  await creel.json(["endpoints", "edit", "inbox", "--max-message-mb", "1"]);
  await creel.listen([]);

  for (const origin of ["https://shop.invalid", "http://localhost:1", "null"]) {
    expect(await post(url, BODY, { origin }), origin).toMatchObject({ status: 403 });
  }
  const announced = { "content-length": MEGABYTE + 1 };
  expect(await post(url, "", announced)).toMatchObject({ status: 413 });
  const unannounced = { "transfer-encoding": "chunked" };
  expect(await post(url, Buffer.alloc(MEGABYTE + 1), unannounced)).toMatchObject({ status: 413 });
  expect(await creel.find()).toEqual([]);

  expect(await post(url, Buffer.alloc(MEGABYTE))).toMatchObject({ status: 200 });
});

test("every request that was answered survives a SIGKILL", async ({ creel }) => {
  const url = await creel.addLocal();
  const listen = await creel.listen([]);
  const answered = [];
  const keepSending = async (_, sender) => {
    for (let n = 0; ; n++) {
      const id = `m${sender}-${n}`;
      const reply = await post(url, BODY, { "webhook-id": id }).catch(() => undefined);
      if (!reply) return;
      expect(reply.status).toBe(200);
      if (answered.push(id) === 100) listen.signal("SIGKILL");
    }
  };
  await Promise.all(Array.from({ length: 16 }, keepSending));

  expect((await listen.exited).status).toBe("SIGKILL");
  const stored = await creel.json(["events", "list", "--limit", "0"]);
  expect(stored.map((event) => event.id)).toEqual(expect.arrayContaining(answered));
});

test("requests that arrive together get their own answers, and each is forwarded once", async ({
  creel,
  handler,
}) => {
  const url = await creel.addLocal({ CREEL_SIGNING_SECRET: SECRET });
  const listen = await creel.listen(["-f", handler.url]);
  const ids = Array.from({ length: 60 }, (_, n) => `evt_${n}`);
  const send = (id, body) => post(url, body, signWith(standard, "webhook", id));
  const answers = await Promise.all(
    ids.map((id) => Promise.all([send(id, BODY), send(id, "forged"), send(id, BODY)])),
  );

  for (const [first, forged, second] of answers) {
    expect([first.duplicate, second.duplicate].sort()).toEqual([false, true]);
    expect([first.held, second.held]).toEqual([false, false]);
    expect(forged).toMatchObject({ duplicate: false, held: true });
  }
  await handler.received(ids.length);
  await listen.stop();
  const forwarded = handler.requests.map(({ headers }) => headers["webhook-id"]);
  const stored = await creel.json(["events", "list", "--limit", "0", "signature:valid"]);
  expect(forwarded).toEqual(stored.map(({ id }) => id).reverse());
  expect(forwarded.toSorted()).toEqual(ids.toSorted());
});

test("a port that is taken is a problem, and is not announced", async ({ creel }) => {
  const taken = await serve(http.createServer());
  const add = ["endpoints", "add", "inbox", "--provider", "local", "--url", taken];
  const terminal = creel.startOnTerminal(add);
  await terminal.typeHidden("Signing secret", "");
  expect((await terminal.exited).status, terminal.stdout).toBe(0);
  expect(terminal.stdout).not.toMatch(/token|poll|Hookbase/i);

  const listen = await creel.listen([]);
  expect(await listen.row({ kind: "problem" })).toMatchObject({ code: "port_taken" });
  expect(listen.rows[0]).not.toHaveProperty("urls");
});

test("a POSTed event is shown as received, with its time of arrival", async ({ creel }) => {
  const url = await creel.addLocal();
  await creel.listen([]);
  await post(url, BODY);
  const { stdout: list } = await creel.run(["events", "list"]);
  expect(list).toMatch(/\ncr_1 +\d{4}-\d\d-\d\d [\d:]{8} +inbox .* received\n$/);
  const { stdout: page } = await creel.run(["events", "show", "cr_1"]);
  expect(page).toMatch(/Origin +received\nOccurred +\d{4}-/);
  expect(await creel.json(["events", "list"])).toMatchObject([
    { origin: "pulled", occurred_at: null },
  ]);
});

/** Not `fetch`, which sets the length and the encoding itself. */
async function post(url, body, headers = {}) {
  const request = http.request(url, { method: "POST", headers, agent: false }).end(body);
  const [reply] = await once(request, "response");
  request.on("error", () => {});
  const answer = JSON.parse(Buffer.concat(await reply.toArray()));
  return { status: reply.statusCode, ...answer };
}
