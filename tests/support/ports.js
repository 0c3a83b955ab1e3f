import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

/** Below the ports that a system gives to connections and to servers that ask for any port. */
const RANGE = [20_000, 32_000];

/**
 * A TCP port that only the caller will use, also while nothing listens on it.
 * Test processes claim a number by holding the UDP port of that number until they end.
 */
export async function reservePort() {
  for (;;) {
    const port = randomInt(...RANGE);
    const claim = createSocket("udp4").unref();
    if ((await succeeds(claim.bind(port, "127.0.0.1"), "listening")) && (await isFree(port))) {
      return port;
    }
    claim.close();
  }
}

function succeeds(emitter, event) {
  return once(emitter, event).then(
    () => true,
    () => false,
  );
}

async function isFree(port) {
  const server = createServer();
  const listens = await succeeds(server.listen(port, "127.0.0.1"), "listening");
  if (listens) await once(server.close(), "close");
  return listens;
}
