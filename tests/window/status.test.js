// The card, the status bar, the tray and the notifications all say what last happened.
import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { SEARCH_BOX } from "./support/app.js";
import { lookAway } from "./support/display.js";
import { card, connect, DETAIL, ROWS, test } from "./support/fixtures.js";
import { command, focusIn, type } from "./support/keyboard.js";
import { Tray } from "./support/tray.js";

const OTHER_SECRET = `whsec_${Buffer.alloc(32, 1).toString("base64")}`;
const BAR = ".status-bar";

test("a wrong secret shows on the card with the button that corrects it", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, { ...endpoint, signingSecret: OTHER_SECRET }, handler);
  await endpoint.publish(numbered(3));
  await app.open();
  await app.click("Endpoints");
  await app.sees(/Holding events.*does not match the signing secret/, card("shop"));
  await app.sees("1 holding events", BAR);
  await app.choose("shop", "Remove from Creel");
  await app.sees("never be delivered: 3 held events", ".modal");
  await app.submit("Cancel");

  await app.click("Correct the secret");
  await focusIn(app, ".modal input");
  await type(app, endpoint.signingSecret);
  await app.submit("Save");
  await handler.received(3);
  await app.sees(/^shop Live/, card("shop"));
});

test("a failing handler's answer shows everywhere, through a pause and a step", async ({
  app,
  creel,
  endpoint,
  handler,
  notifications,
}) => {
  const answer = "answered 500: no_such & <b>customer</b>";
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--max-attempts", "1"]);
  handler.answer = { status: 500, body: "no_such & <b>customer</b>" };
  const tray = await Tray.start(creel);
  await endpoint.publish(numbered(1));
  await app.open();
  await app.click("Routes");
  await app.sees(new RegExp(`Failing.*${answer}`), ".card");
  await app.sees(new RegExp(`Route: failing.*${answer}`), BAR);
  await tray.shows("An event was not delivered");
  // On the bus, an underscore that is no shortcut is written twice.
  await tray.shows(`localhost:${handler.port} ${answer.replace("_", "__")}.`);

  await lookAway(creel);
  await endpoint.publish(numbered(7, { from: 1 }));
  await app.sees(new RegExp(`Paused itself.*${answer}`), ".card");
  await app.sees("Route: paused itself", BAR);
  await notifications.find(/Creel paused the route/);

  handler.answer = { status: 200, body: "Thanks" };
  await app.click("Step");
  expect(await app.sees("answered 200: Thanks", ".card")).not.toContain("Fix the handler");
  await app.click("Resume");
  await app.sees("Up to date", ".card");
  expect(handler.ids.slice(5).join(" ")).toBe("m0 m1 m2 m3 m4 m5 m6 m7");
  await tray.shows("Live");
});

test("the open search and a view follow a rename, and a removal is flagged", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.stock(endpoint, numbered(1));
  await creel.addLocal();
  await creel.json(["routes", "add", "3000", "--all-endpoints", "--query", "endpoint:shop"]);
  await app.open();
  await app.search("endpoint:shop order");
  await app.click("Save view");
  await app.fill({ Name: "Orders" });
  await app.submit("Save");

  await creel.json(["endpoints", "edit", "shop", "--name", "store"]);
  await app.sees("order.created store", ROWS);
  await app.sees("Orders 1", '.views [aria-current="page"]');

  await creel.json(["endpoints", "remove", "store", "--yes"]);
  await app.find('.views [aria-label*="which does not exist"]').waitForExist();
  await app.sees("Route: takes nothing", BAR);
  await app.browser.waitUntil(
    async () => !(await app.find(SEARCH_BOX).getValue()).includes("store"),
  );
  expect((await app.texts(".search")).join()).not.toContain("store");
});

test("a replay that failed elsewhere names its target, and can be settled", async ({
  app,
  creel,
  endpoint,
  handler,
  startHandler,
}) => {
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(1));
  await creel.drain();
  const elsewhere = await startHandler();
  elsewhere.answer = 401;
  await creel.run(["replay", "id:m0", "-f", elsewhere.url, "--max-attempts", "1"]);
  await app.open();
  await app.sees(`401 at :${elsewhere.port}`, ROWS);
  await app.openEvent("order.created");
  await app.sees(`localhost:${elsewhere.port}/hook answered 401`, DETAIL);
  await app.click("Discard this failure");
  await app.sees("Valid 200", ROWS);
});

test("a replay that lost its own secret asks for it again", async ({
  app,
  creel,
  endpoint,
  startHandler,
}) => {
  await creel.stock(endpoint, numbered(2));
  const handler = await startHandler({ secret: OTHER_SECRET });
  handler.answer = () => new Promise(() => {});
  const env = { CREEL_FORWARD_SECRET: OTHER_SECRET };
  const replay = creel.start(["replay", "type:*", "-f", handler.url, "--yes"], env);
  await handler.received(1);
  await replay.stop("SIGKILL");

  handler.answer = 200;
  await app.open();
  await app.click("Routes");
  await app.click("Send now");
  await app.fill({ "Signing secret": OTHER_SECRET });
  await app.submit("Send");
  const requests = await handler.received(3);
  expect(requests.map(({ id, verified }) => [id, verified]).slice(1)).toEqual([
    ["m0", true],
    ["m1", true],
  ]);
});

test("a cancelled replay counts the request in flight, and not the skipped ones", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await connect(creel, endpoint, handler);
  await endpoint.publish(numbered(8));
  await app.open();
  await handler.received(8);
  let accept;
  handler.answer = () =>
    handler.requests.length === 11
      ? new Promise((resolve) => {
          accept = () => resolve(200);
        })
      : 200;
  await command(app, "Replay all");
  await app.sees("8 events will be sent", ".forecast");
  await app.submit("Replay 8 events");
  await handler.received(11);
  await app.click("Cancel replay");
  await app.sees(/Replay is at 2 of 3.*5 skipped/, ".toast");
  accept();
  await app.sees("3 requests accepted, 5 skipped", ".toast");
});
