import { expect } from "vitest";
import { numbered } from "../support/sandbox.js";
import { connect, DETAIL, ROWS, test } from "./support/fixtures.js";
import { CTRL_ENTER, command, focusIn, type } from "./support/keyboard.js";

const ANSWERS = ".answers";

test("an edit changes only what was typed, and is not lost by a slip", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  const body = '{"id":9007199254740993,\r\n "p":1.10, "html":"<b>é</b>"}\r\n';
  await connect(creel, endpoint, handler);
  await endpoint.publish({ id: "m0", event_type: "order.created", body });
  await app.open();
  await app.openEvent("order.created");
  await app.sees("9007199254740993", DETAIL);
  const [original] = await handler.received(1);

  handler.answer = { status: 201, body: "<i>stored</i>" };
  await app.press("e");
  await app.sees("exactly the same bytes are sent", ".modal");
  await app.tick("Send under a new id");
  await app.press(CTRL_ENTER);
  await app.sees(/201 .*<i>stored<\/i>/, ANSWERS);
  expect(handler.requests[1]).toMatchObject({ id: "m0", body: original.body, verified: true });

  await app.tick("Send under a new id");
  await app.fill({ Type: "order.paid" });
  expect(await app.field("Headers").getValue()).toContain("event-type: order.paid");
  await app.fill({ Headers: "content-type: application/json\nno colon" });
  await app.press(CTRL_ENTER);
  await app.sees("Header 2 has no name and colon", ".modal");
  await app.fill({ Headers: "content-type: application/json\nX-Try: 2" });
  await app.find(".modal .cm-content").click();
  await app.press(["Control", "Home"], "ArrowRight", "Enter");
  await type(app, '"n":1,');
  await app.press("Escape");
  await app.click("Keep editing");
  await app.press(CTRL_ENTER);
  const edited = (await handler.received(3))[2];
  expect(edited.body.toString()).toBe(`{\r\n"n":1,${body.slice(1)}`);
  expect(edited).toMatchObject({ verified: true, headers: { "x-try": "2" } });
  expect(edited.id).not.toBe("m0");

  await app.sees("201", ANSWERS);
  await app.submit("Open the new event");
  await app.sees(/order\.paid.*"n": 1/, DETAIL);
});

test("an event is composed for a handler that has no route, which is then checked", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await app.open();
  await app.sees("No events yet");
  await app.press("n");
  await app.fill({ Type: "ping", Target: handler.url });
  await app.press(CTRL_ENTER);
  await app.sees("200", ANSWERS);
  expect(handler.requests).toMatchObject([{ verified: true }]);
  await app.submit("Close");

  await command(app, "Check a handler");
  await app.click("Check handler");
  await app.sees(/failed The handler did not refuse a wrong signature/, ".modal");
  await app.sees("Fail A stale timestamp Wrongly accepted with 200", ".probes li");
  handler.answer = ({ verified }) => (verified ? 200 : 401);
  await app.click("Check again");
  await app.sees(/hook passed.*Pass An altered body Refused with 401/, ".modal");
});

test("a replay is counted first, stays in view while it waits, and can be cancelled", async ({
  app,
  creel,
  endpoint,
  handler,
  startHandler,
}) => {
  const other = await startHandler({ secret: endpoint.signingSecret });
  await connect(creel, endpoint, handler);
  await endpoint.publish([
    ...numbered(3),
    { id: "forged", event_type: "order.created", body: "{}", flaw: "wrong_signature" },
  ]);
  await app.open();
  await app.sees("Held", ROWS);
  await handler.received(3);

  await handler.close();
  await command(app, "Replay all");
  await app.sees(/3 events will be sent, oldest first.*held events \(1 left out\)/, ".forecast");
  await app.submit("Replay 3 events");
  await app.press("5");
  await app.sees(new RegExp(`Replay waits at 0 of 3.*${handler.port}`), ".toast");
  await command(app, "Cancel the replay");
  await app.sees("0 requests accepted, 3 skipped", ".toast");

  await app.press("2");
  await app.sees("Valid 200", ROWS);
  await command(app, "Replay all");
  await focusIn(app, ".modal");
  await app.select("Send to", "Another target…");
  await app.fill({ Target: other.url });
  await app.tick("Send under new ids");
  await app.tick("Release and include held events (1 left out)");
  await app.submit("Replay 4 events");
  await app.sees("Replay finished 4 requests accepted", ".toast");
  const bodies = ({ requests }) => requests.map(({ body }) => body.toString());
  expect(bodies(other)).toEqual([...bodies(handler), "{}"]);
  expect(other.requests.every(({ verified }) => verified)).toBe(true);
  expect(other.ids.filter((id) => handler.ids.includes(id))).toEqual([]);
});

test("a body that is not text goes out as it is, and what cannot be signed is said to be so", async ({
  app,
  creel,
  handler,
}) => {
  const bytes = Buffer.from([0xff, 0x00, 0x0d, 0x0a, 0xc3]);
  const line = { id: "b1", type: "file.added", body_base64: bytes.toString("base64") };
  await creel.pipe(JSON.stringify(line), ["import", "-"]);
  await app.open();
  await app.openEvent("file.added");
  await app.sees("Edit and send", DETAIL);
  await app.press("e");
  await app.sees("This body is not text", ".modal");
  await app.fill({ Target: handler.url, Headers: "X-Try: 1" });
  await app.press(CTRL_ENTER);
  await app.sees(/200.*It is unsigned/, ANSWERS);
  expect(handler.requests).toMatchObject([{ body: bytes, headers: { "x-try": "1" } }]);
  await app.submit("Close");

  await handler.close();
  await app.press(["Shift", "r"]);
  await app.sees("no secret to sign 1 request", ".forecast");
  await app.submit("Replay 1 event");
  await app.press("5");
  await app.sees(/^Replays → localhost.*Waiting for the handler.*Takes no new events/, ".card");
  await handler.open();
  await app.sees("No routes yet");
  expect(handler.requests[1].body).toEqual(bytes);
});
