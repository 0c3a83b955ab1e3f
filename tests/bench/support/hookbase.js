import { once } from "node:events";
import { createServer } from "node:http";
import { SECRET } from "./events.js";

export const MAX_PAGE = 100;
const TOKEN = "whpoll_bench";

/** Hookbase's polling endpoints with no rate limit and, unlike the sandbox, no database. */
export class Hookbase {
  #sources = [];
  #server = createServer((request, response) => this.#serve(request, response));

  static async start() {
    const hookbase = new Hookbase();
    await once(hookbase.#server.listen(0, "127.0.0.1"), "listening");
    return hookbase;
  }

  /** `source` gives or promises the `page` that follows a position, which starts at 0. */
  addEndpoint(source) {
    const id = this.#sources.push(source) - 1;
    const url = `http://127.0.0.1:${this.#server.address().port}/v1/poll/${id}`;
    return { url, token: TOKEN, signingSecret: SECRET };
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    const source = this.#sources[pathname.split("/").at(-1)];
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();
    // Pages are made beforehand, so a smaller one cannot be had.
    if (Number(searchParams.get("limit")) !== MAX_PAGE) return response.writeHead(400).end();
    const { headers, body } = await source(Number(searchParams.get("cursor")));
    response.writeHead(200, headers).end(body);
  }
}

/** The reply with these signed events, which end at position `end`. `rest` is in seconds. */
export function page(events, { end, done, rest = 5 }) {
  const data = events.map(({ id, type, body, headers }) => ({
    id,
    eventType: type,
    timestamp: new Date().toISOString(),
    payload: JSON.parse(body),
    body,
    contentType: "application/json",
    headers,
  }));
  const body = Buffer.from(JSON.stringify({ data, nextCursor: String(end), done }));
  const headers = { "content-type": "application/json", "content-length": body.length };
  return { headers: done ? { ...headers, "retry-after": rest } : headers, body };
}
