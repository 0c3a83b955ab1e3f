import { expect } from "vitest";
import { renamedAt, stream } from "../support/streams.js";
import { waitFor } from "../support/wait.js";
import { SEARCH_BOX } from "./support/app.js";
import { DETAIL, ROWS, test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";
import { startTour } from "./support/tour.js";

const PATIENCE = { timeout: 180_000 };
const FIELDS = '[aria-label="Fields"] [role=option]';

/** 40 orders, of which the last 10 call their customer a buyer. The handler fails on two of those. */
async function deliver({ creel, endpoint, handler }) {
  handler.answer = ({ id }) => (["m30", "m39"].includes(id) ? { status: 500, body: "no" } : 200);
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  const odd = { event_type: "<img src=x>", body: '{"<b>n</b>":9007199254740993}' };
  await endpoint.publish([odd, ...stream(40, renamedAt(30))]);
  await creel.drain();
}

/** What is on the clipboard, by way of the screen's filter. */
async function pasted(app) {
  const filter = app.find(".type-filter input");
  await filter.click();
  await app.press(["Control", "v"]);
  const text = await waitFor("the paste", () => filter.getValue());
  await app.press(["Control", "a"], "Backspace");
  return text;
}

test(
  "a type's fields and changes lead to its events",
  PATIENCE,
  async ({ app, creel, endpoint, handler }) => {
    const stop = await startTour(app, creel);
    await app.press("8");
    await app.sees("No events yet");
    await deliver({ creel, endpoint, handler });

    await app.sees(/^"<b>n<\/b>" number 100% 9007199254740993$/, FIELDS);
    await app.sees("integers beyond 2^53", ".field-bar");
    await app.press("j");
    await app.sees(/order\.paid.*40 events 2 dead 38 accepted.*Based on 40 events\./, DETAIL);
    await app.sees("status string 100% paid | open", FIELDS);
    const buyer = await app.find('//*[@role="option"][.//code="buyer"]');
    await app.browser.execute((row) => row.scrollIntoView({ block: "center" }), buyer);
    await buyer.click();
    await app.sees("In 10 of 40.", ".field-bar");
    await stop("types-fields");
    const rows = async () => (await app.texts(FIELDS)).join();
    const unfolded = await rows();
    await app.press("z");
    await waitFor("the field to fold", async () => (await rows()) !== unfolded);

    await app.click("with it");
    await waitFor("10 events", async () => (await app.texts(ROWS)).length === 10);
    expect(await app.find(SEARCH_BOX).getValue()).toBe("type:order.paid body.buyer=*");

    await app.press("8");
    await app.sees("Based on 40 events.", DETAIL);
    await app.press("y");
    await app.sees("Copied the TypeScript type");
    expect(await pasted(app)).toContain("export type OrderPaidEvent");
    await app.click("What changed 2");
    await app.sees(/customer vanished buyer appeared \(object\)/, ".shape-change");
    await stop("types-changes");
    await app.click("Compare");
    await app.sees(/m29.*m30/, ".compare-headings");
  },
);

test(
  "a failing event shows how it differs, and a replay what changed",
  PATIENCE,
  async ({ app, creel, endpoint, handler }) => {
    handler.answer = ({ body }) => (JSON.parse(body).customer ? 200 : { status: 500, body: "no" });
    await creel.addEndpoint("shop", endpoint);
    await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
    await endpoint.publish(stream(12, renamedAt(10)));
    await creel.drain();
    const stop = await startTour(app, creel);
    await app.sees("order.paid", ROWS);
    await app.press("j");
    await app.sees(/differs from 10 accepted events.*customer is missing buyer is new/, DETAIL);
    await stop("types-failing-event");

    handler.answer = ({ body }) => ({ status: 200, body: JSON.parse(body).buyer ? "yes" : "" });
    await command(app, "Replay all that match");
    await app.submit("Replay 12");
    await app.sees("12 requests accepted. 2 of 12 answers changed.", ".toast");
    await app.click("Show what changed");
    await app.sees(/m10.*from 500 to 200.*"no" "yes".*m11/, ".modal");
    await stop("changed-answers");
    await app.click("Open the event");
    await app.click("Attempts");
    await app.sees("The answer changed from 500 to 200.", DETAIL);
    await app.search("answer:changed");
    await waitFor("2 events", async () => (await app.texts(ROWS)).length === 2);

    await creel.json(["events", "delete", "answer:changed", "--yes"]);
    await app.sees("0 of 10");
    await app.click("Show what changed");
    await app.sees("2 answers cannot be shown any more", ".modal");
    await app.submit("Close");
    await app.sees("12 requests accepted. 2 of 12 answers changed.", ".toast");
  },
);
