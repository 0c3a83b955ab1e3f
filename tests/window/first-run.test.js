import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { lookAtWindow, lookAway } from "./support/display.js";
import { DETAIL, ROWS, test } from "./support/fixtures.js";
import { occupy } from "./support/ports.js";

test("an endpoint added through the form gives an event, a request and a notification", async ({
  app,
  creel,
  endpoint,
  handler,
  notifications,
}) => {
  const type = "<u>order</u>.paid";
  const body = '{ "id":9007199254740993,"p":1.10 }\n';
  await endpoint.publish({ id: "m1", event_type: type, body });

  await app.open();
  await app.click("Connect an endpoint");
  await app.sees(/acknowledges/, ".modal");
  const dotEnv = Object.entries(endpoint.env).map(([name, value]) => `${name}=${value}`);
  await app.fill({
    "Paste what you have": dotEnv.join("\n"),
    Name: "shop",
    "Forward to": handler.url,
  });
  await app.click("Test connection");
  await app.sees("has a valid signature", ".modal");
  expect((await endpoint.inspect()).unacknowledged).toBe(1);
  await lookAway(creel);
  await app.submit("Start polling");

  await app.sees(/<u>order<\/u>\.paid .*shop Valid 200/, ROWS);
  await app.openEvent(type);
  await app.sees('{ "id": 9007199254740993, "p": 1.10 }', DETAIL);
  await app.click("Headers");
  await app.sees("webhook-id m1", DETAIL);

  const [request] = await handler.received(1);
  expect(request.body.toString()).toBe(body);
  expect(request.verified).toBe(true);
  const { message } = await notifications.find(/order.*\.paid/);
  expect(message).toContain("&lt;u&gt;order&lt;/u&gt;.paid");

  await lookAtWindow(creel);
  await app.press("r");
  expect((await handler.received(2))[1]).toMatchObject({ id: "m1", verified: true });
});

test("the sandbox takes one click, survives a restart on another port, and goes in one step", async ({
  app,
  creel,
}) => {
  await app.open();
  await app.click("Try the sandbox");
  await app.sees("sandbox Valid 200", ROWS);
  const allForwarded = async () => (await app.texts(ROWS)).every((row) => /Valid 200/.test(row));
  await waitFor("the very first events to be forwarded too", allForwarded);

  await app.click("Endpoints");
  await app.click("Stop traffic");
  await app.sees("Start traffic");
  const publishUrl = async () => new URL((await app.sees("curl", "code")).split("'")[1]);
  const { port } = await publishUrl();

  await app.close();
  await occupy(port);
  await app.open();
  await app.sees("Start traffic");
  await app.click("Events");
  await app.sees("sandbox Valid 200", ROWS);
  await app.click("Endpoints");
  await fetch(await publishUrl(), { method: "POST", body: "{}" });
  await app.click("Poll now");
  await app.click("Events");
  await app.sees("hello.world sandbox Valid 200", ROWS);

  await app.click("Endpoints");
  await app.click("Remove the sandbox");
  await app.sees(/deletes its \d+ stored events/, ".modal");
  await app.submit("Remove sandbox");
  await app.sees("Try the sandbox");
  await waitFor("its folder to go", () => !existsSync(join(creel.dataDir, "sandbox")));
  expect(await creel.json(["routes", "list"])).toEqual([]);
  expect(await creel.json(["events", "list"])).toEqual([]);
});

test("a data folder that cannot be used is explained, and can be tried again", async ({
  app,
  creel,
}) => {
  writeFileSync(creel.dataDir, "a file in the folder's place");
  await app.open();
  await app.sees(/Creel could not start.*data folder/);
  rmSync(creel.dataDir);
  await app.click("Try again");
  await app.sees("Try the sandbox");
});
