// The floor: a bare client that POSTs the events one at a time over one connection.
import { encode, sendInTurn } from "../support/connection.js";
import { range, signedEvent } from "../support/events.js";

const [target, count, host] = process.argv.slice(2);
const requests = range(Number(count)).map((n) => encode(target, signedEvent(n)));

await fetch(`http://${host}/start`);
await sendInTurn(target, requests.values());
// Like the others it stays, so that its end is never mistaken for a failure.
setInterval(() => {}, 60_000);
