import { expect, onTestFinished } from "vitest";
import { Handler } from "../support/handler.js";
import { waitFor } from "../support/wait.js";
import { DETAIL, ROWS, test } from "./support/fixtures.js";
import { CTRL_ENTER, type } from "./support/keyboard.js";
import { startTour } from "./support/tour.js";

const SECRET = "whsec_of_the_handler";
const BODY = ".modal .cm-content";

test("a first-time user sends a story with their own values", async ({ app, creel }) => {
  const handler = await Handler.start({ secret: SECRET, scheme: "stripe" });
  onTestFinished(() => handler.close());
  const stop = await startTour(app, creel);
  await app.click("Send it a signed sample");
  await app.sees("cs_test_", BODY);
  await app.select("Sample or story", "Story: refund (4 events)");
  await app.fill({ Target: handler.url, "Signing secret": SECRET });

  await app.fill({ "Your values": "data.object.custmer=cus_mine" });
  await app.sees("Did you mean data.object.customer?", ".modal");
  await stop("sample with a mistake");
  await app.fill({ "Your values": "data.object.customer=cus_mine" });
  // The body is drawn again for each key that was typed, which can swallow a click.
  const pickId = async () => {
    const id = '//*[@class="modal"]//*[contains(@class, "code-value")][contains(., "ch_")]';
    await app.find(id).click();
    return (await app.field("Your values").getValue()).includes("data.object.id=");
  };
  await waitFor("a line for the charge's id", pickId);
  await type(app, "ch_mine");
  const [shownId] = (await app.sees('"id": "ch_mine"', BODY)).match(/evt_\w+/);
  await app.press(CTRL_ENTER);

  const requests = await handler.received(4);
  expect(requests.map((request) => request.verified)).toEqual([true, true, true, true]);
  const [charge, , refund] = requests.map((request) => JSON.parse(request.body));
  expect(charge.id).toBe(shownId);
  expect(refund.data.object).toMatchObject({ charge: "ch_mine", customer: "cus_mine" });
  await app.sees(/200 charge\.succeeded .*200 charge\.refunded/, ".answers");
  await stop("sample sent");

  await app.press(CTRL_ENTER);
  expect(JSON.parse((await handler.received(8))[4].body).id).not.toBe(shownId);
  await app.submit("Open what was sent");
  await app.sees("ch_mine", DETAIL);
  await app.sees("charge.refunded", ROWS);
  await stop("events with samples");

  await app.click("Samples");
  await app.select("Vendor", "Slack");
  await app.select("Sample or story", "slash_command");
  await app.sees("team_domain = example", BODY);
});
