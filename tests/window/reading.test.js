import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { connect, DETAIL, ROWS, test } from "./support/fixtures.js";

const BODY = `${DETAIL} .cm-content`;

const order = (id, amount) =>
  String.raw`{"orderId":"${id}","buyer":{"full name":"Zo\u00eb","tier":1},"items":[1,2,3,4,5,6,7],"ledger":9007199254740993,"amount":${amount}}`;

const focusIsOn = (app, selector) =>
  waitFor(`the focus on ${selector}`, () =>
    app.browser.execute((wanted) => document.activeElement.matches(wanted), selector),
  );

/** What is on the clipboard, by way of the body's find box. */
async function pasted(app) {
  await app.press(["Control", "f"]);
  await focusIsOn(app, ".find-bar input");
  await app.press(["Control", "v"]);
  const text = await waitFor("a paste", () => app.find(".find-bar input").getValue());
  await app.press("Escape");
  return text;
}

test("a body is folded, searched, followed by value and compared, from the keyboard", async ({
  app,
  creel,
  endpoint,
}) => {
  await creel.addEndpoint("shop", endpoint);
  await endpoint.publish([
    {
      event_type: "form.sent",
      content_type: "application/x-www-form-urlencoded",
      body: "name=Zo%C3%AB&a=1&a=x+y%20z",
    },
    { event_type: "ping", body: "{}" },
    { event_type: "order.paid", body: order("ord_1", "1.10") },
    { event_type: "order.paid", body: order("ord_1", "1.1") },
  ]);
  await app.open();
  await waitFor("four rows", async () => (await app.texts(ROWS)).length === 4);
  await app.press("j");
  await app.sees(String.raw`"full name": "Zo\u00eb"`, BODY);

  await app.press("c");
  await app.sees("1 difference", ".modal");
  await app.sees(/\d+ unchanged lines/, ".modal");
  expect(await app.texts(".cm-changedLine")).toEqual(['"amount": 1.10', '"amount": 1.1']);
  await app.click("Headers");
  await app.sees("webhook-signature", ".cm-changedLine");
  await app.press("Escape");
  await focusIsOn(app, ".split-list *");

  await app.press("o", "ArrowDown", "ArrowDown", "ArrowLeft");
  await app.sees(/"buyer": \{ ?… 2 keys ?\}/, BODY);
  await app.press(["Control", "f"], "z", "o");
  await app.sees("1 of 1", ".find-bar");
  await app.press("Escape", "p");
  await app.sees("Copied the path", ".toast");
  expect(await pasted(app)).toBe('body.buyer["full name"]');

  await focusIsOn(app, BODY);
  await app.press("Enter");
  await app.sees("Every event with this value", ".value-menu");
  await focusIsOn(app, ".value-menu");
  await app.press("Enter");
  await waitFor("three rows", async () => (await app.texts(ROWS)).length === 3);
  await app.openEvent("order.paid");
  await app.sees(/^Zo\\u00eb$/, ".code-match");

  await app.openEvent("form.sent");
  await app.sees("name = Zoë a = 1 a = x y z", BODY);
  await app.select("Body view", "Raw");
  await app.sees(/^Zo%C3%AB$/, ".code-match");
  await app.select("Body view", "Hex");
  await app.sees("0000 6e 61 6d 65 3d 5a 6f 25", ".hex-view");

  await app.find(".hex-view").click();
  await app.press("h");
  await focusIsOn(app, `${DETAIL} .tab-panel`);
  await app.press("Escape");
  await focusIsOn(app, ".split-list *");
});

test("a comparison says when the values are the same, as the terminal does", async ({
  app,
  creel,
  endpoint,
}) => {
  const bodies = ['{"a":1,"b":3}', '{"a":1,"b":2}', '{"b":2,"a":1}', '{"b":2,"a":1}'];
  await creel.stock(
    endpoint,
    bodies.map((body, n) => ({ id: `e${n}`, event_type: "order.paid", body })),
  );
  await app.open();
  await waitFor("four rows", async () => (await app.texts(ROWS)).length === 4);
  const compareNext = async (id) => {
    await app.press("j");
    await app.sees(id, DETAIL);
    await app.press("c");
    return (await creel.run(["events", "diff", id])).stderr.trim().split("\n").at(-1);
  };

  expect(await compareNext("e3")).toBe("The bodies are the same, byte for byte.");
  await app.sees("The bodies are the same, byte for byte.", ".modal output");
  await app.press("Escape");

  const reordered = await compareNext("e2");
  expect(reordered).toContain("have the same values");
  await app.sees(reordered, ".compare-likeness");
  await app.sees(/\d differences?/, ".modal output");
  await app.press("Escape");

  await compareNext("e1");
  await app.sees("1 difference", ".modal output");
  expect(await app.texts(".compare-likeness")).toEqual([]);
});

test("a failed signature is explained, and so is a handler that refuses a good one", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  handler.answer = { status: 401, body: "No matching signature found" };
  await connect(creel, endpoint, handler);
  await endpoint.publish([
    { event_type: "order.paid", body: "{}" },
    { id: "odd", event_type: "order.odd", body: '{"p":1.10}', flaw: "wrong_signature" },
    { event_type: "order.shipped", body: "{}" },
  ]);
  await app.open();
  await app.openEvent("order.paid");
  await app.sees(/correctly signed with the signing secret of shop.*raw body.*No matching/, DETAIL);
  await app.click("Copy the right secret");
  await app.sees("Copied the secret of shop", ".toast");
  expect(await pasted(app)).toBe(endpoint.signingSecret);

  handler.answer = 200;
  await app.openEvent("order.odd");
  await app.press("v", "s");
  await app.sees(/altered or signed by someone else.* odd\.\d+\.\{"p":1\.10\}.* v1,/, ".signature");
  await app.find("[aria-label=Star][aria-pressed=true]").waitForExist();
  await app.find(".signature button").click();
  await app.submit("Release and forward");
  await app.sees("Released by you", ".signature");
  await focusIsOn(app, `${DETAIL} *`);
});
