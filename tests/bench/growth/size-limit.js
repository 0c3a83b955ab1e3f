import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Handler } from "../../support/handler.js";
import { SECRET } from "../support/events.js";
import { handled } from "../support/program.js";
import { Inbox } from "./inbox.js";

export const LIMIT_MB = 5;

/** The largest size of the database's files, and the slowest POST, while `count` events arrive. */
export async function measureSizeLimit(own, count) {
  const [inbox, handler] = [own(new Inbox()), own(await Handler.start())];
  await inbox.addEndpoint("shop", SECRET);
  await inbox.creel.json(["routes", "add", handler.url]);
  await inbox.creel.json(["settings", "set", "--keep-mb", `${LIMIT_MB}`]);
  await inbox.start("shop");

  let [bytes, longestWait] = [0, 0];
  for (let sent = 0; sent < count; sent++) {
    const { stored, milliseconds } = await inbox.post("shop");
    assert.ok(stored, "An event was not stored.");
    [bytes, longestWait] = [Math.max(bytes, inbox.bytes), Math.max(longestWait, milliseconds)];
    await sleep(2);
  }
  await handled(inbox.program, handler, count + 1);
  return { bytes, longestWait };
}
