// A real Probot app gets its events from Creel, in place of smee.

import { createPrivateKey } from "node:crypto";
import { writeFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { createNodeMiddleware, Probot } from "probot";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { serve } from "../support/server.js";

/** GitHub gives its keys out in this form. */
const pkcs1 = (pem) => createPrivateKey(pem).export({ type: "pkcs1", format: "pem" });

test("a Probot app handles a pulled event, with Creel set up from the app's .env file", async ({
  creel,
  sandbox,
}) => {
  const github = await sandbox.githubApp();
  const [privateKey, secret] = [pkcs1(github.token), "development"];
  const probot = new Probot({
    appId: github.appId,
    privateKey,
    secret,
    baseUrl: github.url,
    logLevel: "fatal",
  });
  const handled = [];
  const app = (app) =>
    app.on("issues.opened", ({ id, payload }) => handled.push([id, payload.issue.title]));
  const origin = await serve(http.createServer(await createNodeMiddleware(app, { probot })));

  const file = join(creel.dataDir, ".env");
  const lines = [
    `APP_ID=${github.appId}`,
    `PRIVATE_KEY=${JSON.stringify(privateKey)}`,
    `WEBHOOK_SECRET=${secret}`,
    "WEBHOOK_PROXY_URL=https://smee.io/unused",
  ];
  await creel.json(["endpoints", "list"]);
  writeFileSync(file, lines.join("\r\n"));
  await creel.json([
    "endpoints",
    "add",
    "bot",
    "--provider",
    "github-app",
    "--url",
    github.url,
    "--from",
    file,
  ]);
  const payload = JSON.stringify({
    action: "opened",
    issue: { title: "Zoë" },
    installation: { id: 1 },
  });
  const [guid] = await github.publish({ event_type: "issues.opened", payload });

  expect((await creel.drain(["-f", `${origin}/api/github/webhooks`])).status).toBe(0);
  expect(handled).toEqual([[guid, "Zoë"]]);
  expect(await creel.find("forward:ok")).toEqual([guid]);
});

test("a key in a file of its own is asked for, and a new key keeps the position", async ({
  creel,
  sandbox,
}) => {
  const github = await sandbox.githubApp();
  await creel.json(["endpoints", "list"]);
  const [env, pem] = [".env", "app.pem"].map((name) => join(creel.dataDir, name));
  writeFileSync(env, `APP_ID=${github.appId}\nPRIVATE_KEY_PATH=app.pem\n`);
  writeFileSync(pem, github.token);
  const add = ["endpoints", "add", "bot", "--provider", "github-app", "--url", github.url];
  expect((await creel.run([...add, "--from", env])).stderr).toContain("No private key was given");
  expect((await creel.run([...add, "--from", pem])).stderr).toContain("No app id was given");
  await creel.json([...add, "--from", env, "--from", pem]);

  const ids = await github.publish({ event_type: "push", payload: "{}" });
  writeFileSync(pem, await github.rotateToken());
  expect((await creel.drain([])).stderr).toContain("the private key is still listed");
  await creel.json(["endpoints", "edit", "bot", "--from", pem]);
  await creel.drain([]);
  expect(await creel.find()).toEqual(ids);
});
