import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { CREEL_BIN } from "../support/programs.js";

const POLL_URL = "https://provider.invalid/v1/poll/one";
const ADD = ["endpoints", "add", "shop", "--provider", "hookbase", "--url"];
const TOKEN = { CREEL_TOKEN: "whpoll_token" };

describe("wrong usage is status 2, explained on stderr", () => {
  test.for([
    ["no command", [], {}, /Usage/],
    ["a token in a flag", ["listen", "--token", "whpoll_token"], {}, /--token/],
    ["a URL without a token", ["events", "list"], { HOOKBASE_POLL_URL: POLL_URL }, /_POLL_TOKEN/],
    ["a duration without a unit", ["listen", "--interval", "5"], {}, /unit/],
    ["a route option without -f", ["listen", "-e", "order.*"], {}, /-f TARGET/],
    ["--patience without --drain", ["listen", "--patience", "1s"], {}, /--drain/],
    ["a size limit for saved endpoints", ["listen", "--max-message-mb", "9"], {}, /endpoints edit/],
    ["a retry of nothing", ["dead-letters", "retry"], {}, /ID/],
    ["a retry of some and all", ["dead-letters", "retry", "cr_1", "--all"], {}, /--all/],
    ["a point that is none", ["endpoints", "rewind", "shop", "--to", "noon"], {}, /point_12/],
    ["a missing body file", ["trigger", "ping", "--body", "nowhere.json"], {}, /nowhere\.json/],
    ["a status that is none", ["deliveries", "list", "--status", "lost"], {}, /pending/],
    ["a time that is none", ["deliveries", "reconcile", "--since", "teatime"], {}, /teatime/],
    ["two formats", ["deliveries", "reconcile", "--format", "csv"], {}, /--format/],
    ["a log's option for another provider", [...ADD, POLL_URL, "--backfill"], TOKEN, /backfill/],
    ["a replay of no query", ["replay"], {}, /QUERY/],
    ["a replay's route option without -f", ["replay", "a", "--timeout", "1s"], {}, /-f TARGET/],
    ["a mistake in a route's query", ["routes", "add", "3000", "--query", "is:big"], {}, /\^{6}/],
    ["nothing to send", ["events", "send"], {}, /--body/],
    ["a missing export", ["import", "nowhere.jsonl"], {}, /nowhere\.jsonl/],
    ["no attempts", ["routes", "add", "3000", "--max-attempts", "0"], {}, /--max-attempts/],
    ["a header without a colon", ["routes", "add", "3000", "-H", "X-Team"], {}, /colon/],
    ["a port that is none", ["routes", "add", "99999"], {}, /port from 1 to 65535/],
    ["a remote target", ["routes", "add", "http://app.invalid/hook"], {}, /app\.invalid/],
    ["an unknown provider", ADD.with(4, "fax").concat(POLL_URL), TOKEN, /hookbase/],
    ["no token and no terminal", [...ADD, POLL_URL], {}, /CREEL_TOKEN/],
    ["plain HTTP off loopback", [...ADD, "http://provider.invalid/poll"], TOKEN, /https/],
  ])("%s", async ([, args, env, explanation], { creel }) => {
    const run = await creel.run(["--json", ...args], env);
    expect(run.stderr).toMatch(explanation);
    expect(run).toMatchObject({ status: 2, stdout: "" });
  });
});

describe("what does not exist is status 1, by name", () => {
  test.for([
    ["endpoints", "pause", "nowhere"],
    ["listen", "--endpoint", "nowhere"],
    ["routes", "pause", "4321"],
    ["account", "finish", "nowhere"],
    ["dead-letters", "retry", "evt_unknown"],
    ["events", "show", "evt_unknown"],
  ])("%s %s %s", async (args, { creel }) => {
    const run = await creel.run(args);
    expect(run.stderr).toContain(args[2]);
    expect(run).toMatchObject({ status: 1, stdout: "" });
  });
});

test("listen with no endpoint says how to get one", async ({ creel }) => {
  const run = await creel.run(["listen"]);
  expect(run.status).toBe(1);
  expect(run.stderr).toMatch(/creel endpoints add.*creel sandbox/);
});

test("--data-dir wins over CREEL_DATA_DIR, wherever it stands", async ({ creel }) => {
  const elsewhere = ["--data-dir", `${creel.folder}/elsewhere`];
  await creel.json([...elsewhere, "routes", "add", "3000"]);
  expect(await creel.json(["routes", "list", ...elsewhere])).toHaveLength(1);
  expect(await creel.json(["routes", "list"])).toEqual([]);
});

test("the sandbox names a port that is taken", async ({ creel, sandbox }) => {
  const { port } = new URL(sandbox.origin);
  const run = await creel.run(["sandbox", "--port", port]);
  expect(run.status).toBe(1);
  expect(run.stderr).toContain(`port ${port}`);
});

test("the sandbox's own instructions give forwarded events", async ({ creel }) => {
  const sandbox = creel.start(["sandbox"]);
  await sandbox.until("its instructions", () => sandbox.stderr.includes("--all"));
  expect(sandbox.stdout + sandbox.stderr).not.toMatch(/stripe|account connect/);
  const [command] = sandbox.stderr.match(/HOOKBASE_POLL_URL=[\s\S]*creel listen .*/);
  const script = `creel() { exec "$0" "$@" --json; }; ${command}`;
  const listen = creel.spawn("bash", ["-c", script, CREEL_BIN]);

  await listen.row({ kind: "event", signature: "valid" });
  await listen.row({ kind: "attempt", status: 200 });
  expect((await sandbox.stop("SIGINT")).status).toBe(0);
});

test("the sandbox prints its other providers on request", async ({ creel }) => {
  const sandbox = creel.start(["sandbox", "--all"]);
  await sandbox.until("its instructions", () => sandbox.stderr.includes("curl"));
  await sandbox.until("its providers", () => /svix.*stripe.*github/s.test(sandbox.stdout));
  expect(sandbox.stderr).toMatch(/creel listen.*creel account connect.*creel endpoints add/s);
});
