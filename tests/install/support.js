import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "vitest";
import { waitFor } from "../support/wait.js";

export const MESSAGE = { id: "m1", event_type: "order.paid", body: '{ "total":1.10 }\n' };

/** What a command prints. It must succeed. */
export async function outputOf(command, ...args) {
  return (await promisify(execFile)(command, args)).stdout.trim();
}

/** Waits until `MESSAGE` is at the handler, whole and signed, and acknowledged at the provider. */
export async function expectPulledAndForwarded(endpoint, handler) {
  const [request] = await handler.received(1);
  expect(request).toMatchObject({ id: MESSAGE.id, verified: true });
  expect(request.body.toString()).toBe(MESSAGE.body);
  await waitFor("the acknowledgement", async () => (await endpoint.inspect()).unacknowledged === 0);
}
