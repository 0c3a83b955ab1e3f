import { once } from "node:events";
import { createServer } from "node:net";
import { onTestFinished } from "vitest";
import { waitFor } from "../../support/wait.js";

/** Takes a port as soon as the closing window lets go of it, until the test ends. */
export async function occupy(port) {
  const server = createServer((socket) => socket.destroy());
  onTestFinished(() => server.close());
  const listens = () => once(server.listen(port, "127.0.0.1"), "listening").catch(() => false);
  await waitFor(`port ${port} to be free`, listens);
}
