import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Creel } from "../../support/creel.js";
import { Handler } from "../../support/handler.js";
import { Notifications } from "../../support/notifications.js";
import { Sandbox } from "../../support/sandbox.js";
import { Desktop } from "../../window/support/desktop.js";
import { Tray } from "../../window/support/tray.js";
import { checkHandled, checkStored } from "../support/checks.js";
import { message } from "../support/events.js";
import { megabytes, number, targets } from "../support/report.js";
import { size } from "../support/sizes.js";
import { cpuSeconds, shareOfCore, treePss } from "../support/usage.js";

/** Processor time is counted in steps of 10 ms, so a share this small needs minutes. */
const SECONDS = size("BENCH_TRAY_SECONDS", 180);
const SETTLING_MS = 20_000;

export async function measure(own) {
  const [sandbox, handler] = [own(await Sandbox.start()), own(await Handler.start())];
  const creel = own(new Creel());
  const { endpoint } = sandbox;
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
  await Notifications.start(creel);
  const [tray, desktop] = [await Tray.start(creel), await Desktop.start(creel)];
  const app = desktop.launch("--background");
  const { pid } = app.child;

  // With one event, whatever Creel sets up on first use is in the figures.
  await endpoint.publish(message(0));
  await tray.shows("1 unread event");
  await sleep(SETTLING_MS);
  const pollsBefore = (await endpoint.polls()).length;
  const percent = await shareOfCore(() => cpuSeconds(pid), SECONDS);
  const [memory, polls] = [treePss(pid), (await endpoint.polls()).length - pollsBefore];

  // A program that had stopped polling, or stopped telling the tray, would be idle too.
  assert.ok(polls >= SECONDS / 5 - 2, `The endpoint was polled ${polls} times in ${SECONDS} s.`);
  await endpoint.publish(message(1));
  await tray.shows("2 unread events");
  assert.equal(await desktop.find(app), undefined, "Creel opened its window.");
  checkHandled(await handler.received(2), 2);
  await app.stop();
  await checkStored(creel, 2);

  return [
    "### `creel-desktop` in the tray, with one endpoint",
    targets([
      ["Share of a core", `${number(percent, 3)}%`, "under 0.1%", percent < 0.1],
      ["PSS", megabytes(memory)],
      [`Polls in those ${SECONDS} s`, number(polls)],
    ]),
  ];
}
