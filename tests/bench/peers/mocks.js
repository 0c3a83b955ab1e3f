// What each contender takes its backlog from. Every byte is ready before the clock starts. A mock
// waits for `begin` before it writes the first event, and gives what it takes to reach it.
import { once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";
import { range } from "../support/events.js";
import { Hookbase, MAX_PAGE, page } from "../support/hookbase.js";

export async function hookbase(events, begin) {
  const pages = range(Math.ceil(events.length / MAX_PAGE)).map((index) => {
    const end = Math.min((index + 1) * MAX_PAGE, events.length);
    return page(events.slice(index * MAX_PAGE, end), { end, done: end === events.length });
  });
  const nothingNew = page([], { end: events.length, done: true });
  return (await Hookbase.start()).addEndpoint(async (position) => {
    if (position === 0) await begin();
    return position < events.length ? pages[position / MAX_PAGE] : nothingNew;
  });
}

export async function smee(events, begin) {
  const line = ({ headers, body }) =>
    JSON.stringify({ ...headers, body: JSON.parse(body), query: {} });
  const stream = Buffer.from(events.map((event) => `data: ${line(event)}\n\n`).join(""));
  const server = createServer(async (_, response) => {
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    await begin();
    response.write(stream);
  });
  return { host: await listen(server) };
}

export function stripe(events, begin) {
  const messages = events.map(({ id, body, headers }) => ({
    type: "webhook_event",
    webhook_id: id,
    webhook_conversation_id: id,
    endpoint: { api_version: null },
    event_payload: body,
    http_headers: headers,
  }));
  return pushOverWebSocket(messages, begin, (host) => ({
    "/v1/stripecli/sessions": {
      websocket_url: `ws://${host}/socket`,
      websocket_id: "bench",
      websocket_authorized_feature: "webhooks",
      secret: "whsec_unused",
      reconnect_delay: 3600,
    },
  }));
}

export function hookdeck(events, begin) {
  const messages = events.map(({ id, body, headers }) => ({
    event: "attempt",
    body: {
      cli_path: "/hook",
      event_id: id,
      attempt_id: id,
      webhook_id: "web_1",
      request: { method: "POST", timeout: 60_000, data_string: body, headers },
    },
  }));
  return pushOverWebSocket(messages, begin, (host) => {
    const source = { id: "src_1", name: "race", url: `http://${host}/race` };
    const destination = { id: "des_1", name: "cli", type: "CLI", config: { path: "/hook" } };
    const connection = { id: "web_1", name: "cli", full_name: "race -> cli", source, destination };
    return {
      "/2026-09-01/cli-auth/validate": { team_id: "tm_1", team_mode: "inbound" },
      "/2026-09-01/sources": { models: [source] },
      "/2026-09-01/connections": { models: [connection] },
      "/2026-09-01/cli-sessions": { id: "ses_1" },
    };
  });
}

/** The floor has its events already, and asks only when to start. */
export async function signal(_events, begin) {
  return { host: await listen(createServer((_, response) => begin().then(() => response.end()))) };
}

/** `api` gives the JSON replies by path. */
async function pushOverWebSocket(messages, begin, api) {
  const frames = Buffer.concat(messages.map((message) => textFrame(JSON.stringify(message))));
  const server = createServer(({ url, headers }, response) => {
    const reply = api(headers.host)[url.split("?")[0]];
    response.writeHead(reply ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(reply ?? {}));
  });
  // The library shakes hands and answers pings. The frames go past it, in one write.
  new WebSocketServer({ server }).on("connection", async (client, { socket }) => {
    // A peer is killed when its turn is over.
    client.on("error", () => {});
    await begin();
    socket.write(frames);
  });
  return { host: await listen(server) };
}

/** Of RFC 6455, for 126 to 65,535 bytes. */
function textFrame(text) {
  const header = Buffer.from([0x81, 126, 0, 0]);
  header.writeUInt16BE(Buffer.byteLength(text), 2);
  return Buffer.concat([header, Buffer.from(text)]);
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `127.0.0.1:${server.address().port}`;
}
