import { expect } from "vitest";
import { test } from "./support/fixtures.js";
import { openAtSmallest } from "./support/tour.js";

/** Runs in the page. Whether the last character of `text` is drawn where the user can see it. */
function endIsVisible(text) {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (!node.data.endsWith(text)) continue;
    const range = document.createRange();
    range.setStart(node, node.length - 1);
    range.setEnd(node, node.length);
    const { x, y, width, height } = range.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === node.parentElement;
  }
  return false;
}

test("a route's target shows whole, however long its types are", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  const types = [
    "customer.subscription.trial_will_end",
    "invoice.payment_action_required",
    "checkout.session.async_payment_succeeded",
  ];
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url, "--events", types.join(",")]);
  await openAtSmallest(app, creel);
  const target = `localhost:${handler.port}/hook`;
  for (const screen of ["Routes", "Endpoints"]) {
    await app.click(screen);
    await app.sees(screen, "h1");
    await app.sees(target, ".card");
    expect(await app.browser.execute(endIsVisible, target), screen).toBe(true);
  }
});
