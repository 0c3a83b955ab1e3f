// biome-ignore-all lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from that pattern.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import http from "node:http";
import { test as base } from "./fixtures.js";
import { reservePort } from "./ports.js";
import { waitFor } from "./wait.js";

export const JSON_TYPE = { "content-type": "application/json" };
export const FORM_TYPE = { "content-type": "application/x-www-form-urlencoded" };

/** The usual `test`, with a developer's `app`, and a `tunnel` that plays the vendors. */
export const test = base.extend({
  startApp: async ({}, use) => {
    const apps = [];
    await use(async () => {
      const app = new App(await reservePort());
      apps.push(app);
      await app.open();
      return app;
    });
    await Promise.all(apps.map((app) => app.close()));
  },

  app: async ({ startApp }, use) => use(await startApp()),

  tunnel: async ({ creel }, use) => use(new Tunnel(creel, await reservePort())),
});

/** A whole web application: unlike `Handler`, it takes any method and can break off an answer. */
class App {
  /** `{ method, url, headers, body, text }` for each request, in order of arrival. */
  requests = [];
  /** `{ status, headers, body }`, or a function of the request and the response that promises one. */
  answer = { body: "from the app" };
  #server = http.createServer((request, response) => this.#serve(request, response));

  constructor(port) {
    this.port = port;
    this.origin = `http://127.0.0.1:${port}`;
  }

  get urls() {
    return this.requests.map((request) => request.url);
  }

  get last() {
    return this.requests.at(-1);
  }

  async received(count) {
    const what = () => `${count} requests at the app, which has ${this.requests.length}`;
    await waitFor(what, () => this.requests.length >= count);
    return this.requests;
  }

  /** Keeps each request waiting, until the function that this returns is given their answer. */
  stall() {
    let go;
    const answer = new Promise((resolve) => {
      go = resolve;
    });
    this.answer = () => answer;
    return go;
  }

  open() {
    return once(this.#server.listen(this.port, "127.0.0.1"), "listening");
  }

  close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    return closed;
  }

  async #serve(incoming, response) {
    const { method, url, headers } = incoming;
    const body = Buffer.concat(await incoming.toArray().catch(() => []));
    const request = { method, url, headers, body, text: body.toString() };
    this.requests.push(request);
    const { answer } = this;
    const reply = typeof answer === "function" ? await answer(request, response) : answer;
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  }
}

/** The sender's side of one of Creel's ports. */
class Tunnel {
  constructor(creel, port) {
    Object.assign(this, { creel, port });
  }

  /** Starts `creel listen --port --json`, and waits until it is ready. */
  async listen(args, env) {
    const process = this.creel.start(["listen", "--json", "--port", `${this.port}`, ...args], env);
    await process.row({ kind: "ready" });
    return process;
  }

  /** Saves the port as the endpoint "tunnel". */
  save(flags, env) {
    const add = ["endpoints", "add", "tunnel", "--provider", "local", "--url", `${this.port}`];
    return this.creel.json([...add, ...flags], env);
  }

  /** Not `fetch`, which tidies the path, adds headers of its own and decompresses the answer. */
  async send(method, path, { body, headers, host = "127.0.0.1", signal } = {}) {
    const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
    const options = { host, port: this.port, method, path, signal, agent: false };
    const request = http.request({ ...options, headers: { ...length, ...headers } }).end(body);
    const [reply] = await once(request, "response");
    request.on("error", () => {});
    const bytes = Buffer.concat(await reply.toArray());
    return { status: reply.statusCode, headers: reply.headers, bytes, text: bytes.toString() };
  }

  /** `request` is `{ body, headers }`. */
  post(path, request = { body: "{}", headers: JSON_TYPE }) {
    return this.send("POST", path, request);
  }
}

/** All that `events show` knows of an event. */
export async function show(creel, key) {
  return (await creel.json(["events", "show", key]))[0];
}

/** The keys of the events that match `query`, oldest first. */
export async function keys(creel, ...query) {
  const events = await creel.json(["events", "list", "--limit", "0", "--", ...query]);
  return events.map((event) => event.key).toReversed();
}

export function hmac(secret, text, encoding = "hex", hash = "sha256") {
  return createHmac(hash, secret).update(text).digest(encoding);
}

export const seconds = () => Math.floor(Date.now() / 1000);

export function withHeaders({ body, headers }, more) {
  return { body, headers: { ...headers, ...more } };
}

// Each of these gives the `{ body, headers }` that the vendor would send.

export function shopify(secret, id, { body = `{"order":"${id}"}`, topic = "orders/create" } = {}) {
  const headers = {
    ...JSON_TYPE,
    "x-shopify-topic": topic,
    "x-shopify-webhook-id": id,
    "x-shopify-hmac-sha256": hmac(secret, body, "base64"),
  };
  return { body, headers };
}

export function slack(secret, body, { at = seconds(), type = JSON_TYPE } = {}) {
  const signature = `v0=${hmac(secret, `v0:${at}:${body}`)}`;
  const headers = { ...type, "x-slack-request-timestamp": at, "x-slack-signature": signature };
  return { body, headers };
}

export function zoom(secret, body, at = seconds()) {
  const signature = `v0=${hmac(secret, `v0:${at}:${body}`)}`;
  const headers = { ...JSON_TYPE, "x-zm-request-timestamp": at, "x-zm-signature": signature };
  return { body, headers };
}

export function gitlab(token, id) {
  const headers = { ...JSON_TYPE, "x-gitlab-token": token, "idempotency-key": id };
  return { body: `{"object_kind":"push","ref":"${id}"}`, headers };
}
