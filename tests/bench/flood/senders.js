// POSTs signed events over many connections, and prints when that began and ended.
import { encode, sendInTurn } from "../support/connection.js";
import { range, signedEvent } from "../support/events.js";
import { now } from "../support/usage.js";

const [url, count, connections] = process.argv.slice(2);
const requests = range(Number(count)).map((n) => encode(url, signedEvent(n)));

const [unsent, beganAt] = [requests.values(), now()];
await Promise.all(range(Number(connections)).map(() => sendInTurn(url, unsent)));
console.log(JSON.stringify({ beganAt, endedAt: now() }));
