import { dirname } from "node:path";
import { expect } from "vitest";
import { bodies, har, harEntry, STRIPE_EVENT, save, stored } from "../support/imports.js";
import { SEARCH_BOX } from "./support/app.js";
import { lookAtWindow, xdotool } from "./support/display.js";
import { drop } from "./support/drag.js";
import { ROWS, test } from "./support/fixtures.js";

const MODAL = ".modal";

test("a dropped file is imported, and a folder that leaves a choice asks first", async ({
  app,
  creel,
}) => {
  const request = { headers: { "x-github-event": "push" }, postData: { text: "{}" } };
  const entries = ["GET", "POST"].map((method) =>
    harEntry(method, "https://example.com/", request),
  );
  await app.open();
  await app.sees("Import events", ".welcome");
  await drop({ app, creel }, [save(creel, "my hooks é.har", har(entries))]);
  await app.sees(/Imported 1 event from my hooks é.har.*1 was skipped/, MODAL);
  await app.submit("Show imported events");
  await app.sees("push", ROWS);

  save(creel, "orders/1.json", "[1,2]");
  await drop({ app, creel }, [dirname(save(creel, "orders/2.json", "[3]"))]);
  await app.sees(/Import orders.*Found 3 events in 2 files.*--as payload/, MODAL);
  await app.select("Read as", "payload: One body, exactly as it is");
  await app.select("Signature scheme", "Shopify");
  await app.fill({ Type: "orders/create" });
  await app.sees("Found 2 events", MODAL);
  await app.click("Import");
  await app.sees("Imported 2 events from orders", MODAL);
  expect((await stored(creel)).slice(1)).toMatchObject(
    ["[1,2]", "[3]"].map((body) => ({ body, scheme: "shopify", type: "orders/create" })),
  );
});

test("a paste asks before it imports, and a paste into a field stays there", async ({
  app,
  creel,
}) => {
  const copy = (text) =>
    app.browser.execute(
      (text) => window.__TAURI_INTERNALS__.invoke("plugin:clipboard-manager|write_text", { text }),
      text,
    );
  await app.open();
  await app.sees("Import events", ".welcome");
  await lookAtWindow(creel);
  await copy(STRIPE_EVENT);
  await xdotool("key", "ctrl+v");
  await app.sees(/Import the pasted text.*Found 1 event.*scheme stripe/, MODAL);
  expect(await creel.find()).toEqual([]);
  await app.click("Import");
  await app.sees("Imported 1 event from the pasted text", MODAL);
  await app.submit("Show imported events");
  expect(await bodies(creel)).toEqual([STRIPE_EVENT]);

  await copy("invoice");
  await app.press("/");
  await xdotool("key", "ctrl+v");
  await expect
    .poll(() => app.find(SEARCH_BOX).getValue(), { timeout: 30_000 })
    .toContain("invoice");
  expect(await app.texts(MODAL)).toEqual([]);
});

test("several files can be picked at once", async ({ app, creel }) => {
  const files = ['{"body":"a\\n"}', '{"body":"b"}\n{"id":'].map((text, n) =>
    save(creel, `${n}.jsonl`, text),
  );
  await app.open();
  await app.sees("Import events", ".welcome");
  await app.find("input[type=file]").addValue(files.join("\n"));
  await app.sees(/Imported 2 events from 2 files.*1.jsonl, line 2 It ends too soon/, MODAL);
  expect(await bodies(creel)).toEqual(["a\n", "b"]);
  await app.click("Read it another way");
  await app.sees(/Import 2 files.*Read as/, MODAL);
});
