import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { addChaos, chooseScenarios, SECRET, startBilling } from "./support/billing.js";
import { connect, test } from "./support/fixtures.js";
import { command, focusIn } from "./support/keyboard.js";

const PANE = ".scenario-pane";
const SCENARIOS = "[aria-label=Scenarios] [role=option]";
const REQUESTS = "[aria-label^=Requests] [role=option]";
const STEPS = ".steps > li";

async function openForm(app) {
  await app.open();
  await app.press("7");
  await app.click("Choose scenarios");
}

/** Makes the handler keep its answers back, until the function that this gives is called. */
function holdAnswers(handler) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  const usual = handler.answer;
  handler.answer = (request) => released.then(() => usual(request));
  return release;
}

function writeScenario(creel, name, requests) {
  const folder = join(creel.folder, name);
  mkdirSync(folder);
  writeFileSync(join(folder, "body.json"), "{}");
  const table = (keys, at) => `[[request]]\nbody = "body.json"\nid = "msg_${at}"\n${keys}\n`;
  writeFileSync(join(folder, "scenario.toml"), requests.map(table).join(""));
  return join(folder, "scenario.toml");
}

test("an ordering bug is found, drawn, and sent again step by step", async ({
  app,
  creel,
  startHandler,
}) => {
  const handler = await startBilling({ creel, startHandler });
  await openForm(app);
  await chooseScenarios({ app, creel }, handler, "stripe:refund");
  await app.click("Add a story");
  await app.find('//*[@role="menuitem"][starts-with(., "stripe:subscription")]').click();
  await addChaos(app);
  await app.submit("Run");

  await app.sees(/status is .*expected/, ".verdict");
  expect(await app.texts(SCENARIOS)).toEqual([
    "stripe:refund Passed",
    "stripe:subscription Failed",
  ]);
  const numbers = async (order) =>
    (await app.texts(`[aria-label="${order}"] .request-number`)).map(Number);
  const [first, second] = await numbers("In order");
  expect(first).toBeLessThan(second);
  expect(await numbers("Failing order")).toEqual([second, first]);
  await app.sees("Moved", '[aria-label="Failing order"]');
  await app.sees(/creel test .*--seed 1/, PANE);
  const [orderly, failing] = await app.texts(".differences td:not(:first-child)");
  expect(failing).not.toBe(orderly);

  await app.press("d", "s");
  await app.sees("Reset Done State {}", STEPS);
  const before = handler.requests.length;
  const release = holdAnswers(handler);
  await app.press("s");
  await handler.received(before + 1);
  await app.press("s", "2", "7");
  await app.sees("Step 1 Waiting for the handler", STEPS);
  await app.click("Cancel");
  await app.sees("Reset and start", PANE);
  expect(handler.requests.length, "no step is sent while one waits").toBe(before + 1);
  release();

  for (const done of ["Send step 1 of 2", "Send step 2 of 2", "All steps have been sent"]) {
    await app.press("s");
    await app.sees(done, ".foot-bar:not(:has([aria-busy=true]))");
  }
  expect((await app.texts(STEPS)).at(-1)).toContain(
    `200 Reply {"received":true} State {"status":${failing}}`,
  );
  expect(handler.requests.length).toBe(before + 3);
});

test("a run outlives its screen, starts only once, and can be stopped", async ({
  app,
  creel,
  startHandler,
}) => {
  const handler = await startBilling({ creel, startHandler });
  const release = holdAnswers(handler);
  await openForm(app);
  await chooseScenarios({ app, creel }, handler, "stripe:refund\nstripe:checkout");
  await app.submit("Run");
  await handler.received(1);

  await app.click("Routes");
  await command(app, "Test a handler");
  await app.click("Run");
  await app.sees("A test is already running", ".modal");
  await app.submit("Cancel");
  await app.click("Tests");
  await app.sees("Sent 0 of 4", PANE);
  await app.click("Stop");
  await app.sees("2 stopped", ".screen-bar");

  release();
  await app.press("r");
  await app.sees("2 passed", ".screen-bar");
  expect(handler.requests.map(({ verified }) => verified)).toEqual(Array(1 + 4 + 5).fill(true));

  const stored = await app.browser.execute(() => JSON.stringify(localStorage));
  expect(stored).toContain(handler.url);
  expect(stored).not.toContain(SECRET);
});

test("the JUnit file of a stopped run does not look complete", async ({
  app,
  creel,
  startHandler,
}) => {
  const handler = await startBilling({ creel, startHandler });
  handler.answer = () => (handler.requests.length > 4 ? new Promise(() => {}) : 200);
  await openForm(app);
  await chooseScenarios({ app, creel }, handler, "stripe:refund\nstripe:checkout");
  await app.submit("Run");
  await handler.received(5);
  await app.click("Stop");
  await app.sees("1 stopped", ".screen-bar");
  await command(app, "Export the results as JUnit XML");
  const [path] = (await app.sees("written as errors", ".toast")).match(/\/\S+\.xml/);
  expect(readFileSync(path, "utf8")).toMatch(/<testsuites [^>]*tests="5" .*errors="1"/);
});

test("an endpoint's secret signs, replies stay text, and answers are recorded after asking", async ({
  app,
  creel,
  endpoint,
  handler,
}) => {
  const markup = "<img id=planted src=x>";
  const requests = Array.from({ length: 300 }, () => 'type = "order.paid"');
  requests[250] = `type = "${markup}"\nexpect_body = '{"note":"thanks"}'`;
  const file = writeScenario(creel, "orders", requests);
  const original = readFileSync(file, "utf8");
  handler.answer = { status: 200, body: JSON.stringify({ note: markup }) };
  await connect(creel, endpoint, handler);
  await openForm(app);
  await app.fill({ Scenarios: "orders", "Working folder": creel.folder });
  await app.submit("Run");

  await app.sees("1 of 300 requests failed", ".verdict");
  await app.sees(`251 ${markup} 200`, `${REQUESTS}[aria-selected=true]`);
  await app.sees(`note "thanks" "${markup}"`, ".differences");
  expect(await app.find("#planted").isExisting()).toBe(false);
  expect((await app.texts(REQUESTS)).length, "only rows in view are drawn").toBeLessThan(50);
  expect(handler.requests.every(({ verified }) => verified)).toBe(true);
  await app.press("o", "j");
  await app.sees("msg_251", ".request-detail");

  await command(app, "Record the answers");
  await focusIn(app, ".modal");
  expect(readFileSync(file, "utf8")).toBe(original);
  await app.submit("Send and record");
  await app.sees("recorded 300 answers", ".verdict");
  await app.click("Run again");
  await app.sees("300 requests passed", ".verdict");
});

test("a project's commands run only after consent, and again after a change", async ({
  app,
  creel,
  startHandler,
}) => {
  const handler = await startBilling({ creel, startHandler });
  const hasRun = (name) => existsSync(join(creel.folder, name));
  const writeProject = (name) =>
    writeFileSync(
      join(creel.folder, "creel.toml"),
      `[[test]]\nname = "billing"\nscenarios = ["stripe:refund"]\ntarget = "${handler.url}"
       secret_env = "STRIPE_WEBHOOK_SECRET"\nreset = "touch ${name}"\n`,
    );
  writeProject("first");
  await app.open();
  await command(app, "Run a project's tests");
  await app.fill({ Project: creel.folder, STRIPE_WEBHOOK_SECRET: SECRET });
  await app.sees('Run the command "touch first"', ".modal");
  expect(await app.find(".modal [type=submit]").isEnabled()).toBe(false);
  await app.tick("I trust this file to do that");
  await app.submit("Run");
  await app.sees("4 requests passed", ".verdict");
  expect(hasRun("first")).toBe(true);

  writeProject("second");
  await command(app, "Record the answers");
  await app.click("Send and record");
  await app.sees("you have not agreed to", ".modal");
  await app.submit("Cancel");
  await app.click("Run again");
  await app.sees('Run the command "touch second"', ".modal");
  expect(hasRun("second")).toBe(false);
  await app.tick("I trust this file to do that");
  await app.submit("Run");
  await handler.received(8);
  expect(hasRun("second")).toBe(true);
});

test("a route's secret and headers go to its own target, and a project gets no secret unasked", async ({
  app,
  creel,
  endpoint,
  handler,
  startHandler,
}) => {
  const billing = await startBilling({ creel, startHandler });
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", billing.url, "--headers", "x-team: billing"], {
    CREEL_FORWARD_SECRET: SECRET,
  });
  await openForm(app);
  await app.fill({ Scenarios: "stripe:refund" });
  await app.submit("Run");
  await app.sees("4 requests passed", ".verdict");
  expect(billing.requests[0].headers["x-team"]).toBe("billing");

  writeScenario(creel, "orders", [""]);
  const project = `[[test]]\nname = "orders"\nscenarios = ["orders"]\ntarget = "${handler.url}"`;
  writeFileSync(join(creel.folder, "creel.toml"), project);
  await command(app, "Run a project's tests");
  await app.fill({ Project: creel.folder });
  await app.submit("Run");
  await app.sees("has no secret", ".report-note");
  await command(app, "Run a project's tests");
  await app.sees("sends orders", ".modal");
  await app.select("Sign with", "The secret of shop");
  await app.submit("Run");
  const requests = await handler.received(2);
  expect(requests.map(({ verified }) => verified)).toEqual([false, true]);
  expect(requests[1].headers["x-team"]).toBeUndefined();
});
