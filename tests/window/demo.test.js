import { expect } from "vitest";
import { waitFor } from "../support/wait.js";
import { card, ROWS, test } from "./support/fixtures.js";
import { occupy } from "./support/ports.js";

const TABLE_ROWS = ".account-table tr";

async function trySandbox(app) {
  await app.open();
  await app.click("Try the sandbox");
  await app.sees("sandbox Valid 200", ROWS);
  await app.click("Endpoints");
}

test("the demo account shows a healthy endpoint, one that lags, and dead letters", async ({
  app,
}) => {
  await trySandbox(app);
  await app.sees(/^Other endpoints in .* Sandbox/, ".account header");
  await app.sees(/^Order service HTTP Enabled 6 0 0 s \d+ s ago 5/, TABLE_ROWS);
  await app.sees(/^Warehouse sync Polling Enabled 6 (≥ )?\d{3} (≥ )?[12] h/, TABLE_ROWS);
  await app.sees(/Live.*3 at the sandbox/, card("sandbox"));

  await app.sees("Dead letters 17", "nav");
  await app.click("Dead letters");
  await app.sees("Not pulled before expiry at the sandbox · 3 events", ".letter-group");
  await app.sees("Not pulled before expiry at the sandbox, not pulled here · 9", ".letter-group");
});

test("a copy of a demo endpoint outlives a restart, and a removed endpoint stays removed", async ({
  app,
  creel,
}) => {
  await trySandbox(app);
  const { port } = new URL((await app.sees("curl", "code")).split("'")[1]);
  await app.click("Get a copy of the events of Order service");
  await app.fill({ Name: "orders-copy", "Forward to": `127.0.0.1:${port}/sandbox/handler` });
  await app.submit("Create and start polling");
  await app.sees("Sandbox Live", card("orders-copy"));
  await app.choose("sandbox", "Remove from Creel");
  await app.submit("Remove endpoint");

  await app.close();
  await occupy(port);
  await app.open();
  await app.click("Endpoints");
  const forwarded = async () =>
    (await app.sees("forwarded", card("orders-copy"))).match(/(\d+) forwarded/)[1];
  const before = Number(await forwarded());
  await waitFor("the copy to forward more", async () => Number(await forwarded()) > before);
  expect(await creel.json(["endpoints", "list"])).toMatchObject([{ name: "orders-copy" }]);
  expect(await creel.json(["routes", "list"])).toHaveLength(1);
  expect(await app.texts(".account")).toHaveLength(1);
});
