import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { LIST } from "./support/app.js";
import { DETAIL, ROWS, test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";
import { counting, inView } from "./support/rows.js";

/** Presses `key`, and waits for the row of that type to be the selected one. */
async function moveTo(app, key, type) {
  await app.press(key);
  await app.sees(new RegExp(`^${type}$`), ".row.selected code");
}

const placeOfSelected = (app) => app.find(".row.selected").getLocation("y");

test("the event log holds still while a row is selected, and j and k go to its neighbours", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(counting(5));
  await app.open();
  await app.openEvent("m3");
  const place = await placeOfSelected(app);
  await endpoint.publish(counting(300, 5));
  await app.sees("300 new");
  expect(await placeOfSelected(app)).toBe(place);
  await moveTo(app, "k", "m4");
  await moveTo(app, "k", "m5");
  await app.sees("299 new");

  // After g, the selected row is far below the rows that are loaded.
  await app.press("g");
  await waitFor("the newest row", async () => (await inView(app))[0] === 304);
  await endpoint.publish(counting(1, 305));
  await app.sees("1 new");
  await moveTo(app, "j", "m4");
  expect(await inView(app)).toContain(4);

  await app.search("type:m2");
  await app.sees("1 of 306");
  await moveTo(app, "j", "m2");
  await command(app, "Clear the search");
  await app.sees("m1 ", ROWS);
  await moveTo(app, "j", "m1");

  // A star takes the selected row out of this list.
  await app.search("-is:starred");
  await app.sees("306 of 306");
  await moveTo(app, "k", "m2");
  await app.sees("m2", `${DETAIL} h2`);
  await app.press("s");
  await waitFor("its row to go", async () => !(await inView(app)).includes(2));
  await moveTo(app, "j", "m1");

  await app.press("Escape", "g");
  await endpoint.publish(counting(1, 306));
  await waitFor("new rows to come in again", async () => (await inView(app))[0] === 306);
});

test("g ends at the top even if the browser then reports the glide that it interrupted", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, counting(100));
  await app.open();
  await app.sees("m99", ROWS);
  // WebKit does this by itself, but only now and then, and only when it composites.
  const reportLate = (selector) => {
    const list = document.querySelector(selector);
    list.scrollTop = 1000;
    const report = () => {
      list.scrollTop = 900;
      window.hasReported = true;
    };
    addEventListener("keydown", () => requestAnimationFrame(report), { capture: true, once: true });
  };
  await app.browser.execute(reportLate, LIST);
  await waitFor("older rows", async () => (await inView(app))[0] === 64);
  await app.press("g");
  await waitFor("the report", () => app.browser.execute(() => window.hasReported));
  await waitFor("the newest row", async () => (await inView(app))[0] === 99);
});

test("a star is set by the press, because a row may show another event at the release", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, counting(3));
  await app.open();
  await app.sees("m2", ROWS);
  const origin = await app.find(`${ROWS} .event-star`);
  await app.browser.action("pointer").move({ origin }).down().perform(true);
  await waitFor("the star", async () => (await creel.find("is:starred")).length > 0);
  await app.browser.releaseActions();
  expect(await creel.find("is:starred")).toEqual(["m2"]);
});

test("the delivery log holds still while a row is selected", async ({ app, creel, log }) => {
  const rows = (count, from) =>
    counting(count, from).map(({ event_type }) => ({
      event_type,
      payload: "{}",
      status: "delivered",
    }));
  await log.append(rows(3, 0));
  await creel.addLog("payments", log);
  await app.open();
  await app.click("Delivery log");
  await app.openEvent("m2");
  await log.append(rows(4, 3));
  await command(app, "Poll payments now");
  await app.sees("Events 7", "nav");
  await moveTo(app, "j", "m1");
  expect(await inView(app)).toEqual([2, 1, 0]);
  await moveTo(app, "k", "m2");
  await moveTo(app, "k", "m3");
});

test("the dead letters hold still while one is selected, and j goes on from one that has left", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  // Every fourth succeeds, or the route would pause itself.
  handler.answer = ({ id }) => (Number(id.slice(1)) % 4 === 0 ? 200 : 500);
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  await endpoint.publish(counting(4));
  await app.open();
  await app.click("Dead letters");
  await app.sees("3 events", ".letter-group");
  await moveTo(app, "j", "m3");
  await moveTo(app, "j", "m2");
  const place = await placeOfSelected(app);
  await endpoint.publish(counting(4, 4));
  await app.sees("3 new");
  expect(await placeOfSelected(app)).toBe(place);

  handler.answer = 200;
  await app.press("r");
  await app.sees("2 events", ".letter-group");
  await moveTo(app, "j", "m1");
  await app.click("3 new");
  await app.sees("5 events", ".letter-group");
});

test("the timeline has its room before the first event, whose row it would push down", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await app.open();
  await app.click("Events");
  const room = await app.find(".timeline").getSize("height");
  await endpoint.publish(counting(1));
  await app.sees("1 event", ".timeline");
  expect(await app.find(".timeline").getSize("height")).toBe(room);
});
