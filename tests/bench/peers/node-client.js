// POSTs the events one at a time over one connection, with Node's own HTTP client.
import { once } from "node:events";
import { Agent, request } from "node:http";
import { range, signedEvent } from "../support/events.js";

const [target, count, host, warmUp = 0] = process.argv.slice(2);
const events = range(Number(count)).map(signedEvent);
const agent = new Agent({ keepAlive: true, maxSockets: 1 });

async function send(url, options, body) {
  const [response] = await once(request(url, { agent, ...options }).end(body), "response");
  await once(response.resume(), "end");
}

// A short run would otherwise measure how long Node takes to compile its HTTP client.
for (const n of range(Number(warmUp))) {
  const { headers, body } = events[n % events.length];
  await send(`http://${host}/warm-up`, { method: "POST", headers }, body);
}
await send(`http://${host}/start`);
for (const { headers, body } of events) await send(target, { method: "POST", headers }, body);
// Like the others it stays, so that its end is never mistaken for a failure.
setInterval(() => {}, 60_000);
