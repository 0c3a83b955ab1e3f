import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ROWS, test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";
import { startTour } from "./support/tour.js";

const order = (name) => JSON.stringify({ customer: { name, email: `${name}@shop.test` } });

test("the ticked events and the search are saved as scenarios", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, [
    { event_type: "order.created", body: order("First") },
    { event_type: "order.paid", body: order("Second") },
    { event_type: "invoice.sent", body: order("Third") },
  ]);
  const at = (...names) => join(creel.folder, "scenarios", ...names);
  const stop = await startTour(app, creel);
  await app.sees("invoice.sent", ROWS);

  await app.press("j", "x", "j", "x");
  await app.sees("2 ticked", ".tick-bar");
  await stop("scenario-ticks");
  await app.find(".tick-bar [aria-label=Save]").click();
  await app.click("Save as scenario…");
  await app.sees("Save 2 events as a scenario", ".modal");
  await app.fill({ Folder: at("ticked") });
  await app.tick("Redact personal data");
  await stop("scenario-form");
  await app.click("Save");
  await app.sees(/cannot promise .* email customer\.email 2 person1@example\.com/, ".modal");
  await stop("scenario-report");
  await app.submit("Close");
  expect(readFileSync(at("ticked", "02-invoice.sent.json"), "utf8")).toBe(
    '{"customer":{"name":"NameB","email":"person2@example.com"}}',
  );

  await app.search("type:order.*");
  await command(app, "Save all that match as a scenario…");
  expect(await app.field("Folder").getValue()).toBe(`${at()}/`);
  await app.fill({ Folder: at("ticked") });
  await app.click("Save");
  await app.sees("is already a scenario", ".modal");
  await app.fill({ Folder: at("orders") });
  await app.click("Save");
  await app.sees("looks like personal data: emails, names", ".modal");
  expect(readdirSync(at("orders"))).toContain("01-order.created.json");
  expect(readFileSync(at("orders", "02-order.paid.json"), "utf8")).toBe(order("Second"));
});
