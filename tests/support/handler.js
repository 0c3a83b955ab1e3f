import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { Webhook } from "standardwebhooks";
import { reservePort } from "./ports.js";
import { waitFor } from "./wait.js";

/** A developer's webhook handler on loopback, which records what it gets. */
export class Handler {
  /** `{ id, path, headers, rawHeaders, body, verified }` for each request, in order of arrival. */
  requests = [];
  /** A status, `{ status, headers, body }`, or a function of the request that gives or promises one. */
  answer = 200;
  #server;
  #verifier;

  /**
   * With a `secret`, each request is verified as it arrives, by the library of its `scheme`. `tls`
   * is `{ key, cert }`.
   */
  static async start(options) {
    const handler = new Handler(options);
    await handler.open();
    return handler;
  }

  constructor({ secret, scheme = "standard", host = "127.0.0.1", port = 0, backlog, tls } = {}) {
    this.#verifier = VERIFIERS[scheme];
    Object.assign(this, { secret, host, port, backlog, protocol: tls ? "https" : "http" });
    const serve = (request, response) => this.#serve(request, response);
    this.#server = tls ? https.createServer(tls, serve) : http.createServer(serve);
  }

  get url() {
    return `${this.protocol}://localhost:${this.port}/hook`;
  }

  /** The `webhook-id` of each request. */
  get ids() {
    return this.requests.map((request) => request.id);
  }

  /** Waits for at least `count` requests, and gives them all. */
  async received(count, options) {
    const what = () => `${count} requests at the handler, which has ${this.requests.length}`;
    const progress = () => this.requests.length;
    await waitFor(what, () => this.requests.length >= count, { progress, ...options });
    return this.requests;
  }

  /** Starts listening: after `close`, on the same port. */
  async open() {
    this.port ||= await reservePort();
    await once(this.#server.listen(this.port, this.host, this.backlog), "listening");
  }

  close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    this.#server.closeAllConnections();
    return closed;
  }

  #serve(incoming, response) {
    const chunks = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", async () => {
      const { url: path, headers, rawHeaders } = incoming;
      const body = Buffer.concat(chunks);
      const verified = this.secret && (await this.#verifier(this.secret, { body, headers }));
      const request = { id: headers["webhook-id"], path, headers, rawHeaders, body, verified };
      this.requests.push(request);

      const answer = typeof this.answer === "function" ? await this.answer(request) : this.answer;
      const reply = typeof answer === "number" ? { status: answer } : answer;
      response.writeHead(reply.status, reply.headers).end(reply.body);
    });
  }
}

/** The verdict of the official Standard Webhooks library, five-minute check included. */
export function verifies(secret, { body, headers }) {
  return passes(() => new Webhook(secret).verify(body, headers, { jsonParse: false }));
}

/** The vendors' libraries are large, so a test loads only those that it uses. */
const VERIFIERS = {
  standard: verifies,
  async svix(secret, { body, headers }) {
    const svix = await import("svix");
    return passes(() => new svix.Webhook(secret).verify(body, headers));
  },
  async stripe(secret, { body, headers }) {
    const { webhooks } = (await import("stripe")).default;
    return passes(() => webhooks.constructEvent(body, headers["stripe-signature"], secret));
  },
  async "stripe-thin"(secret, { body, headers }) {
    const client = new (await import("stripe")).default("sk_test_unused");
    return passes(() => client.parseEventNotification(body, headers["stripe-signature"], secret));
  },
  async github(secret, { body, headers }) {
    const { verify } = await import("@octokit/webhooks-methods");
    return verify(secret, body.toString(), headers["x-hub-signature-256"]).catch(() => false);
  },
};

function passes(verify) {
  try {
    verify();
    return true;
  } catch {
    return false;
  }
}
