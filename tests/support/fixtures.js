// biome-ignore-all lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from that pattern.
import { test as base } from "vitest";
import { Creel } from "./creel.js";
import { Handler } from "./handler.js";
import { Sandbox } from "./sandbox.js";
import { Session } from "./session.js";

/** Vitest's `test`, where each test gets fresh copies of those of these that it names. */
export const test = base.extend({
  creel: async ({}, use) => {
    const creel = new Creel();
    await use(creel);
    await creel.close();
  },

  /** Moves `creel` to a session bus of its own. */
  session: async ({ creel }, use) => {
    const session = await Session.start(creel);
    await use(session);
    await session.close();
  },

  sandbox: async ({}, use) => {
    const sandbox = await Sandbox.start();
    await use(sandbox);
    await sandbox.close();
  },

  endpoint: ({ sandbox }, use) => use(sandbox.endpoint),

  account: ({ sandbox }, use) => use(sandbox.account),

  log: ({ sandbox }, use) => use(sandbox.log),

  /** Starts a handler that verifies with `endpoint`'s secret. It takes `Handler.start`'s options. */
  startHandler: async ({ endpoint }, use) => {
    const handlers = [];
    await use(async (options) => {
      const handler = await Handler.start({ secret: endpoint.signingSecret, ...options });
      handlers.push(handler);
      return handler;
    });
    await Promise.all(handlers.map((handler) => handler.close()));
  },

  handler: async ({ startHandler }, use) => use(await startHandler()),
});
