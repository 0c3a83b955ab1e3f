// Vendors that push: what each one sends, and an app that checks it with the vendor's own library.

import { createHash, generateKeyPairSync, randomBytes, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import express from "express";
import { reservePort } from "./ports.js";
import { hmac } from "./tunnel.js";

/** The tunnel's address, which is registered at each vendor. Nothing connects to it. */
export const PUBLIC_ORIGIN = "https://shop.tunnel.example";
const TUNNEL_HEADERS = {
  host: new URL(PUBLIC_ORIGIN).host,
  "x-forwarded-host": new URL(PUBLIC_ORIGIN).host,
  "x-forwarded-proto": "https",
  "x-forwarded-for": "203.0.113.7",
};

/** Every body has this name in it, for edits and forgeries to change. */
export const CUSTOMER = "Ada";
const TEXT = `${CUSTOMER} Brontë & co`;
const FORM = { "content-type": "application/x-www-form-urlencoded" };

/**
 * - `name`: the end of its path, if the scheme has more than one row.
 * - `type`, `hasId`: what Creel should find in the request.
 * - `timeLimit`: the age in seconds past which the verifier refuses a request.
 * - `makeKeys`: gives the `secret` that the developer gets, and the `key` that the vendor signs with.
 * - `request`: gives the unsigned request. A body that is not text is sent as JSON.
 * - `sign`: gives the signature's headers.
 * - `verifier`: loads the vendor's library, and gives a function that judges an Express request.
 */
const ROWS = [
  {
    scheme: "shopify",
    type: "orders/create",
    request: ({ id }) => shopifyOrder("x-shopify", id),
    sign: ({ key, body }) => ({ "x-shopify-hmac-sha256": hmac(key, body, "base64") }),
    verifier: shopifyVerifier,
  },
  {
    scheme: "shopify",
    name: "shopify-without-x",
    type: "orders/create",
    request: ({ id }) => shopifyOrder("shopify", id),
    sign: ({ key, body }) => ({ "shopify-hmac-sha256": hmac(key, body, "base64") }),
    verifier: shopifyVerifier,
  },
  {
    scheme: "slack",
    type: "app_mention",
    timeLimit: 300,
    request: ({ id }) => ({
      body: {
        type: "event_callback",
        team_id: "T0001",
        event_id: id,
        event: { type: "app_mention", user: "U0001", channel: "C0001", text: TEXT },
      },
    }),
    sign: ({ key, body, seconds }) => ({
      "x-slack-request-timestamp": seconds,
      "x-slack-signature": `v0=${hmac(key, `v0:${seconds}:${body}`, "hex")}`,
    }),
    async verifier(signingSecret) {
      const { isValidSlackRequest } = await import("@slack/bolt");
      return ({ text, headers }) => isValidSlackRequest({ signingSecret, body: text, headers });
    },
  },
  {
    scheme: "twilio",
    type: "delivered",
    request: ({ id }) => ({
      query: "?shop=7",
      headers: { ...FORM, "i-twilio-idempotency-token": id },
      // Out of order and with a repeated name, since the signature sorts them and drops repeats.
      body: new URLSearchParams([
        ["To", "+15005550006"],
        ["MessageStatus", "delivered"],
        ["MessageSid", "SM0123456789abcdef0123456789abcdef"],
        ["Tag", "b"],
        ["Tag", "a"],
        ["Tag", "b"],
        ["Body", TEXT],
      ]).toString(),
    }),
    sign({ key, url, body, hash = "sha1" }) {
      const form = new URLSearchParams(body);
      const fields = distinct(form.keys()).flatMap((name) =>
        distinct(form.getAll(name)).map((value) => name + value),
      );
      return { "x-twilio-signature": hmac(key, url + fields.join(""), "base64", hash) };
    },
    async verifier(secret) {
      const { validateRequest } = (await import("twilio")).default;
      return (request) =>
        validateRequest(secret, request.get("x-twilio-signature"), urlOf(request), request.body);
    },
  },
  {
    scheme: "twilio",
    name: "twilio-json",
    type: "completed",
    request({ id }) {
      const body = JSON.stringify({ CallStatus: "completed", CallerName: TEXT });
      const query = `?bodySHA256=${createHash("sha256").update(body).digest("hex")}`;
      return { query, headers: { "i-twilio-idempotency-token": id }, body };
    },
    sign: ({ key, url, hash = "sha1" }) => ({
      "x-twilio-signature": hmac(key, url, "base64", hash),
    }),
    async verifier(secret) {
      const { validateRequestWithBody: validate } = (await import("twilio")).default;
      return (request) =>
        validate(secret, request.get("x-twilio-signature"), urlOf(request), request.text);
    },
  },
  {
    scheme: "paddle",
    type: "customer.created",
    timeLimit: 5,
    request: ({ id }) => ({
      body: {
        event_id: id,
        event_type: "customer.created",
        notification_id: "ntf_01",
        data: { id: "ctm_01", name: TEXT },
      },
    }),
    sign: ({ key, body, seconds }) => ({
      "paddle-signature": `ts=${seconds};h1=${hmac(key, `${seconds}:${body}`, "hex")}`,
    }),
    async verifier(secret) {
      const { Paddle } = await import("@paddle/paddle-node-sdk");
      const { webhooks } = new Paddle("unused");
      return ({ text, headers }) =>
        webhooks.isSignatureValid(text, secret, headers["paddle-signature"]);
    },
  },
  {
    scheme: "linear",
    type: "Issue.create",
    timeLimit: 60,
    hasTimeInBody: true,
    request: ({ id, at }) => ({
      headers: { "linear-delivery": id, "linear-event": "Issue" },
      body: {
        action: "create",
        type: "Issue",
        data: { id: "issue-1", title: TEXT },
        webhookId: "the-same-for-every-event",
        webhookTimestamp: at,
      },
    }),
    sign: ({ key, body }) => ({ "linear-signature": hmac(key, body, "hex") }),
    async verifier(secret) {
      const { LinearWebhookClient } = await import("@linear/sdk/webhooks");
      const client = new LinearWebhookClient(secret);
      return ({ rawBody, headers }) => client.verify(rawBody, headers["linear-signature"]);
    },
  },
  {
    scheme: "gitlab",
    type: "push",
    coversBody: false,
    request: gitlabPush,
    sign: ({ key }) => ({ "x-gitlab-token": key }),
    // GitLab has no library for this.
    verifier: (secret) => (request) => request.get("x-gitlab-token") === secret,
  },
  {
    scheme: "standard",
    name: "gitlab-19",
    type: "push",
    timeLimit: 300,
    makeKeys() {
      const key = randomBytes(32);
      return { key, secret: `whsec_${key.toString("base64")}` };
    },
    request: gitlabPush,
    sign: ({ key, id, body, seconds }) => ({
      "webhook-id": id,
      "webhook-timestamp": seconds,
      "webhook-signature": `v1,${hmac(key, `${id}.${seconds}.${body}`, "base64")}`,
    }),
    async verifier(secret) {
      const { Webhook } = await import("standardwebhooks");
      return ({ text, headers }) => new Webhook(secret).verify(text, headers);
    },
  },
  {
    scheme: "square",
    type: "customer.created",
    request: ({ id }) => ({
      body: {
        merchant_id: "M0001",
        type: "customer.created",
        event_id: id,
        data: { type: "customer", id: "C0001", object: { customer: { given_name: TEXT } } },
      },
    }),
    sign: ({ key, url, body }) => ({
      "x-square-hmacsha256-signature": hmac(key, url + body, "base64"),
    }),
    async verifier(signatureKey, notificationUrl) {
      const { WebhooksHelper } = await import("square");
      return ({ text, headers }) =>
        WebhooksHelper.verifySignature({
          requestBody: text,
          signatureHeader: headers["x-square-hmacsha256-signature"],
          signatureKey,
          notificationUrl,
        });
    },
  },
  {
    scheme: "hubspot",
    type: "contact.propertyChange",
    hasId: false,
    timeLimit: 300,
    request: ({ id }) => ({
      body: [
        {
          eventId: 100,
          subscriptionType: "contact.propertyChange",
          sourceId: id,
          propertyName: "firstname",
          propertyValue: TEXT,
        },
      ],
    }),
    sign: ({ key, url, body, at }) => ({
      "x-hubspot-request-timestamp": at,
      "x-hubspot-signature-v3": hmac(key, `POST${url}${body}${at}`, "base64"),
    }),
    async verifier(clientSecret, url) {
      const { Signature } = await import("@hubspot/api-client");
      return ({ method, text, headers }) =>
        Signature.isValid({
          signatureVersion: "v3",
          signature: headers["x-hubspot-signature-v3"],
          timestamp: Number(headers["x-hubspot-request-timestamp"]),
          requestBody: text,
          clientSecret,
          method,
          url,
        });
    },
  },
  {
    scheme: "zoom",
    type: "meeting.started",
    request: ({ id, at }) => ({
      headers: { "x-zm-trackingid": id },
      body: { event: "meeting.started", event_ts: at, payload: { object: { topic: TEXT } } },
    }),
    sign: ({ key, body, seconds }) => ({
      "x-zm-request-timestamp": seconds,
      "x-zm-signature": `v0=${hmac(key, `v0:${seconds}:${body}`, "hex")}`,
    }),
    // Zoom's library has no open licence. Like this one, it prints the JSON again.
    verifier: (secret) => (request) => {
      const text = `v0:${request.get("x-zm-request-timestamp")}:${JSON.stringify(request.body)}`;
      return request.get("x-zm-signature") === `v0=${hmac(secret, text, "hex")}`;
    },
  },
  {
    scheme: "sendgrid",
    type: "delivered",
    hasId: false,
    onlyVendorSigns: true,
    makeKeys() {
      const { privateKey: key, publicKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
      return { key, secret: publicKey.export({ type: "spki", format: "der" }).toString("base64") };
    },
    // SendGrid ends the body with a line break, which is signed too.
    request: ({ id }) => ({
      body: `${JSON.stringify([{ event: "delivered", sg_event_id: id, category: [TEXT] }])}\r\n`,
    }),
    sign({ key, body, seconds }) {
      const signature = sign("sha256", Buffer.from(seconds + body), key);
      return {
        "x-twilio-email-event-webhook-timestamp": seconds,
        "x-twilio-email-event-webhook-signature": signature.toString("base64"),
      };
    },
    async verifier(secret) {
      const { EventWebhook, EventWebhookHeader: Header } = await import("@sendgrid/eventwebhook");
      const webhook = new EventWebhook();
      const key = webhook.convertPublicKeyToECDSA(secret);
      return (request) =>
        webhook.verifySignature(
          key,
          request.rawBody,
          request.get(Header.SIGNATURE()),
          request.get(Header.TIMESTAMP()),
        );
    },
  },
  {
    scheme: "discord",
    type: "2",
    onlyVendorSigns: true,
    makeKeys() {
      const { privateKey: key, publicKey } = generateKeyPairSync("ed25519");
      const spki = publicKey.export({ type: "spki", format: "der" });
      return { key, secret: spki.subarray(-32).toString("hex") };
    },
    request: ({ id }) => ({
      body: { id, type: 2, data: { name: "greet", options: [{ name: "who", value: TEXT }] } },
    }),
    sign: ({ key, body, seconds }) => ({
      "x-signature-timestamp": seconds,
      "x-signature-ed25519": sign(null, Buffer.from(seconds + body), key).toString("hex"),
    }),
    async verifier(key) {
      const { verifyKey } = await import("discord-interactions");
      return ({ rawBody, headers }) =>
        verifyKey(rawBody, headers["x-signature-ed25519"], headers["x-signature-timestamp"], key);
    },
  },
  {
    scheme: "meta",
    type: "page",
    hasId: false,
    request: ({ id }) => ({
      body: {
        object: "page",
        entry: [{ id: "1001", messaging: [{ message: { mid: id, text: TEXT } }] }],
      },
    }),
    sign: ({ key, body }) => ({
      "x-hub-signature": `sha1=${hmac(key, body, "hex", "sha1")}`,
      "x-hub-signature-256": `sha256=${hmac(key, body, "hex")}`,
    }),
    // Meta has no library for this, and signs as GitHub does.
    async verifier(secret) {
      const { verify } = await import("@octokit/webhooks-methods");
      return ({ text, headers }) => verify(secret, text, headers["x-hub-signature-256"]);
    },
  },
  {
    scheme: "workos",
    type: "user.created",
    timeLimit: 180,
    request: ({ id }) => ({
      body: { id, event: "user.created", data: { object: "user", id: "user_01", name: TEXT } },
    }),
    sign: ({ key, body, at }) => ({
      "workos-signature": `t=${at}, v1=${hmac(key, `${at}.${body}`, "hex")}`,
    }),
    async verifier(secret) {
      const { WorkOS } = await import("@workos-inc/node");
      const { webhooks } = new WorkOS("unused");
      return ({ body, headers }) =>
        webhooks.verifyHeader({ payload: body, sigHeader: headers["workos-signature"], secret });
    },
  },
  {
    scheme: "line",
    type: "message",
    hasId: false,
    request: ({ id }) => ({
      body: {
        destination: "U0001",
        events: [{ type: "message", webhookEventId: id, message: { type: "text", text: TEXT } }],
      },
    }),
    sign: ({ key, body }) => ({ "x-line-signature": hmac(key, body, "base64") }),
    async verifier(secret) {
      const { validateSignature } = await import("@line/bot-sdk");
      return ({ rawBody, headers }) =>
        validateSignature(rawBody, secret, headers["x-line-signature"]);
    },
  },
  {
    scheme: "notion",
    type: "page.created",
    request: ({ id }) => ({
      body: { id, workspace_name: TEXT, type: "page.created", entity: { id: "p1", type: "page" } },
    }),
    sign: ({ key, body }) => ({ "x-notion-signature": `sha256=${hmac(key, body, "hex")}` }),
    async verifier(verificationToken) {
      const { verifyWebhookSignature: verify } = await import("@notionhq/client");
      return ({ text, headers }) =>
        verify({ body: text, signature: headers["x-notion-signature"], verificationToken });
    },
  },
  {
    scheme: "razorpay",
    type: "payment.captured",
    request: ({ id }) => ({
      headers: { "x-razorpay-event-id": id },
      body: {
        entity: "event",
        event: "payment.captured",
        contains: ["payment"],
        payload: { payment: { entity: { id: "pay_01", amount: 50000, description: TEXT } } },
      },
    }),
    sign: ({ key, body }) => ({ "x-razorpay-signature": hmac(key, body, "hex") }),
    async verifier(secret) {
      const { validateWebhookSignature } = (await import("razorpay")).default;
      return ({ text, headers }) =>
        validateWebhookSignature(text, headers["x-razorpay-signature"], secret);
    },
  },
];

/** The rows with their defaults, a path and keys. */
export const VENDORS = ROWS.map((row) => {
  const vendor = { name: row.scheme, hasId: true, coversBody: true, makeKeys, ...row };
  // A scheme has one secret, however many rows it has.
  const first = ROWS.find(({ scheme }) => scheme === row.scheme);
  first.keys ??= vendor.makeKeys();
  return { ...vendor, ...first.keys, path: `/webhooks/${vendor.name}` };
});

/** `CREEL_SECRET_<SCHEME>` for every vendor. */
export const SECRETS = Object.fromEntries(
  VENDORS.map(({ scheme, secret }) => [`CREEL_SECRET_${scheme.toUpperCase()}`, secret]),
);

export function vendorNamed(name) {
  return VENDORS.find((vendor) => vendor.name === name);
}

/**
 * A request as it leaves the tunnel, signed `age` seconds ago. `content` replaces the row's own
 * request, and any other option goes to the row's `sign`.
 */
export function signedRequest(vendor, { age = 0, content, ...options } = {}) {
  const id = randomUUID();
  const at = Date.now() - age * 1000;
  const { query = "", headers, body: value } = content ?? vendor.request({ id, at });
  const body = typeof value === "string" ? value : JSON.stringify(value);
  const path = vendor.path + query;
  const signature = vendor.sign({
    key: vendor.key,
    url: PUBLIC_ORIGIN + path,
    seconds: `${Math.floor(at / 1000)}`,
    ...{ id, at, body, ...options },
  });
  const all = { ...TUNNEL_HEADERS, "content-type": "application/json", ...headers, ...signature };
  return { id, path, headers: all, body };
}

/** Not `fetch`, which cannot set `Host`. */
export async function deliver(port, { path, headers, body }) {
  const options = { host: "127.0.0.1", port, method: "POST", path, headers, agent: false };
  const [reply] = await once(http.request(options).end(body), "response");
  const text = Buffer.concat(await reply.toArray()).toString();
  return { status: reply.statusCode, type: reply.headers["content-type"], text };
}

/** Express's parsers. They also keep the bytes, as `rawBody` and `text`, for the verifiers. */
export function bodyParsers() {
  const verify = (request, _, rawBody) => Object.assign(request, { rawBody, text: `${rawBody}` });
  return [express.json({ verify }), express.urlencoded({ verify })];
}

/** A developer's Express app, with each vendor's verifier on a path of its own. */
export class VendorApp {
  /** `{ path, body, accepted }` for each request, in order of arrival. */
  requests = [];
  #server;

  /**
   * With `isPublic`, the tunnel's address is the one in the app's settings. Otherwise its own is.
   * `only` names the vendors to load, if not all.
   */
  static async start({ isPublic = true, trustProxy = false, only } = {}) {
    const app = new VendorApp();
    app.port = await reservePort();
    app.url = `http://localhost:${app.port}`;
    const routes = express().set("trust proxy", trustProxy).use(bodyParsers());
    for (const { name, path, secret, verifier } of only?.map(vendorNamed) ?? VENDORS) {
      const verify = await verifier(secret, (isPublic ? PUBLIC_ORIGIN : app.url) + path);
      routes.post(path, async (request, response) => {
        const accepted = await passes(() => verify(request));
        app.requests.push({ path, body: request.text, accepted });
        response.status(accepted ? 200 : 403).send(`${name} ${accepted ? "accepted" : "refused"}`);
      });
    }
    app.#server = http.createServer(routes);
    await app.open();
    return app;
  }

  /** Gives the requests since the last call. */
  take() {
    return this.requests.splice(0);
  }

  /** Starts listening: after `close`, on the same port. */
  async open() {
    await once(this.#server.listen(this.port, "127.0.0.1"), "listening");
  }

  close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    return closed;
  }
}

/** Some verifiers refuse by returning false, and some by throwing. */
async function passes(verify) {
  try {
    return Boolean(await verify());
  } catch {
    return false;
  }
}

function makeKeys() {
  // It looks like hex and like base64, and must be decoded as neither.
  const secret = randomBytes(16).toString("hex");
  return { secret, key: secret };
}

function distinct(values) {
  return [...new Set(values)].toSorted();
}

/** The URL as Express sees it, which depends on `trust proxy`. */
function urlOf(request) {
  return `${request.protocol}://${request.get("host")}${request.originalUrl}`;
}

function shopifyOrder(prefix, id) {
  return {
    headers: {
      [`${prefix}-topic`]: "orders/create",
      [`${prefix}-shop-domain`]: "shop.myshopify.com",
      [`${prefix}-api-version`]: "2026-01",
      [`${prefix}-webhook-id`]: id,
    },
    // Parsing and printing it again would change the number and the slash.
    body: `{"id":820982911946154508,"token":"${id}","note":"${TEXT} 1\\/2"}`,
  };
}

async function shopifyVerifier(apiSecretKey) {
  await import("@shopify/shopify-api/adapters/node");
  const { shopifyApi, LogSeverity } = await import("@shopify/shopify-api");
  const { webhooks } = shopifyApi({
    apiKey: "unused",
    apiSecretKey,
    apiVersion: "2026-01",
    hostName: TUNNEL_HEADERS.host,
    isEmbeddedApp: false,
    logger: { level: LogSeverity.Error },
  });
  return async (request) =>
    (await webhooks.validate({ rawBody: request.text, rawRequest: request })).valid;
}

function gitlabPush({ id }) {
  return {
    headers: { "x-gitlab-event": "Push Hook", "idempotency-key": id },
    body: { object_kind: "push", event_name: "push", ref: "refs/heads/main", user_name: TEXT },
  };
}
