// What `creel test` makes of a scenario's folder, and what `--update` writes to it.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { test as base } from "../support/tunnel.js";
import { deliver, SECRETS, signedRequest, VENDORS, VendorApp } from "../support/vendors.js";

const SIGNED = { CREEL_FORWARD_SECRET: "whsec_c2NlbmFyaW8tdGVzdC1zZWNyZXQ=" };
const ONE = '[[request]]\nbody = "a.json"\n';

const test = base.extend({
  scenario: ({ creel, app }, use) => {
    const folder = join(creel.folder, "scenario");
    const at = (name) => join(folder, name);
    return use({
      at,
      read: (name) => fs.readFileSync(at(name), "utf8"),
      write(files) {
        for (const [name, content] of Object.entries(files)) {
          fs.mkdirSync(dirname(at(name)), { recursive: true });
          fs.writeFileSync(at(name), content);
        }
      },
      run: (...args) => creel.run(["test", folder, "-f", app.origin, ...args], SIGNED),
    });
  },
});

test("a saved scenario passes each vendor's own verifier", async ({ creel, tunnel }) => {
  const vendors = await VendorApp.start({ trustProxy: true });
  onTestFinished(() => vendors.close());
  await tunnel.listen(["-f", vendors.url], SECRETS);
  for (const vendor of VENDORS) await deliver(tunnel.port, signedRequest(vendor));
  const arrived = vendors.take();
  const folder = join(creel.folder, "vendors");
  await creel.json(["fixtures", "save", "--to", folder]);

  const run = await creel.run(["test", folder, "-f", vendors.url, "--keep-path"], SECRETS);

  expect(arrived.map(({ accepted }) => accepted)).toEqual(VENDORS.map(() => true));
  expect(vendors.take(), run.stdout + run.stderr).toEqual(arrived);
  const index = fs.readFileSync(join(folder, "scenario.toml"), "utf8");
  expect(index.match(/^headers\.\S*(signature|hmac|gitlab-token)\S*(?= = ".+")/gm)).toEqual([
    "headers.x-twilio-email-event-webhook-signature",
    "headers.x-signature-ed25519",
    "headers.x-signature-timestamp",
  ]);
});

test("a request needs only its body, and the keys at the top fill in the rest", async ({
  app,
  scenario,
}) => {
  scenario.write({
    "a.json": '{"action":"opened"}',
    "copy.json": '{"action":"opened"}',
    "forms/b.form": "a=1",
    "scenario.toml": `scheme = "github"\npath = "/hooks"\nheaders.x-tenant = "one"
${ONE}type = "issues.opened"\n${ONE}[[request]]\nbody = "./copy.json"
[[request]]\nbody = "forms/b.form"\nid = "mine"\nmethod = "put"\nquery = "page=2"
headers = { X-Tenant = ["two", "three"] }`,
  });

  expect((await scenario.run("--keep-path")).status).toBe(0);

  expect(app.urls).toEqual(["/hooks", "/hooks", "/hooks", "/hooks?page=2"]);
  expect(app.requests[0].headers).toMatchObject({
    "content-type": "application/json",
    "x-github-event": "issues",
    "x-tenant": "one",
  });
  expect(app.last).toMatchObject({
    method: "PUT",
    headers: { "content-type": "application/x-www-form-urlencoded", "x-tenant": "two, three" },
  });
  const ids = () => app.requests.splice(0).map(({ headers }) => headers["x-github-delivery"]);
  const [first, repeat, copy, given] = ids();
  expect([repeat === first, copy === first, given]).toEqual([true, false, "mine"]);
  await scenario.run();
  expect(ids()).toEqual([first, repeat, copy, given]);
});

test("a bare Stripe event is signed as Stripe signs", async ({ app, scenario }) => {
  const event = '{"id":"evt_1","object":"event","livemode":false}';
  scenario.write({ "a.json": event, "scenario.toml": Buffer.from(`\ufeff${ONE}`, "utf16le") });
  await scenario.run();
  expect(app.last.headers["stripe-signature"]).toMatch(/^t=\d+,v1=/);
});

test("a mistake is reported with its line, and nothing is sent", async ({ app, scenario }) => {
  scenario.write({ "a.json": "{}", "marked.json": "\ufeff{}", "huge.json": "" });
  fs.truncateSync(scenario.at("huge.json"), 16 * 2 ** 30);
  for (const [text, message] of [
    ["", "line 1: The scenario has no request."],
    [`${ONE}\nstatus = 200`, 'line 4: There is no key "status" here. Use one of: body, id,'],
    [`${ONE}[[request]]\nid = "a"`, 'line 3: The key "body" is missing.'],
    [`${ONE}expect_status = 20`, "line 3: 20 is not an HTTP status."],
    [`${ONE}scheme = "strip"`, 'line 3: There is no scheme named "strip".'],
    [`${ONE}headers.x-a = 1`, "line 3: A header's value must be a string"],
    [`${ONE}headers.x-a = "1\\r\\nx-b: 2"`, "line 3: The value of x-a has a line break"],
    [`${ONE}expect_body = ""\nexpect_file = "a.json"`, "line 4: The request has both"],
    [`ignore = ["a..b"]\n${ONE}`, 'line 1: "a..b" is not the path of a field.'],
    [ONE.replace("a.json", "b.json"), `line 2: The scenario's folder has no file "b.json".`],
    [ONE.replace("a.json", "marked.json"), 'line 2: "marked.json" starts with the byte order mark'],
    [ONE.replace("a.json", "huge.json"), 'line 2: "huge.json" is larger than 64 MB.'],
  ]) {
    scenario.write({ "scenario.toml": text });
    expect((await scenario.run()).stderr).toContain(`${scenario.at("scenario.toml")}, ${message}`);
  }
  expect(app.requests).toEqual([]);
});

test("a scenario reaches no file outside its folder", async ({ app, scenario }) => {
  scenario.write({ "a.json": "{}", "../outside/private.txt": "mine", "../outside/s.toml": ONE });
  fs.symlinkSync("../outside", scenario.at("linked"));
  fs.symlinkSync("../outside/private.txt", scenario.at("link.txt"));
  execFileSync("mkfifo", [scenario.at("pipe")]);
  for (const [name, message] of [
    ["../outside/private.txt", "is not the name of a file inside"],
    ["..\\outside\\private.txt", "is not the name of a file inside"],
    [scenario.at("../outside/private.txt"), "is not the name of a file inside"],
    ["linked/private.txt", "symbolic link"],
    ["link.txt", "symbolic link"],
    ["pipe", "is not a plain file"],
  ]) {
    for (const text of [`[[request]]\nbody = '${name}'`, `${ONE}expect_file = '${name}'`]) {
      scenario.write({ "scenario.toml": text });
      expect((await scenario.run("--update")).stderr).toContain(message);
    }
  }
  fs.rmSync(scenario.at("scenario.toml"));
  fs.symlinkSync("../outside/s.toml", scenario.at("scenario.toml"));
  expect((await scenario.run("--update")).stderr).toContain("symbolic link");
  expect(app.requests).toEqual([]);
  expect(scenario.read("../outside/private.txt")).toBe("mine");
});

test("--update keeps comments and line ends, and overwrites only a request's own answer", async ({
  app,
  scenario,
}) => {
  const index = (...answers) =>
    `# Checkout\n${answers.map((answer) => `\n${ONE}${answer}\n`).join("")}# End\n`.replaceAll(
      "\n",
      "\r\n",
    );
  scenario.write({
    "a.json": "{}",
    "own.txt": "old",
    "a.answer.txt": "mine",
    "scenario.toml": index(
      "expect_status  =  500 # why",
      'expect_file = "own.txt"',
      'expect_file = "a.json"',
      'expect_body = "old"',
    ),
  });
  const answers = ['{"ok":true}\n', "new", "short", "two\nlines"];
  app.answer = () => ({ body: answers[(app.requests.length - 1) % answers.length] });

  expect((await scenario.run("--update")).status).toBe(0);

  expect(scenario.read("scenario.toml")).toBe(
    index(
      'expect_status  =  200 # why\nexpect_body = "{\\"ok\\":true}\\n"',
      'expect_file = "own.txt"\nexpect_status = 200',
      'expect_status = 200\nexpect_body = "short"',
      'expect_status = 200\nexpect_file = "a.answer-2.txt"',
    ),
  );
  const files = ["a.json", "own.txt", "a.answer.txt", "a.answer-2.txt"];
  expect(files.map(scenario.read)).toEqual(["{}", "new", "mine", "two\nlines"]);
  const inodes = () => [...files, "scenario.toml"].map((it) => fs.statSync(scenario.at(it)).ino);
  const before = inodes();
  expect((await scenario.run("--update")).status).toBe(0);
  expect(inodes()).toEqual(before);
  expect((await scenario.run()).status).toBe(0);
});
