import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { card, DETAIL, ROWS, test } from "./support/fixtures.js";
import { occupy } from "./support/ports.js";

const GROUPS = ".report-groups";

/** A row from before the endpoint is added, which Creel does not forward by itself. */
function past(minutes, event_type, status, rest = {}) {
  const created_at = new Date(Date.now() - minutes * 60_000).toISOString();
  return { event_type, status, created_at, payload: `{"minutes":${minutes}}`, ...rest };
}

/** Opens the window on a screen, with `log` saved as "payments". */
async function openWithLog({ app, creel, log }, screen) {
  await creel.addLog("payments", log);
  await app.open();
  await app.click(screen);
}

async function listsOnly(app, ...types) {
  const listed = async () => (await app.texts(`${ROWS} > code`)).join() === types.join();
  await waitFor(`the list to hold ${types}`, listed);
}

test("failed deliveries are found, reach a handler that verifies them, and leave their group", async ({
  app,
  creel,
  log,
  startHandler,
}) => {
  const handler = await startHandler({ secret: log.signingSecret });
  const payload = '{ "id":9007199254740993,"p":1.10 }';
  const [tooOld, first, second, , , purged] = await log.append([
    past(3000, "order.created", "failed"),
    past(50, "order.paid", "failed", { payload }),
    past(40, "order.refunded", "failed"),
    past(30, "order.shipped", "delivered"),
    past(20, "invoice.sent", "pending"),
    past(10, "invoice.paid", "delivered"),
  ]);

  await app.open();
  await app.click("Connect an endpoint");
  await app.fill({
    "Paste what you have": `curl ${log.url}/v1/events -H "Authorization: Bearer ${log.key}"`,
  });
  await app.sees("Filled in the base URL and API key", ".modal");
  await app.fill({
    "Signing secret": log.signingSecret,
    Name: "payments",
    "Forward to": handler.url,
  });
  await app.click("Test connection");
  expect(await app.sees("the key was accepted", ".modal")).not.toMatch(/acknowledge/);
  await app.submit("Start reading");
  await app.sees(/order\.paid .* Failed .* Never handled/, ROWS);
  await app.sees(/order\.shipped .* Delivered .* History/, ROWS);
  await app.sees("Dead letters 3", "nav");

  await log.purge(purged);
  await app.click("Reconcile");
  await app.click("Read and compare");
  await app.sees(/provider 2 Still pending 1 .* handled here 0 .* never handled 2$/, GROUPS);
  await listsOnly(app, "order.refunded", "order.paid");
  expect(handler.requests).toEqual([]);

  await app.click("Send 2 to my handler");
  await app.sees("Queued 2 deliveries for your handler", ".toast");
  await app.sees(/handled here 2 .* never handled 0$/, GROUPS);
  await app.sees("No failure is left unhandled");
  expect(handler.ids).toEqual([first, second]);
  expect(handler.requests.every(({ verified }) => verified)).toBe(true);
  expect(handler.requests[0].body.toString()).toBe(payload);
  await app.click("Delivered by the provider");
  await app.sees(/invoice\.paid .* Delivered gone/, ROWS);

  async function exported(format, name) {
    await app.click("Export");
    await app.click(format);
    const toast = await app.sees(name, ".toast");
    const path = toast.replace("Exported 5 deliveries ", "");
    expect(path.startsWith(creel.folder)).toBe(true);
    return readFileSync(path, "utf8");
  }
  const lines = await exported("JSON Lines", /creel-test-\w+\/deliveries-[\d-]{10}\.jsonl/);
  expect(lines).toContain("9007199254740993");
  mkdirSync(join(creel.folder, "Downloads"));
  const csv = await exported("CSV", /Downloads\/deliveries-[\d-]{10}\.csv/);
  expect(csv).toMatch(new RegExp(`${first}.*handled_here`));
  expect(csv).not.toContain(tooOld);
  expect(await exported("CSV", /Downloads\/deliveries-[\d-]{10}-2\.csv/)).toBe(csv);
});

test("the log is filtered and followed, and any id can be looked up", async ({
  app,
  creel,
  log,
}) => {
  const [one, other] = log.webhooks;
  const [pending, , , delivered] = await log.append([
    past(90, "invoice.sent", "pending"),
    past(40, "order.paid", "failed", { webhook_id: other }),
    past(30, "order.refunded", "failed"),
    past(20, "order.paid", "delivered"),
  ]);
  // Enough to put its next retry minutes away.
  for (let n = 0; n < 6; n++) await log.attempt(pending, "pending");
  await openWithLog({ app, creel, log }, "Endpoints");
  const text = await app.sees(/Pending 1 .* Oldest pending 1 h 30 m/, card("payments"));
  expect(text).not.toMatch(/acknowledged|lag|Signatures/);

  await app.click("Pending: show 1");
  await listsOnly(app, "invoice.sent");
  await app.sees(/Pending 6 \d+ [sm] ago in \d+ m/, ROWS);
  await app.openEvent("invoice.sent");
  await app.sees('{ "minutes": 90 }', DETAIL);
  await log.attempt(pending, "delivered");
  await app.click("History");
  await app.sees(/Delivered 7 attempts .* Pending 6 attempts/, DETAIL);
  await app.click("Show all deliveries");

  await app.sees("order.paid 1 of 2", ".failure-counts");
  await app.click(`…${other.slice(-8)}`);
  await listsOnly(app, "order.paid");
  await app.select("Webhook", "All webhooks");
  await listsOnly(app, "order.refunded", "order.paid");
  await app.select("Type", "order.refunded");
  await app.sees("1 of 4 deliveries");

  await log.purge(delivered);
  await app.click("Look up an id");
  await app.fill({ "Delivery id": one });
  await app.click("Look up");
  await app.sees("Neither the provider nor Creel", ".modal");
  await app.fill({ "Delivery id": delivered });
  await app.submit("Look up");
  await app.sees(/Gone .* The provider no longer has it/, DETAIL);

  await app.click("Endpoints");
  await app.click("Choose a webhook");
  await app.select("Read the deliveries of", `${other} · 1 delivery, 1 failed`);
  await app.submit("Save");
  expect(await app.sees("only webhook", card("payments"))).not.toContain("Choose a webhook");

  await log.rotateKey();
  await app.sees("Key refused", card("payments"));
  await app.click("Paste new key");
  await app.fill({ "New API key": log.key });
  await app.submit("Save");
  await app.sees("Live", card("payments"));
});

test("failed deliveries are dead letters until they are sent or discarded", async ({
  app,
  creel,
  log,
  handler,
}) => {
  const [, kept] = await log.append([
    past(30, "order.paid", "failed"),
    past(20, "order.refunded", "failed"),
  ]);
  await openWithLog({ app, creel, log }, "Dead letters");
  await app.sees("Failed and never handled in payments · 2 events", ".letter-group");
  expect(await app.sees("At the provider 2")).not.toContain("API key");
  await app.click("Send to my handler");
  await app.sees("Queued 0 of 2 dead letters again 2 have no route", ".toast");

  await app.tick("Select order.paid");
  await app.click("Discard 1");
  await app.submit("Discard");
  await app.sees("Dead letters 1", "nav");

  await creel.json(["routes", "add", handler.url]);
  await app.press("j");
  await app.sees("Failed there, and never handled", DETAIL);
  await app.press("r");
  await app.sees("Failed there, but handled here", DETAIL);
  await app.sees(/^No dead letters$/, "h2");
  expect(handler.ids).toEqual([kept]);
});

test("a long log scrolls to its end, and a reading of it can be cancelled and continued", async ({
  app,
  creel,
  log,
}) => {
  await log.append(Array.from({ length: 400 }, (_, n) => past(410 - n, `t.${n}`, "delivered")));
  await openWithLog({ app, creel, log }, "Delivery log");
  await app.sees("t.399", ROWS);
  await waitFor("the oldest row", async () => {
    await app.browser.execute(() => document.querySelector(".rows").scrollBy(0, 2000));
    return (await app.texts(`${ROWS} > code`)).includes("t.0");
  });
  await log.append({ event_type: "t.new", payload: "{}" });
  await app.click("1 new");
  await app.sees("t.new", ROWS);

  await app.click("Endpoints");
  await app.click("Pause");
  await app.click("Delivery log");
  await app.sees("payments is paused");
  await app.click("Reconcile");
  await app.select("Time range", "Another range");
  await app.fill({ From: "soon" });
  await app.click("Read and compare");
  await app.sees('"soon" is not a time');

  await log.fail({ status: { status: 429, retry_after: "5" } });
  await app.fill({ From: "1d" });
  await app.click("Read and compare");
  await app.sees(/./, ".callout.warning");
  await app.click("Cancel");
  await app.sees("Stopped reading payments");
  expect(await app.texts(GROUPS)).toEqual([]);
  await app.click("Continue");
  await app.sees("Delivered by the provider 400 Still pending 1", GROUPS);
});

test("the sandbox's log takes one click, survives a restart on another port, and goes with it", async ({
  app,
  creel,
}) => {
  await app.open();
  await app.click("Delivery log");
  await app.click("Try the sandbox's log");
  await app.sees("Failures by webhook");
  const [{ url }] = await creel.json(["endpoints", "list"]);

  await app.close();
  await occupy(new URL(url).port);
  await app.open();
  await app.click("Delivery log");
  await app.click("Reconcile");
  await app.select("Time range", "Last 7 days");
  await app.click("Read and compare");
  await app.sees(/never handled [1-9]/, GROUPS);
  await app.click("Send");
  await app.sees(/handled here [1-9].* never handled 0$/, GROUPS);

  await app.click("Endpoints");
  await app.click("Remove the sandbox");
  await app.submit("Remove sandbox");
  await app.click("Delivery log");
  await app.sees("Try the sandbox's log");
  expect(await creel.json(["routes", "list"])).toEqual([]);
});
