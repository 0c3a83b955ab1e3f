import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { lookAway, run } from "./support/display.js";
import { connect, DETAIL, ROWS, test } from "./support/fixtures.js";
import { counting, inView } from "./support/rows.js";

/** Scrolls by that many rows, once the log has loaded so far. */
function scrollBy(app, rows) {
  const scroll = (pixels) => {
    const list = document.querySelector("[role=listbox]");
    const top = list.scrollTop + pixels;
    if (top < 0 || top + list.clientHeight > list.scrollHeight) return false;
    list.scrollTop = top;
    return true;
  };
  return waitFor(`room for ${rows} more rows`, () => app.browser.execute(scroll, rows * 28));
}

test("a backlog of 5,000 gives one notification and a list that still answers", async ({
  app,
  creel,
  endpoint,
  handler,
  notifications,
}) => {
  await connect(creel, endpoint, handler);
  await app.open();
  await lookAway(creel);
  await endpoint.publish(counting(5000));
  await app.sees("shop Valid", ROWS);
  await app.press("j");
  const opened = await app.sees(/^m\d+$/, `${DETAIL} h2`);

  await handler.received(5000);
  await app.sees("Events 5,000", "nav");
  await app.press("g");
  await app.sees("m4999 shop Valid 200", ROWS);
  expect(await app.texts(`${DETAIL} h2`)).toEqual([opened]);
  expect((await app.texts(ROWS)).length).toBeLessThan(60);
  await notifications.find(/5,?000/);
  expect(await notifications.all()).toHaveLength(1);
});

test("the log scrolls through every row, and holds still while new ones arrive", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(counting(700));
  await app.open();
  await app.sees("m699", ROWS);
  const startsAt = (n) => waitFor(`m${n} at the top`, async () => (await inView(app))[0] === n);

  let top = 699;
  const step = async (rows) => {
    await scrollBy(app, rows);
    top -= rows;
    await startsAt(top);
  };
  while (top > 49) await step(25);

  await endpoint.publish(counting(300, 700));
  await app.sees("300 new");
  expect((await inView(app))[0]).toBe(top);
  while (top < 649) await step(-25);

  await app.click("300 new");
  await startsAt(999);
  await endpoint.publish(counting(1, 1000));
  await startsAt(1000);
});

test("a 5 MB body opens, pretty and raw, with only its first lines drawn", async ({
  app,
  creel,
  endpoint,
}) => {
  const body = `[${Array(160_000).fill('{"id":9007199254740993,"p":1.10}').join(",")}]`;
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish({ event_type: "export.ready", body });
  await app.open();
  await app.openEvent("export.ready");
  const drawn = await app.sees('[ { "id": 9007199254740993, "p": 1.10 },', ".cm-content");
  expect(drawn.length).toBeLessThan(20_000);

  await app.find("[aria-label='Body view']").selectByVisibleText("Raw");
  await app.sees(/^\[\{"id":9007199254740993,"p":1\.10\},/, ".cm-content");
  await app.find(".cm-scroller").execute((scroller) => scroller.scrollTo(0, scroller.scrollHeight));
  await app.sees(/… 5,2\d\d,\d\d\d more characters/, ".cm-content");
});

test("long bodies are compared a page at a time, and the steps cross pages", async ({
  app,
  creel,
  endpoint,
}) => {
  const numbers = Array.from({ length: 20_000 }, (_, n) => n);
  const bodies = [numbers, numbers.with(6000, "first").with(18_000, "second")];
  const exported = (body) => ({ event_type: "export.ready", body: JSON.stringify(body) });
  await creel.stock(endpoint, bodies.map(exported));
  await app.open();
  await app.openEvent("export.ready");
  await app.sees("[ 0, 1,", ".cm-content");
  await app.press("c");
  await app.sees("2 differences", ".modal output");
  await app.sees('"first",', ".cm-changedLine");

  await app.press("n", "n");
  await app.sees("Difference 2 of 2", ".modal output");
  await app.sees(/^18002$/, ".cm-merge-b .cm-lineNumbers .cm-activeLineGutter");
  expect(await app.texts(".cm-changedLine")).toEqual(["18000,", '"second",']);

  await app.select("Page", "Page 5 of 9: 0 differences");
  await app.sees("2500 unchanged lines", ".modal");
  await app.click("Previous difference");
  await app.sees("Difference 1 of 2", ".modal output");
  await app.sees('"first",', ".cm-changedLine");
});

test("2,000 dead letters are grouped, drawn a screenful at a time, and retried at once", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  // Every fifth succeeds, or the route would pause itself.
  handler.answer = ({ id }) => (Number(id.slice(1)) % 5 === 0 ? 200 : 500);
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  await endpoint.publish(counting(2500));
  await app.open();
  await app.click("Dead letters");
  await handler.received(2500);
  await app.sees("2,000 events", ".letter-group");
  expect((await app.texts(".letter-row")).length).toBeLessThan(60);
  await app.press("j", "j");
  await app.sees("m2498", `${DETAIL} h2`);

  handler.answer = 200;
  await app.click("Retry 2,000");
  await app.sees("No dead letters");
  await handler.received(2501);
});

test("cells inherit no column width, because WebKit would keep a style for each change of it", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish(counting(1));
  await app.open();
  await app.sees("shop Valid", ROWS);
  const [ofRow, ofCell, isTimeWhole] = await app.browser.execute(() => {
    const row = document.querySelector("[role=option]");
    row.classList.add("with-requests");
    const names = ["--time-width", "--type-share", "--summary-share", "--signature-width"];
    const setOn = (it) =>
      names.filter((name) => getComputedStyle(it).getPropertyValue(name)).length;
    const time = row.firstChild;
    return [setOn(row), setOn(time), time.scrollWidth <= time.clientWidth];
  });
  expect({ ofRow, ofCell, isTimeWhole }).toEqual({ ofRow: 4, ofCell: 0, isTimeWhole: true });
});

test("WebKit's message threads lose the real-time priority with which they could starve the page", async ({
  app,
}) => {
  await app.open();
  const policies = async () => {
    const table = await run("ps", "-L", "-o", "cls=,comm=", "-p", app.pid);
    const threads = table.split("\n").map((line) => line.trim().split(/ +/));
    return threads.filter(([, name]) => name === "ReceiveQueue").map(([policy]) => policy);
  };
  // WebKit raises the priority before the page loads, wherever the system allows that.
  await app.sees("Creel");
  await waitFor("normal priorities", async () => `${[...new Set(await policies())]}` === "TS");
});
