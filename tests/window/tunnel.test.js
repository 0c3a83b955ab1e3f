import { gzipSync } from "node:zlib";
import { expect } from "vitest";
import { reservePort } from "../support/ports.js";
import { hmac } from "../support/tunnel.js";
import { card, DETAIL, ROWS, test } from "./support/fixtures.js";
import { CTRL_ENTER, command } from "./support/keyboard.js";
import {
  acme,
  addTunnel,
  linear,
  push,
  SECRETS,
  shopify,
  slack,
  slackSignature,
} from "./support/requests.js";

const MODAL = ".modal";
const TUNNEL = card("tunnel");

const textOf = async (app, selector) => (await app.texts(selector)).join("\n");

test("a tunnel is set up from the first screen, and its requests are shown whole", async ({
  app,
  creel,
  handler,
}) => {
  const port = await reservePort();
  handler.answer = { status: 201, body: "from the app" };
  await app.open();

  // Nothing from a .env file is used before the user agrees, or shown afterwards.
  await app.click("Receive through a tunnel");
  await app.fill({
    "Creel's port": String(port),
    "Paste your .env": `SLACK_SIGNING_SECRET=${SECRETS.slack}\nTWILIO_AUTH_TOKEN=t`,
  });
  await app.sees(`cloudflared tunnel --url http://localhost:${port}`, MODAL);
  await app.tick("TWILIO_AUTH_TOKEN, for Twilio");
  expect(await app.find(`${MODAL} [type=submit]`).isEnabled()).toBe(false);
  await app.click("Use the ticked secrets");
  await app.fill({ "Your app": String(handler.port) });
  expect(await app.field("Paste your .env").getValue()).toBe("");
  await app.submit("Start listening");
  await app.sees(/Listening.*gets your handler's answer.*It verifies Slack\./, TUNNEL);
  await app.sees(`ngrok http ${port}`, TUNNEL);
  expect(await textOf(app, TUNNEL)).not.toContain("not checked");

  const path = "/slack/actions?team=7&token=hunter2";
  const answer = await push(port, path, slack(), { authorization: "Bearer hunter3" });
  expect(answer).toEqual([201, "from the app"]);
  await app.click("Events");
  await app.sees(/block_actions POST \/slack\/actions.*Valid 201/, ROWS);
  await app.openEvent("block_actions");
  await app.sees(/POST \/slack\/actions\?team=7&token=\[hidden\] The sender got 201/, DETAIL);
  await app.sees('"name": "Zoë"', DETAIL);
  for (const [key, shows] of [
    ["h", "authorization"],
    ["a", `:${handler.port}/slack/actions?team=7`],
  ]) {
    await app.press(key);
    await app.sees(shows, DETAIL);
    expect(await app.browser.getPageSource()).not.toContain("hunter");
  }
  await app.click("Show credentials");
  await app.sees(/token=hunter2.*Bearer hunter3/, DETAIL);

  // An edit changes the request line, keeps what is hidden, and is signed afresh.
  await app.click("Edit and send");
  await app.fill({ Method: "put", "Path and query": "/slack/v2?token=[hidden]" });
  await app.press(CTRL_ENTER);
  const [, edit] = await handler.received(2);
  await app.sees("201", ".answers");
  await app.submit("Close");
  expect(edit.path).toBe("/slack/v2?token=hunter2");
  expect(edit.headers).toMatchObject({
    authorization: "Bearer hunter3",
    "x-slack-signature": slackSignature(edit.headers["x-slack-request-timestamp"], edit.body),
  });
  await app.press("g");
  await app.sees("PUT /slack/v2", ROWS);

  // The path that the viewer shows for JSON in a form is one that the search knows.
  await app.search("body.payload.user.name=Zo*");
  await app.sees("2 of 2", ".timeline");

  await fetch(`http://127.0.0.1:${port}/health`);
  await app.search("method:GET");
  await app.sees("1 of 3", ".timeline");
  await app.openEvent("(no type)");
  expect(await app.sees("Copy as curl", ".detail-actions")).not.toMatch(/Replay|Edit|Release/);

  await app.click("Endpoints");
  await app.click("Secrets and replies");
  await app.select("The sender gets", "A fixed status");
  await app.fill({ Status: "204", "Also listen on": "localhost" });
  await app.sees("Anyone who can reach this address", MODAL);
  await app.click("Save");
  await app.sees("not an IP address", MODAL);
  await app.fill({ "Also listen on": "127.0.0.2" });
  await app.click("Remove the Slack secret");
  await app.submit("Save");
  await app.sees(/not checked.*answers 204.*also listens on 127\.0\.0\.2/, TUNNEL);
  const [saved] = await creel.json(["endpoints", "list"]);
  expect(saved.local).toMatchObject({ bind: "127.0.0.2", secrets: [] });
});

test("a held request gets through by a secret, an exception or a scheme of the user's own", async ({
  app,
  creel,
  handler,
}) => {
  const port = await reservePort();
  await addTunnel(creel, port, handler, ["linear"]);
  await app.open();
  await app.sees("1 live", ".status-bar");
  const packed = shopify("orders/create", gzipSync('{"customer":"Ada"}'));
  expect((await push(port, "/shopify", packed, { "content-encoding": "gzip" }))[0]).toBe(401);
  await push(port, "/slack", slack());
  await push(port, "/acme", acme());
  await app.click("Events");
  // Once a row is selected, the list takes no new ones.
  await app.sees("acme.ping", ROWS);

  await app.openEvent("orders/create");
  await app.sees(/Raw and Hex show them.*"customer": "Ada"/, DETAIL);
  await app.click("Add the Shopify secret");
  await app.fill({ "Shopify secret": "a wrong one" });
  await app.submit("Save");
  await app.click("Correct the Shopify secret");
  await app.fill({ "Shopify secret": SECRETS.shopify });
  await app.submit("Save");
  expect((await handler.received(1))[0].body).toEqual(packed.body);

  await app.openEvent("block_actions");
  await app.sees("Add the Slack secret", DETAIL);
  await app.click("Let through");
  await app.select("Which requests", "Those with a Slack signature, on any path");
  await app.submit("Let through");
  await app.sees(/block_actions.*Unverified 200/, ROWS);
  await app.sees("This request may be from anyone", DETAIL);
  await app.click("Release");
  await app.submit("Release and forward");
  await handler.received(3);

  await app.openEvent("acme.ping");
  await app.click("Define its scheme");
  expect(await app.field("Signature header").getValue()).toBe("x-acme-signature");
  await app.fill({ Name: "acme", Prefix: "v1=", Secret: "acme-s3cret" });
  await app.click("Try it on this event");
  await app.sees("is not hex", MODAL);
  await app.select("Encoding", "Base64");
  expect(await textOf(app, MODAL)).not.toContain("is not hex");
  await app.click("Try it on this event");
  await app.sees("The signature matches.", MODAL);
  await app.submit("Save scheme");
  await app.sees(/acme\.ping.*Valid 200/, ROWS);

  await app.click("Endpoints");
  await app.sees(/It verifies .*acme.* It lets Slack through unverified/, TUNNEL);
  await app.click("Settings");
  await app.click("Remove acme");
  await app.submit("Remove scheme");
  expect((await creel.json(["endpoints", "list"]))[0].local.secrets).not.toContain("acme");
});

test("a new route keeps the path, and what Creel cannot renew is said and can be edited", async ({
  app,
  creel,
  handler,
}) => {
  const port = await reservePort();
  await addTunnel(creel, port, null, ["linear"]);
  await app.open();
  await command(app, "Add a route");
  const keepsPath = () => app.find('//label[.="Keep the path"]/input').isSelected();
  await app.fill({ Target: handler.url });
  expect(await keepsPath()).toBe(false);
  await app.fill({ Target: String(handler.port) });
  expect(await keepsPath()).toBe(true);
  await app.select("Signed URL", "The public URL");
  await app.submit("Save route");
  await app.click("Routes");
  await app.sees("keeps the path · signs the public URL", ".card");

  await push(port, "/linear", linear());
  await fetch(`http://127.0.0.1:${port}/health`);
  await app.click("Events");
  await app.openEvent("Issue");
  await app.sees("A replay of this event may be too old", DETAIL);
  await command(app, "Replay all");
  await app.sees(/leaves out 1 GET or HEAD request.*cannot renew the time in 1 event/, MODAL);
  await app.submit("Cancel");

  const before = Date.now();
  await app.click("Edit and send");
  await app.sees("Set the time in the body to now", MODAL);
  await app.press(CTRL_ENTER);
  const { path, headers, body } = (await handler.received(3))[2];
  expect([path, headers["linear-signature"]]).toEqual(["/linear", hmac(SECRETS.linear, body)]);
  expect(JSON.parse(body).webhookTimestamp).toBeGreaterThanOrEqual(before);
});

test("the sandbox plays the vendors, with no account and no tunnel", async ({ app, creel }) => {
  await app.open();
  await app.click("Receive through a tunnel");
  await app.submit("Try it with no account");
  await app.sees(/POST .*shopify.*Valid 200/, ROWS);
  const sent = (await creel.find("path:/*")).length;

  await app.click("Endpoints");
  await app.click("Send again");
  await app.sees(`${2 * sent} forwarded`, card("sandbox-vendors"));
  expect(await creel.find("path:/*", "is:held")).toEqual([]);
});
