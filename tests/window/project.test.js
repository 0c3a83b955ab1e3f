import { expect } from "vitest";
import { ProjectFolder, shopTable } from "../support/project.js";
import { numbered } from "../support/sandbox.js";
import { test } from "./support/fixtures.js";
import { command } from "./support/keyboard.js";

const ALERT = ".modal [role=alert]";
const TRUST = "I trust this file to do that";

test("a project is opened with consent and its secrets, and written again", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  // With a Host header, a route on loopback needs consent too.
  const project = new ProjectFolder(
    creel,
    `${shopTable(endpoint)}[[route]]\nname = "app"\ntarget = "${handler.url}"
     headers.Host = "<b>app.test"\n[[view]]\nname = "Orders"\nqeury = "type:order.*"`,
  );
  await endpoint.publish(numbered(1));
  await app.open();
  await app.click("Open project");
  await app.fill({ "Project file": "~/shop" });
  await app.click("Continue");
  await app.sees(/line 13: .*Did you mean "query"/, ALERT);
  project.replace("qeury", "query");
  await app.click("Continue");
  await app.sees(`Add route app ${handler.url} Add view Orders`, ".project-steps");
  await app.sees('for the host "<b>app.test"', ".project-terms");
  await app.fill({ "Paste your .env": `OTHER=1\nexport SHOP_TOKEN="${endpoint.token}"` });
  await app.sees("Creel will use SHOP_TOKEN.", ".modal");
  await app.fill({ SHOP_SECRET: endpoint.signingSecret });

  // What was agreed to is not what the file now says.
  await app.tick(TRUST);
  project.replace("<b>app.test", "app.test");
  await app.click("Apply 3 changes");
  await app.sees("no longer as it was shown", ALERT);
  await app.sees('for the host "app.test"', ".project-terms");
  expect(await app.find(".modal [type=submit]").isEnabled()).toBe(false);
  expect(await creel.json(["endpoints", "list"])).toEqual([]);

  await app.tick(TRUST);
  await app.submit("Apply 3 changes");
  expect(await handler.received(1)).toMatchObject([{ verified: true }]);

  await command(app, "Write a project file");
  await app.fill({ "Project folder": project.path });
  await app.click("Write");
  await app.sees("already exists", ALERT);
  await app.tick("Replace the file");
  await app.submit("Write");
  expect(project.read()).toContain('name = "Orders"\nquery = "type:order.*"');
  expect(project.read()).not.toContain(endpoint.token);

  await app.browser.refresh();
  await app.click("Settings");
  await app.click("Open project");
  await app.click("Continue");
  await app.sees(/^Keep endpoint shop .* Keep route app .* Keep view Orders$/, ".project-steps");
  await app.submit("Open");
});
