import { expect } from "vitest";
import { clickNotification, lookAtWindow, lookAway } from "./support/display.js";
import { card, DETAIL, ROWS, test } from "./support/fixtures.js";

test("one event gives one notification, as text, unless the window has focus, and a click opens it", async ({
  app,
  creel,
  endpoint,
  notifications,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await app.open();
  await lookAtWindow(creel);
  await endpoint.publish({ id: "m1", event_type: "seen.already", body: "{}" });
  await app.sees("seen.already", ROWS);
  await app.click("Endpoints");

  await lookAway(creel);
  const type = "<u>order</u>&amp;.paid";
  await endpoint.publish({ id: "m2", event_type: type, body: "{}" });
  await clickNotification();
  await app.sees(type, `${DETAIL} h2`);

  const all = await notifications.all();
  expect(all).toHaveLength(1);
  expect(all[0].message).toContain("&lt;u&gt;order&lt;/u&gt;&amp;amp;.paid");
});

test("an event that arrives while its endpoint is muted is not announced afterwards", async ({
  app,
  creel,
  notifications,
}) => {
  const url = await creel.addLocal();
  const post = (type) => fetch(url, { method: "POST", body: JSON.stringify({ type }) });
  await app.open();
  await app.click("Endpoints");
  await app.sees("Listening", card("inbox"));
  await lookAway(creel);
  await post("first");
  // The notifier now waits before it looks at the next events.
  await notifications.find(/first/);

  await app.choose("inbox", "Turn off notifications");
  await app.sees("Notifications off", card("inbox"));
  await post("muted");
  await app.choose("inbox", "Turn on notifications");
  await app.sees(/^(?!.*Notifications off)/, card("inbox"));
  await lookAway(creel);
  await post("last");
  await notifications.find(/last/);
  expect((await notifications.all()).map(({ body }) => body)).toEqual(["last", "first"]);
});
