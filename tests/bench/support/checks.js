// A figure counts only if the work was done. These throw if it was not.
import assert from "node:assert/strict";
import { verifies } from "../../support/handler.js";
import { event, numberOf, SECRET } from "./events.js";

/** The handler got each of the first `count` events once, byte for byte. */
export function checkHandled(requests, count) {
  assert.equal(requests.length, count, `The handler got ${requests.length} of ${count} events.`);
  assert.equal(new Set(requests.map(({ id }) => id)).size, count, "An event came twice.");
  for (const { id, body } of requests) {
    assert.ok(numberOf(id) < count, `${id} was never sent.`);
    assert.equal(body.toString(), event(numberOf(id)).body, `The body of ${id} was changed.`);
  }
}

/** Within five minutes of the requests, which is how long a signature is good for. */
export function checkSigned(requests, secret = SECRET) {
  for (const request of requests) {
    assert.ok(verifies(secret, request), `${request.id} came with a bad signature.`);
  }
}

/** How many came after an event that is later than they are. */
export function outOfOrder(requests) {
  let latest = -1;
  return requests.filter(({ id }) => {
    latest = Math.max(latest, numberOf(id));
    return numberOf(id) < latest;
  }).length;
}

/** Creel has `count` events, or that many that match `query`: each once, verified and forwarded. */
export async function checkStored(creel, count, query = "") {
  const stored = await creel.json(["events", "list", "--limit", "0", query]);
  assert.equal(stored.length, count, `Creel stored ${stored.length} of ${count} events.`);
  assert.equal(new Set(stored.map(({ id }) => id)).size, count, "An event was stored twice.");
  for (const { id, signature, forward } of stored) {
    assert.equal(signature, "valid", `The signature of ${id} is ${signature}.`);
    assert.equal(forward, "ok", `The forward of ${id} is ${forward}.`);
  }
}
