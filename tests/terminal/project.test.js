// `apply` only saves, so the hosts that are named here are never contacted.
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { ProjectFolder, shopTable } from "../support/project.js";
import { numbered } from "../support/sandbox.js";

const SECRET = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
const POLL_URL = "http://localhost:9/poll/one";
const SHOP = { SHOP_TOKEN: "whpoll_first", SHOP_SECRET: SECRET };
const route = (keys) => `[[route]]\nname = "app"\n${keys}\n`;
const actions = (rows) => rows.map(({ kind, name, action }) => `${action} ${kind} ${name}`);
const targets = async (creel) => (await creel.json(["routes", "list"])).map((row) => row.target);

test("init writes no secret, and its file gives the same set-up here and elsewhere", async ({
  creel,
  sandbox,
}) => {
  const { endpoint, log, stripe, svix, github } = sandbox;
  const variables = {
    CREEL_SHOP_TOKEN: endpoint.token,
    CREEL_SHOP_SIGNING_SECRET: endpoint.signingSecret,
    CREEL_MY_LOG_TOKEN: log.key,
    CREEL_BILLING_TOKEN: stripe.token,
    CREEL_SVIX_TOKEN: svix.token,
    CREEL_GITHUB_TOKEN: github.token,
    CREEL_SECRET_ACME: "acme secret",
    CREEL_HANDLER_URL_SECRET: "T0k3nInThePath99",
    CREEL_HANDLER_URL_SECRET_2: "in%20query",
    CREEL_HANDLER_QUERY_SECRET: "hunter two",
    CREEL_HANDLER_SIGNING_SECRET: SECRET,
    CREEL_HANDLER_X_TENANT: "first-tenant",
    CREEL_HANDLER_X_TENANT_2: "second-tenant",
  };
  const add = (name, provider, url, token, ...flags) =>
    creel.json(["endpoints", "add", name, "--provider", provider, "--url", url, ...flags], token);
  await creel.json(["schemes", "add", "acme", "--header", "X-Acme", "--prefix", "v1="]);
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["endpoints", "edit", "shop", "--max-message-mb", "100"]);
  await creel.addLog('my "log"', log, ["--type", "order.paid", "--backfill"]);
  await add("billing", "stripe", stripe.url, { CREEL_TOKEN: stripe.token }, "--monthly-budget=900");
  await add("svix", "svix", svix.leaseUrl, { CREEL_TOKEN: svix.token });
  await add("github", "github", github.hookUrl, { CREEL_TOKEN: github.token });
  const reception = ["--reply=204", "--public-url=hooks.test", "--allow-unverified=acme,/up"];
  await add("tunnel", "local", "8787", { CREEL_SECRET_ACME: "acme secret" }, ...reception);
  await creel.json(
    ["routes", "add", "3000/in/T0k3nInThePath99?a=1&token=in%20query", "--endpoint=shop"].concat(
      ["--query", 'header.x-api-key="hunter two" type:a.*', "--events=a.*,b", "--timeout=none"],
      ["-HX-Tenant: first-tenant", "-HAccept: text/plain", "-Hx-tenant: second-tenant"],
      ["--max-age=90m", "--concurrency=2", "--keep-path", "--signed-url=target"],
    ),
    { CREEL_FORWARD_SECRET: SECRET },
  );
  await creel.json([
    "routes",
    "add",
    "4000",
    "--all-endpoints",
    "--query",
    `"$\{literal}" body.keys>=2`,
  ]);

  const project = new ProjectFolder(creel);
  const [written] = (await creel.runIn(project.path, ["init", "--json"])).rows;
  expect(written).toMatchObject({ path: project.file, endpoints: 6, routes: 2, schemes: 1 });
  expect(written.variables).toEqual(expect.arrayContaining(Object.keys(variables)));
  for (const value of Object.values(variables)) expect(project.read()).not.toContain(value);

  for (const env of [{}, variables]) {
    const rows = await creel.json(["apply", project.file], env);
    expect(rows.map((row) => row.action)).toEqual(Array(9).fill("keep"));
  }

  const elsewhere = { CREEL_DATA_DIR: join(creel.folder, "other") };
  const refused = await creel.run(["apply", project.path], elsewhere);
  expect(refused.status).toBe(2);
  for (const name of Object.keys(variables)) expect(refused.stderr).toContain(`${name} is not set`);
  const envFile = join(creel.folder, ".env");
  const lines = Object.entries(variables).map(([name, value]) => `${name}='${value}'\n`);
  writeFileSync(envFile, lines.join(""));
  const applied = await creel.run(["apply", project.path, "--env-file", envFile], elsewhere);
  expect(applied.stderr).toContain("CREEL_BILLING_SIGNING_SECRET is not set. Creel creates");
  expect(applied.status).toBe(0);
  for (const list of ["endpoints", "routes", "schemes"]) {
    expect(await creel.json([list, "list"], elsewhere)).toEqual(await creel.json([list, "list"]));
  }
  const text = project.read();
  await creel.runIn(project.path, ["init", "--yes"], elsewhere);
  expect(project.read()).toBe(text);
});

test("init names none of Creel's own variables", async ({ creel, endpoint, sandbox }) => {
  await creel.addEndpoint("店", endpoint);
  await creel.addLog("secret", sandbox.log);
  const [{ variables }] = (await creel.runIn(creel.folder, ["init", "--json"])).rows;
  expect(variables).toEqual([
    "CREEL_PROJECT_SECRET_SIGNING_SECRET",
    "CREEL_PROJECT_SECRET_TOKEN",
    "CREEL_PROJECT_SIGNING_SECRET",
    "CREEL_PROJECT_TOKEN",
  ]);
});

test("init replaces a file only when asked, and keeps its tests", async ({ creel }) => {
  const tests = `# The important one.\n[[test]]\nname = "t"\nscenarios = ["a"]\ntarget = 3000\n`;
  const before = `${route("target = 1")}\n${tests}`;
  const project = new ProjectFolder(creel, before);
  const refused = await creel.runIn(project.path, ["init"]);
  expect(refused.stderr).toContain("creel.toml already exists");
  expect([refused.status, project.read()]).toEqual([2, before]);

  await creel.runIn(project.path, ["init", "--yes"]);
  expect(project.read()).not.toContain('"app"');
  expect(project.read()).toContain(tests);
});

test("what apply sets up delivers events, and applying again follows the file", async ({
  creel,
  endpoint,
  handler,
}) => {
  const keys = `target = "3999"\nendpoints = ["shop"]\nheaders = { Authorization = "Bearer \${APP}" }`;
  const view = '[[view]]\nname = "Orders"\nquery = "type:order.*"\n';
  const project = new ProjectFolder(creel, shopTable(endpoint) + route(keys) + view);
  const env = { SHOP_TOKEN: endpoint.token, SHOP_SECRET: endpoint.signingSecret, APP: 'TOKEN="a"' };
  mkdirSync(join(project.path, "src"));
  const { rows } = await creel.runIn(join(project.path, "src"), ["apply", "--json"], env);
  expect(actions(rows)).toEqual(["add endpoint shop", "add route app", "add view Orders"]);

  project.replace("3999", handler.url);
  project.replace("type:order.*", "type:refund.*");
  const again = await creel.json(["apply", project.file], env);
  expect(actions(again)).toEqual(["keep endpoint shop", "update route app", "update view Orders"]);
  project.replace('"app"', '"renamed"');
  project.replace('"shop"\nprovider', '"store"\nprovider');
  project.replace('["shop"]', '["store"]');
  const renamed = await creel.json(["apply", project.file]);
  expect(actions(renamed).slice(0, 2)).toEqual(["update endpoint store", "keep route renamed"]);
  project.write("");
  await creel.json(["apply", project.file]);
  expect(await targets(creel)).toEqual([handler.url]);

  await endpoint.publish(numbered(1));
  await creel.drain();
  expect(handler.requests).toMatchObject([
    { verified: true, headers: { authorization: 'Bearer TOKEN="a"' } },
  ]);
});

test("apply asks each time before it changes what it did not create", async ({ creel }) => {
  await creel.json(["routes", "add", "3000"]);
  const project = new ProjectFolder(creel);
  await creel.runIn(project.path, ["init"]);
  project.replace('localhost:3000/"', 'localhost:4000/"');
  const refused = await creel.run(["apply", project.file]);
  expect(refused.stderr).toContain("The route handler: target (was at localhost:3000)");
  expect([refused.status, await targets(creel)]).toEqual([2, ["http://localhost:3000/"]]);

  await creel.json(["apply", project.file, "--yes"]);
  expect(await targets(creel)).toEqual(["http://localhost:4000/"]);
  project.replace("4000", "5000");
  expect((await creel.run(["apply", project.file])).status).toBe(2);
});

test("a saved secret or header never follows a changed URL", async ({ creel }) => {
  const keys = `target = "3000/a"\nsecret_env = "APP_SECRET"\nheaders = { X-Key = "\${APP_KEY}" }`;
  const text = shopTable({ url: POLL_URL }) + route(keys);
  const project = new ProjectFolder(creel, text);
  await creel.json(["apply", project.file], { ...SHOP, APP_SECRET: SECRET, APP_KEY: "k" });

  for (const [old, changed, missing] of [
    ["poll/one", "poll/two", ["SHOP_TOKEN", "SHOP_SECRET"]],
    ["3000/a", "3000/b", ["APP_KEY", "APP_SECRET"]],
  ]) {
    project.write(text.replace(old, changed));
    const { status, stderr } = await creel.run(["apply", project.file, "--yes"]);
    expect([status, stderr.match(/\w+(?= is not set)/g)]).toEqual([2, missing]);
  }

  project.write(text.replace("poll/one", "poll/two").replace('secret_env = "SHOP_SECRET"', ""));
  const unnamed = await creel.run(["apply", project.file, "--yes"], SHOP);
  expect(unnamed.stderr).toContain("the saved signing secret does not follow it");

  project.write(route('target = "3000/b"'));
  await creel.json(["apply", project.file]);
  const secret = await creel.json(["listen", "--print-secret"]);
  expect(secret).toMatchObject([{ endpoint: "shop" }]);
});

test("another host needs consent, once for each thing that is agreed to", async ({ creel }) => {
  const remote = `target = "https://app.example/in?key=\${APP_KEY}"\nallow_remote = true`;
  const project = new ProjectFolder(
    creel,
    `${shopTable({ url: "https://poll.example/one" })}${route(remote)}
     [[endpoint]]\nname = "tunnel"\nprovider = "local"\nbind = "0.0.0.0"
     [[route]]\nname = "stays"\ntarget = 3000
     [[route]]\nname = "proxy"\ntarget = 3128\nendpoints = ["shop"]\nheaders.Host = "b.example"
     [[route]]\nname = "relay"\ntarget = 8787\nendpoints = ["shop"]\nheaders.X = "\${APP_KEY}"
     [[test]]\nname = "t"\nscenarios = ["a"]\ntarget = 3000\nreset = "true"`,
  );
  const env = { ...SHOP, APP_KEY: "k", OTHER: "whpoll_other" };
  const asked = async (more) => {
    const { stderr } = await creel.run(["apply", project.file], { ...env, ...more });
    return stderr.match(/(?<=^ {2}).*/gm) ?? [];
  };
  const signed = "signed with each endpoint's secret";
  expect(await asked()).toEqual([
    'Poll https://poll.example/one for the endpoint "shop", and send it the poll token in SHOP_TOKEN.',
    'Listen on 0.0.0.0:8787 for the endpoint "tunnel", where other hosts can reach it.',
    `Send the events of all your endpoints, also those that are not in this file, to https://app.example/in?key=…, ${signed}, with the value of APP_KEY.`,
    `Send the events of "shop" to http://localhost:3128/ for the host "b.example", where a proxy could pass them on, ${signed}.`,
    `Send the events of "shop" to http://localhost:8787/, from where a route passes them on, ${signed}, with the value of APP_KEY.`,
  ]);
  expect(await creel.json(["endpoints", "list"])).toEqual([]);

  await creel.json(["apply", project.file, "--yes"], env);
  rmSync(creel.dataDir, { recursive: true });
  expect(await asked()).toEqual([]);
  expect(await targets(creel)).toHaveLength(4);
  project.replace("SHOP_TOKEN", "OTHER");
  expect(await asked()).toEqual([expect.stringContaining("the poll token in OTHER")]);

  const tested = await creel.runIn(project.path, ["test"], env);
  expect(tested.stderr.match(/^ {2}.*/gm)).toEqual([expect.stringContaining('command "true"')]);
});

test("a route that would send more events to another host needs consent again", async ({
  creel,
}) => {
  const remote = 'target = "https://app.example"\nallow_remote = true\n';
  const [events, query] = ['events = ["ping"]\n', 'query = "body.livemode=false"\n'];
  const project = new ProjectFolder(creel, route(remote + events + query));
  const { stderr } = await creel.run(["apply", project.file, "--yes"]);
  expect(stderr).toMatch(/types "ping" are sent.*match "body.livemode=false"/);
  for (const keys of [events, query, `${events}${query}headers.Host = "b.example"`]) {
    project.write(route(remote + keys));
    const refused = await creel.run(["apply", project.file]);
    expect(refused, keys).toMatchObject({ status: 2, stderr: expect.stringContaining("trust") });
  }
});

test("a command is shown as inert text, and the one that was shown is run", async ({
  creel,
  handler,
}) => {
  const table = (reset) =>
    `[[test]]\nname = "t"\nscenarios = ["a.json"]\ntarget = "${handler.url}"\nreset = "${reset}"\n`;
  const project = new ProjectFolder(creel, table("touch shown # \\u001b[2K\\r\\u202e"));
  writeFileSync(join(project.path, "a.json"), '{"id":"a"}');
  // An agreement that cannot be stored still counts for this run.
  const env = { XDG_CONFIG_HOME: project.file, CREEL_FORWARD_SECRET: SECRET };
  const terminal = creel.startOnTerminalIn(project.path, ["test"], env);
  await terminal.until("the question", () => terminal.stdout.includes("[y/N]"));
  expect(terminal.stdout).toContain('"touch shown # \\u{1b}[2K\\r\\u{202e}"');
  project.write(table("touch swapped"));
  await terminal.type("[y/N]", "y");
  await terminal.exited;
  const made = ["shown", "swapped"].filter((name) => existsSync(join(project.path, name)));
  expect(made).toEqual(["shown"]);
});

const LOCAL = '[[endpoint]]\nname = "a"\nprovider = "local"\n';
const STRIPE = '[[endpoint]]\nname = "a"\nprovider = "stripe"\n';
const TEST = '[[test]]\nname = "t"\ntarget = 1\n';
const LEAK = "whsec_Leaked0123456789";

test("a mistake is reported with its line, repeats no secret and changes nothing", async ({
  creel,
}) => {
  const project = new ProjectFolder(creel);
  symlinkSync(creel.folder, join(project.path, "link"));
  // Each mistake is on the last line, unless a line is given.
  for (const [text, message, line] of [
    [`${STRIPE}token_env = ${LEAK}`, "must be quoted"],
    [`${STRIPE}token = "${LEAK}"`, 'no key "token" here. Did you mean "token_env"?'],
    [`${STRIPE}token_env = "${LEAK}"`, "must be the name of a variable"],
    [`${STRIPE}token_env = "AKIA1LEAKED2EXAMPLE3"`, "must be the name of a variable"],
    [`${LOCAL}scheme_secrets_env = "${LEAK}"`, "a string, expected a map"],
    [STRIPE.trim(), '"token_env" is missing'],
    [`${STRIPE}token_env = "A"\nwebhook = "w"`, "Stripe endpoints have no webhook filter"],
    [`${STRIPE}token_env = "A"\nreply = 204`, "for a local endpoint"],
    ['[[endpoint]]\nname = "a"\nprovider = "strype"', 'Did you mean "stripe"?'],
    [`${LOCAL}[[endpoint]]\nprovider = "local"\nname = "A"`, "An earlier endpoint is also named"],
    [`${LOCAL}[[endpoint]]\nprovider = "local"\nname = "b"`, 'already saved as the endpoint "a"'],
    [LOCAL + route('target = 1\nendpoints = [\n"a",\n"b"]'), 'no endpoint named "b"'],
    [route('target = "app.example"'), "add allow_remote = true"],
    [route(`target = "localhost:\${PORT}"`), "cannot give the host or the port"],
    [route('target = "3000?token=Leaked"'), "seems to hold a secret"],
    [route('target = 1\nheaders.Authorization = "Leaked"'), "seems to hold a secret"],
    [route("target = 1\ntimeout = 30"), "must be a duration"],
    [route("target = 1\nconcurrency = 0"), "concurrency is out of range"],
    [`${route("target = 1")}[[route]]\nname = "b"\ntarget = 1`, "already sends these events", 2],
    ['[[view]]\nname = "v"\nquery = "staus:500"', "staus"],
    ['[[scheme]]\nname = "s"\nheader = "x-s"\nsigned = "{id}"', "has no {body}"],
    ['[[scheme]]\nheader = "x-s"\nname = "stripe"', "already exists"],
    ['[[tests]]\nname = "t"', 'Did you mean "test"?', 1],
    ...["../a", "/etc", "link"].map((path) => [`${TEST}scenarios = ["${path}"]`, "be inside"]),
  ]) {
    project.write(text);
    const { status, stderr } = await creel.run(["apply", project.file, "--yes"]);
    expect(stderr, text).toContain(`creel.toml, line ${line ?? text.trim().split("\n").length}: `);
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/leaked/i);
    expect(status).not.toBe(0);
  }
  expect([await creel.json(["endpoints", "list"]), await targets(creel)]).toEqual([[], []]);

  project.write(`#${"-".repeat(300_000)}`);
  expect((await creel.run(["apply", project.file])).stderr).toContain("larger than 256 KB");
});
