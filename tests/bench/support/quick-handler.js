import { once } from "node:events";
import { createServer } from "node:http";
import { now } from "./usage.js";

/**
 * A Node handler that keeps each request and answers 200. It does nothing else while it is timed,
 * because its own work would count against whoever waits for each answer.
 */
export class QuickHandler {
  /** `{ id, headers, body, at }` for each request, in order of arrival. */
  requests = [];
  #server = createServer((request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => {
      response.end();
      this.requests.push(new Received(request.rawHeaders, chunks));
    });
  });

  /** `backlog` is how many connections may wait to be accepted. */
  static async start({ backlog } = {}) {
    const handler = new QuickHandler();
    await once(handler.#server.listen(0, "127.0.0.1", backlog), "listening");
    return handler;
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}/hook`;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}

class Received {
  at = now();
  #rawHeaders;
  #chunks;

  constructor(rawHeaders, chunks) {
    this.#rawHeaders = rawHeaders;
    this.#chunks = chunks;
  }

  get headers() {
    const pair = (name, at, all) => (at % 2 ? [] : [[name.toLowerCase(), all[at + 1]]]);
    return Object.fromEntries(this.#rawHeaders.flatMap(pair));
  }

  get id() {
    return this.headers["webhook-id"];
  }

  get body() {
    return Buffer.concat(this.#chunks);
  }
}
