import { once } from "node:events";
import { onTestFinished } from "vitest";

/** Puts one of Node's HTTP servers on loopback until the test ends, and gives its origin. */
export async function serve(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
