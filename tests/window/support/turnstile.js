import http from "node:http";
import { serve } from "../../support/server.js";
import { waitFor } from "../../support/wait.js";

/** A slow network in front of `endpoint`: a poll gets through only when `allowed` covers it. */
export async function turnstile(endpoint) {
  const gate = { allowed: 0, arrived: 0 };
  const { origin, pathname } = new URL(endpoint.url);
  const server = http.createServer(async (request, response) => {
    const turn = ++gate.arrived;
    await waitFor("its turn", () => turn <= gate.allowed);
    const { authorization } = request.headers;
    const onward = http.get(origin + request.url, { headers: { authorization } }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    onward.on("error", () => response.destroy());
  });
  return Object.assign(gate, { url: (await serve(server)) + pathname });
}
