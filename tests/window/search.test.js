import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Key } from "webdriverio";
import { waitFor } from "../support/wait.js";
import { SEARCH_BOX } from "./support/app.js";
import { connect, DETAIL, ROWS, test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";

const TIMELINE = ".timeline";
const VIEWS = ".views .sidebar-link";

/** Thirty orders a minute apart. Every third is paid, and every tenth is one customer's. */
function orders() {
  const start = Math.floor(Date.now() / 3_600_000 - 1) * 3_600_000;
  return Array.from({ length: 30 }, (_, n) => ({
    event_type: n % 3 === 0 ? "order.paid" : "order.created",
    occurred_at: new Date(start + n * 60_000).toISOString(),
    body: `{"orderId":"ord_${n}","customer":{"id":"${n % 10 === 0 ? "cus_8Kq" : "cus_1"}"}}`,
  }));
}

/** Waits until the log has just these orders, from the top. */
function lists(app, numbers) {
  let listed;
  const look = async () => {
    listed = (await app.texts(".event-summary")).map((text) => text.match(/\d+/)?.[0]).join();
    return listed === numbers.join();
  };
  return waitFor(() => `orders ${numbers}, and not ${listed}`, look);
}

function holds(app, query) {
  return waitFor(
    `${query} in the box`,
    async () => (await app.find(SEARCH_BOX).getValue()) === query,
  );
}

test("a search is completed, corrected, narrowed in time and saved", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(orders());
  await app.open();
  await app.sees("30 events", TIMELINE);

  await app.press("/", ..."ty", Key.Tab);
  await app.sees("type:order.paid", ".suggestions");
  await app.press(..."pai", Key.Tab);
  await holds(app, "type:order.paid ");
  await app.sees("10 of 30 events", TIMELINE);
  await app.press(..."body.customer.id=cus_8", Key.Tab);
  await holds(app, "type:order.paid body.customer.id=cus_8Kq ");
  await lists(app, [0]);

  await app.press(..."status:bad", Key.Enter);
  await app.sees('"bad" is not a status', ".callout");
  expect(await app.texts(".chip.mistaken")).toEqual(["status:bad"]);
  await app.sees("from before the mistake", TIMELINE);
  expect(await app.find("button=Export").isEnabled()).toBe(false);
  await app.click("Remove status:bad");
  await holds(app, "type:order.paid body.customer.id=cus_8Kq");
  await app.click("type:order.paid");
  await app.press(..."-type:order.paid", Key.Enter, "j");
  await lists(app, [20, 10]);
  await app.sees("ord_20", DETAIL);

  await app.click("Save view");
  await app.fill({ Name: "Unpaid" });
  await app.submit("Save");
  await app.sees("Unpaid 2", VIEWS);
  await app.search("nothing-has-this");
  await app.sees("No events match");
  await app.click("Show all events");

  // A bar is 30 seconds, so the last five hold three orders.
  await app.find(".timeline-bars[aria-busy=false]").waitForExist();
  await app.press("t", Key.End, ...Array(4).fill([Key.Shift, Key.ArrowLeft]), Key.Enter);
  await lists(app, [29, 28, 27]);
  await app.sees("3 of 30 events", TIMELINE);
  const bars = await app.find(".timeline-bars");
  const edge = Math.floor((await bars.getSize("width")) / 2) - 2;
  const pointer = app.browser.action("pointer").move({ origin: bars, x: -edge }).down();
  await pointer.move({ origin: bars, x: 20 }).up().perform();
  await lists(app, [28, 27]);
  expect(await app.find(SEARCH_BOX).getValue()).toMatch(/^since:\S+ until:\S+$/);

  await app.click("Unpaid");
  await lists(app, [20, 10]);
  await command(app, "Edit the view Unpaid");
  await app.fill({ Name: "Theirs", Query: "cus_8Kq" });
  await app.submit("Save");
  await app.sees("Theirs 3", VIEWS);
  await waitFor("one view", async () => (await app.texts(VIEWS)).length === 1);
  await app.find(".view").moveTo();
  await app.click("Edit the view Theirs");
  await app.click("Delete…");
  await app.sees("Delete the view Theirs?", ".modal");
  await app.submit("Delete");
  await waitFor("no view", async () => (await app.texts(VIEWS)).length === 0);
});

test("ticked events are starred, compared, exported and deleted", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await endpoint.publish(orders());
  await app.open();
  await handler.received(30);
  await app.search("type:order.paid");
  await app.sees("10 of 30 events", TIMELINE);
  await lists(app, [27, 24, 21, 18, 15, 12, 9, 6, 3, 0]);
  await app.press("j", "x", "j", "x");
  await app.sees("2 ticked");
  await app.find(".tick-bar").$("button=Compare").click();
  await app.sees(/ord_24.*ord_27/, ".modal");
  await app.press(Key.Escape);

  const shift = app.browser.action("key").down(Key.Shift);
  await shift.perform(true);
  await app.browser
    .action("pointer")
    .move({ origin: await app.find("code=ord_15") })
    .down()
    .up()
    .perform();
  await app.sees("5 ticked");
  await app.find(".tick-bar").$("button=Star").click();
  await app.sees("Unstar", ".tick-bar");
  await app.search("is:starred");
  await lists(app, [27, 24, 21, 18, 15]);
  expect(await app.texts(".tick-bar")).toEqual([]);

  await app.click("Export");
  const [path] = (await app.sees("Exported 5 events", ".toast")).match(/\/\S+\.jsonl/);
  const lines = readFileSync(path, "utf8").trim().split("\n");
  const starred = [15, 18, 21, 24, 27].map((n) => orders()[n].body);
  expect(lines.map((line) => JSON.parse(line).body)).toEqual(starred);

  await app.search("type:order.paid");
  await app.sees("10 of 30 events", TIMELINE);
  await app.tick("Tick all");
  await app.find(".tick-bar").$("button=Delete…").click();
  await app.sees("5 events will be deleted 5 protected will stay", ".modal");
  await app.submit("Delete");
  await app.sees("5 of 25 events", TIMELINE);
  await app.sees("Deleted 5 events", ".toast");
  expect(await app.texts(DETAIL)).toEqual([]);
});

test("an empty Creel imports a file that PowerShell saved, and a long import can be cancelled", async ({
  app,
  creel,
}) => {
  const line = (n) =>
    JSON.stringify({ id: `m${n}`, type: "order.paid", body: `{"id":"ord_${n}","by":"Zoë"}` });
  async function choose(name, bytes) {
    writeFileSync(join(creel.folder, name), bytes);
    await app.find("input[type=file]").addValue(join(creel.folder, name));
  }
  const saved = Buffer.from(`\ufeff${line(1)}\r\n{"id":\r\n${line(2)}\r\n`, "utf16le");
  await app.open();
  await app.sees("Import events", ".welcome");
  await choose("saved.jsonl", saved);
  await app.sees(/Imported 2 events from saved.jsonl.*Line 2 It ends too soon/, ".modal");
  await app.submit("Show imported events");
  await lists(app, [2, 1]);
  await app.sees(/ord_2 Imported .*Unchecked/, ROWS);
  await app.press("j");
  await app.sees("Zoë", DETAIL);

  await choose("saved.jsonl", saved);
  await app.sees(/Imported nothing.*2 were here already/, ".modal");
  await app.submit("Close");

  await choose("long.jsonl", Array.from({ length: 200_000 }, (_, n) => line(n + 3)).join("\n"));
  await app.sees(/Importing long.jsonl: [1-9][\d,]* events/, ".foot-bar");
  await app.click("Cancel");
  const report = await app.sees("You cancelled the import", ".modal");
  const added = Number(report.match(/Imported ([\d,]+) events/)[1].replaceAll(",", ""));
  expect(added).toBeLessThan(200_000);
  await app.sees(`of ${(added + 2).toLocaleString("en-US")} events`, TIMELINE);
});

test("a query that probably means something else gets a hint that corrects it", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(orders());
  await app.open();
  await app.sees("30 events", TIMELINE);
  await app.search("orderId = ord_7");
  await app.sees('"orderId = ord_7" is searched for as plain text', ".search-hints");
  await app.search("body.id=cus_8Kq");
  await app.sees("No event has a value at body.id", ".search-hints");
  await app.click("Search for body.customer.id=cus_8Kq");
  await lists(app, [20, 10, 0]);
  expect(await app.texts(".search-hints .callout")).toEqual([]);
});
