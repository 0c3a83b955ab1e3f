import assert from "node:assert/strict";
import { cpSync, rmSync, statSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { Creel } from "../../support/creel.js";
import { reservePort } from "../../support/ports.js";
import { CREEL_BIN } from "../../support/programs.js";
import { range, signedEvent } from "../support/events.js";
import { startQuietly } from "../support/program.js";
import { now } from "../support/usage.js";

const SENDERS = 8;

/** A data folder with local endpoints, and the `creel listen` that serves them. */
export class Inbox {
  creel = new Creel();
  program;
  #urls = new Map();
  #agent = new Agent({ keepAlive: true });
  #sent = 0;

  /** Without a `secret`, its events are stored unchecked. */
  async addEndpoint(name, secret) {
    const add = [
      "endpoints",
      "add",
      name,
      "--provider",
      "local",
      "--url",
      `${await reservePort()}`,
    ];
    const [{ url }] = await this.creel.json(add, secret && { CREEL_SIGNING_SECRET: secret });
    this.#urls.set(name, url.replace("localhost", "127.0.0.1"));
  }

  /** Returns the milliseconds until the endpoint `name` had stored an event. */
  async start(name) {
    const launchedAt = now();
    this.program = startQuietly(this.creel.folder, [CREEL_BIN, "listen"], this.creel.env);
    const isStored = async (name) => (await this.post(name).catch(() => null))?.stored;
    const waitFor = (name) =>
      this.program.until(`${name} to answer`, () => isStored(name), { interval: 2 });
    await waitFor(name);
    const milliseconds = now() - launchedAt;
    for (const other of this.#urls.keys()) if (other !== name) await waitFor(other);
    return milliseconds;
  }

  async stop() {
    await this.program?.stop();
  }

  /** Sends a new, signed event. Returns the reply's JSON, and the `milliseconds` that it took. */
  post(name) {
    const { headers, body } = signedEvent(this.#sent++);
    const [options, began] = [{ method: "POST", headers, agent: this.#agent }, now()];
    return new Promise((resolve, reject) => {
      const outgoing = request(this.#urls.get(name), options, async (reply) => {
        const text = Buffer.concat(await reply.toArray());
        resolve({ ...JSON.parse(text), milliseconds: now() - began });
      });
      outgoing.on("error", reject).end(body);
    });
  }

  async fill(name, count) {
    let left = count;
    const sendAll = async () => {
      while (left-- > 0) assert.ok((await this.post(name)).stored, "An event was not stored.");
    };
    await Promise.all(range(SENDERS).map(sendAll));
  }

  /** Of the database and its write-ahead log. */
  get bytes() {
    const size = (name) =>
      statSync(join(this.creel.dataDir, name), { throwIfNoEntry: false })?.size;
    return size("creel.db") + (size("creel.db-wal") ?? 0);
  }

  /** Keeps a copy of the data folder, which nothing may be using. */
  save() {
    cpSync(this.creel.dataDir, join(this.creel.folder, "saved"), { recursive: true });
  }

  restore() {
    rmSync(this.creel.dataDir, { recursive: true });
    cpSync(join(this.creel.folder, "saved"), this.creel.dataDir, { recursive: true });
    // Or Creel's first synced write would wait for the whole copy to reach the disk.
    return this.creel.spawn("sync", [join(this.creel.dataDir, "creel.db")]).exited;
  }

  async close() {
    this.#agent.destroy();
    await this.program?.close();
    await this.creel.close();
  }
}
