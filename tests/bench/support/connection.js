// An HTTP client that costs almost nothing. Node's own takes longer over a request than its server
// does, so it would measure itself.
import { once } from "node:events";
import { connect } from "node:net";

/** The bytes of a POST of this event. */
export function encode(url, { headers, body }) {
  const { host, pathname } = new URL(url);
  const all = { host, ...headers, "content-length": Buffer.byteLength(body) };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.from(`POST ${pathname} HTTP/1.1\r\n${lines.join("")}\r\n${body}`);
}

/**
 * Opens one connection, and sends what the iterator `requests` gives, each after the answer to the
 * last. Several connections can share an iterator. It fails unless every answer is a success.
 */
export async function sendInTurn(url, requests) {
  const { hostname: host, port } = new URL(url);
  const socket = connect({ host, port, noDelay: true }).setEncoding("latin1");
  await once(socket, "connect");
  return new Promise((resolve, reject) => {
    let reply = "";
    const sendNext = () => {
      const { value, done } = requests.next();
      if (done) socket.end(resolve);
      else socket.write(value);
    };
    socket.on("data", (text) => {
      reply += text;
      if (!isWhole(reply)) return;
      if (!reply.startsWith("HTTP/1.1 2")) return reject(new Error(`The answer was ${reply}`));
      reply = "";
      sendNext();
    });
    socket.on("error", reject).on("close", () => reject(new Error("The connection was closed.")));
    sendNext();
  });
}

function isWhole(reply) {
  const end = reply.indexOf("\r\n\r\n");
  if (end < 0) return false;
  const length = /^content-length: (\d+)/im.exec(reply.slice(0, end));
  return length ? reply.length >= end + 4 + Number(length[1]) : reply.endsWith("\r\n0\r\n\r\n");
}
