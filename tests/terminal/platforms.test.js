// What macOS and Windows ask of `creel`, as far as Linux can show it.

import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect } from "vitest";
import { reservePort } from "../support/ports.js";
import { CREEL_BIN } from "../support/programs.js";
import { STRIPE_SECRET, writeScenario } from "../support/scenarios.js";
import { gitlab, test } from "../support/tunnel.js";

test("60 endpoints work with the 256 open files that macOS starts a program with", async ({
  creel,
  app,
}) => {
  const ports = await Promise.all(Array.from({ length: 60 }, reservePort));
  const tables = ports.map(
    (port) => `
      [[endpoint]]
      name = "e${port}"
      provider = "local"
      url = "${port}"

      [[route]]
      name = "r${port}"
      endpoints = ["e${port}"]
      target = "${app.origin}/${port}"`,
  );
  writeFileSync(join(creel.folder, "creel.toml"), tables.join("\n"));
  await creel.json(["apply", "--yes", creel.folder]);

  const listen = creel.spawn("prlimit", ["--nofile=256:", CREEL_BIN, "listen", "--json"]);
  await listen.row({ kind: "ready" });
  const post = (port) => fetch(`http://127.0.0.1:${port}`, { method: "POST", body: "{}" });
  const answers = await Promise.all(ports.map(post));
  expect(answers.filter((answer) => !answer.ok)).toEqual([]);
  await app.received(ports.length);
  expect(listen.lines("problem")).toEqual([]);
  expect(readdirSync(`/proc/${listen.child.pid}/fd`).length).toBeGreaterThan(256);
});

test("it runs in the 1 MB of stack that Windows gives a main thread", async ({
  creel,
  endpoint,
  handler,
}) => {
  await endpoint.publish([{ id: "m0", body: "{}" }]);
  const args = ["listen", "--drain", "--interval", "100ms", "-f", handler.url];
  const limited = [`--stack=${2 ** 20}`, CREEL_BIN, ...args];
  const { status, stderr } = await creel.spawn("prlimit", limited, endpoint.env).exited;
  expect(status, stderr).toBe(0);
  expect(handler.ids).toEqual(["m0"]);
});

// Debian has no package of PowerShell, so `scripts/test` does not install it.
describe.skipIf(spawnSync("pwsh", ["-Version"]).error)("PowerShell runs", () => {
  const POWERSHELL = { SHELL: "pwsh" };

  /** "Legacy" is how Windows PowerShell 5.1 passes arguments. */
  function paste(creel, command, env = {}, passing = "Legacy") {
    const script = join(creel.folder, "pasted.ps1");
    writeFileSync(script, `$PSNativeCommandArgumentPassing = '${passing}'\n${command}`);
    return creel.spawn("pwsh", ["-NoProfile", "-File", script], {
      ...POWERSHELL,
      PATH: `${dirname(CREEL_BIN)}:${process.env.PATH}`,
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
      ...env,
    });
  }

  test("a curl command, which sends the same bytes and leaves no file", async ({
    creel,
    tunnel,
    app,
  }) => {
    const secret = { CREEL_SECRET_GITLAB: "the project's token" };
    await tunnel.listen(["-f", app.origin], secret);
    const everyByte = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    const body = Buffer.concat([Buffer.from('@a \'’ "$HOME" `n \\x41 \\n'), everyByte]);
    const headers = {
      ...gitlab(secret.CREEL_SECRET_GITLAB, "live").headers,
      "x-note": '"it\'s" $(pwd) `t \\',
      "x-name": "Zo\u00eb",
      "x-empty": "",
    };
    await tunnel.send("PUT", "/it's?a=$b&c=[1]", { body, headers });
    const [forwarded] = await app.received(1);
    const [{ command }] = await creel.json(["events", "curl", "cr_1"], {
      ...secret,
      ...POWERSHELL,
    });
    expect(command).toMatch(/^[\n -~]+$/);

    const temporary = join(creel.folder, "temporary files");
    mkdirSync(temporary);
    for (const passing of ["Legacy", "Standard"]) {
      const run = await paste(creel, command, { ...secret, TMPDIR: temporary }, passing).exited;
      expect(run.stdout, run.stderr).toContain("200 OK");
      expect(app.last).toMatchObject({ method: "PUT", url: forwarded.url, body, headers });
    }
    expect(readdirSync(temporary)).toEqual([]);
    expect((await paste(creel, command).exited).stderr).toContain("Set CREEL_SECRET_GITLAB");
    expect(app.requests).toHaveLength(3);
  });

  test.for(["Legacy", "Standard"])(
    "the command that repeats a test, with %s passing",
    async (passing, { creel, app }) => {
      const scenario = writeScenario(join(creel.folder, "it’s mine"), [{ id: "a", type: "paid" }]);
      const state = join(creel.folder, "state");
      app.answer = () => {
        writeFileSync(state, "x", { flag: "a" });
        return {};
      };
      const commands = ["--reset", `printf "" > '${state}'`, "--state", `echo "a $(cat ${state})"`];
      const args = ["test", scenario, "-f", app.origin, "--chaos", "--json", ...commands];
      const env = { CREEL_FORWARD_SECRET: STRIPE_SECRET, ...POWERSHELL };
      const [{ command }] = (await creel.run(args, env)).lines("failure");
      const again = await paste(creel, command, env, passing).exited;
      expect(again.lines("failure"), again.stderr).toMatchObject([{ command }]);
    },
  );

  test("the sandbox's commands, and keeps none of their variables", async ({ creel }) => {
    const sandbox = creel.start(["sandbox", "--all", "--no-traffic"], POWERSHELL);
    await sandbox.until("its instructions", () => sandbox.stderr.includes("curl"));
    const [listen, connect, add, publish] = sandbox.stderr.match(/(^ {2}.*\n)+/gm);
    const drain = listen.replace("creel listen", "creel listen --drain --interval 100ms");
    const script = [publish, drain, connect, add, '"left: $env:CREEL_TOKEN$env:HOOKBASE_API_KEY."'];
    const { stdout, stderr } = await paste(creel, script.join("")).exited;
    expect(stdout, stderr).toContain("left: .");
    expect(await creel.find("orderId=ord_1")).toHaveLength(1);
    expect(await creel.json(["endpoints", "list"])).toContainEqual(
      expect.objectContaining({ name: "sandbox-log" }),
    );
  });
});
