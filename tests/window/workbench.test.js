import { expect } from "vitest";
import { connect, DETAIL, ROWS, test } from "./support/fixtures.js";
import { CTRL_ENTER, focusIn, type } from "./support/keyboard.js";

const BAD = 617;

function refund(n) {
  const reason = n === BAD ? "null" : '"damaged"';
  const body = `{"orderId":"ord_${n}","customer":{"id":"cus_${n}Kq"},"amount":42.10,"reason":${reason}}`;
  return { id: `m${n}`, event_type: "order.refunded", body };
}

test("by keyboard alone, one failure among 1,000 is found, understood, mended and sent", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  handler.answer = ({ body }) =>
    JSON.parse(body).reason ? 200 : { status: 500, body: "TypeError: reason is null" };
  await connect(creel, endpoint, handler);
  await endpoint.publish(Array.from({ length: 1000 }, (_, n) => refund(n)));
  await app.open();
  await app.sees(/ord_999 .* 200/, ROWS);

  await app.press("/");
  await type(app, `cus_${BAD}Kq`);
  await app.press("Enter");
  await app.sees("1 of 1,000 events");
  await app.sees(/ord_617 .* 500/, `${ROWS}:only-child`);
  await app.press("j");
  await app.sees(/answered 500 three times.*TypeError: reason is null/, DETAIL);
  await app.press("a");
  await app.sees("TypeError: reason is null", ".attempt");

  await app.press("c");
  await app.sees(/200.*m616.*500.*m617/, ".compare-headings");
  await app.sees('"reason": "damaged"', ".modal .cm-changedLine");
  await app.sees('"reason": null', ".modal .cm-changedLine");
  await app.press("Escape", "e");

  await focusIn(app, "[aria-label='Body to send']");
  await app.press(["Control", "End"], "ArrowLeft", ...Array(4).fill("Backspace"));
  await type(app, '"late"');
  await app.press(CTRL_ENTER);
  await app.sees(/^200 localhost/, ".answers");
  const sent = handler.requests.at(-1);
  expect(sent.body.toString()).toBe(refund(BAD).body.replace("null", '"late"'));
  expect(sent.verified).toBe(true);

  await app.press(["Control", "o"], "b");
  await app.sees('"reason": "late"', DETAIL);
  await app.sees(/ord_617 .* 200/, `${ROWS}[aria-selected=true]`);
});
