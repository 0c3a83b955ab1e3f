// Every vendor through one port, to an app that trusts only the vendor's own verifier.

import { writeFileSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { App as Bolt, LogLevel } from "@slack/bolt";
import express from "express";
import twilio from "twilio";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished } from "vitest";
import { Creel } from "../support/creel.js";
import { test } from "../support/fixtures.js";
import { Handler } from "../support/handler.js";
import { reservePort } from "../support/ports.js";
import { serve } from "../support/server.js";
import {
  bodyParsers,
  CUSTOMER,
  deliver,
  PUBLIC_ORIGIN,
  SECRETS,
  signedRequest,
  VENDORS,
  VendorApp,
  vendorNamed,
} from "../support/vendors.js";
import { waitFor } from "../support/wait.js";

/** How many seconds a request that has to wait has left on arrival, before it is too old. */
const SECONDS_LEFT = 6;
const ONLY_VENDOR_SIGNS = "Only the vendor has the private key";

const named = (vendors) => vendors.map((vendor) => [vendor.name, vendor]);
const ALL = named(VENDORS);
const SIGNABLE = named(VENDORS.filter((vendor) => !vendor.onlyVendorSigns));
const UNSIGNABLE = named(VENDORS.filter((vendor) => vendor.onlyVendorSigns));
const RENEWABLE = named(VENDORS.filter((vendor) => !vendor.hasTimeInBody));
const EDITABLE = SIGNABLE.filter(([, vendor]) => !vendor.hasTimeInBody);

/** The same app with no Creel in front of it, to show what a verifier makes of a request. */
let direct;
const passesDirectly = async (request) => (await deliver(direct.port, request)).status === 200;

beforeAll(async () => {
  direct = await VendorApp.start({ trustProxy: true });
  return () => direct.close();
});

describe("while the app runs", () => {
  const creel = new Creel();
  let app, inbox;

  beforeAll(async () => {
    app = await VendorApp.start();
    inbox = await listenOnPort(creel, app.url);
  });
  beforeEach(() => void app.take());
  afterAll(() => Promise.all([creel.close(), app.close()]));

  test.for(ALL)("%s: a request is recognised, verified and accepted", async ([name, vendor]) => {
    const request = signedRequest(vendor);
    expect(await passesDirectly(request)).toBe(true);

    const { reply, event } = await inbox.send(request);
    expect(event).toMatchObject({ scheme: vendor.scheme, signature: "valid", path: vendor.path });
    expect(reply).toMatchObject({ status: 200, text: `${name} accepted` });
    expect(app.take()).toEqual([{ path: vendor.path, body: request.body, accepted: true }]);
    // Creel makes an id for a request that has none.
    const id = vendor.hasId ? request.id : expect.stringMatching(/^msg_/);
    expect(event).toMatchObject({ type: vendor.type, id });
  });

  test.for(ALL)("%s: a forgery is held, and its sender gets 401", async ([, vendor]) => {
    const genuine = signedRequest(vendor);
    const forgeries = [signedRequest(vendor, { key: vendor.makeKeys().key })];
    if (vendor.coversBody) forgeries.push({ ...genuine, body: edited(genuine) });

    for (const forgery of forgeries) {
      expect(await passesDirectly(forgery)).toBe(false);
      const { reply, event } = await inbox.send(forgery);
      expect(reply.status).toBe(401);
      expect(event).toMatchObject({ scheme: vendor.scheme, signature: "invalid", forward: "held" });
    }
    // A forgery had its id, which must not make it a duplicate.
    expect((await inbox.send(genuine)).reply.status).toBe(200);
    expect(app.take()).toEqual([{ path: vendor.path, body: genuine.body, accepted: true }]);
  });
});

describe("after waiting for the app until the vendor's signature is too old", () => {
  const creel = new Creel();
  /** `{ request, key, outcome }` by the vendor's name. */
  const waited = {};
  let app, careless, backlog;

  const send = (args) => creel.run([...args, "-f", app.url, "--keep-path"], SECRETS);
  const sendOnce = (args) => send([...args, "--max-attempts", "1"]);
  const sendEdit = (name, flags = []) => {
    const file = join(creel.folder, "edited");
    writeFileSync(file, edited(waited[name].request));
    return sendOnce(["events", "send", "--from", waited[name].key, "--body", file, ...flags]);
  };

  beforeAll(async () => {
    careless = await Handler.start();
    app = await VendorApp.start();
    await app.close();
    const inbox = await listenOnPort(creel, app.url, ["--max-attempts", "1"]);

    for (const vendor of VENDORS) {
      const age = Math.max(0, (vendor.timeLimit ?? 0) - SECONDS_LEFT);
      const request = signedRequest(vendor, { age });
      expect(await passesDirectly(request), vendor.name).toBe(true);
      const { reply, event } = await inbox.send(request);
      waited[vendor.name] = { request, reply, key: event.key };
    }
    // From here on, a request that kept its first signature would be refused.
    for (const { name } of VENDORS.filter((vendor) => vendor.timeLimit)) {
      const isTooOld = async () => !(await passesDirectly(waited[name].request));
      await waitFor(`the verifier of ${name} to refuse the original`, isTooOld, { interval: 200 });
    }

    await app.open();
    await inbox.listen.until("the backlog", () => app.requests.length >= VENDORS.length);
    backlog = app.take();
  });
  beforeEach(() => void app.take());
  afterAll(() => Promise.all([creel.close(), app.close(), careless.close()]));

  test.for(RENEWABLE)("%s: the request is accepted", ([name, { path }]) => {
    const { request, reply } = waited[name];
    expect(reply.status).toBe(200);
    expect(backlog.filter((it) => it.path === path)).toEqual([
      { path, body: request.body, accepted: true },
    ]);
  });

  test.for(RENEWABLE)("%s: a replay is accepted", async ([name, { path }]) => {
    const { status, stderr } = await sendOnce(["replay", `id:${waited[name].key}`]);
    expect(app.take()).toEqual([{ path, body: waited[name].request.body, accepted: true }]);
    expect(status, stderr).toBe(0);
  });

  test.for(EDITABLE)("%s: an edit is accepted", async ([name, { path }]) => {
    const { status, stderr } = await sendEdit(name);
    expect(app.take()).toEqual([{ path, body: edited(waited[name].request), accepted: true }]);
    expect(status, stderr).toBe(0);
    expect(stderr).not.toMatch(/cannot sign|not signed|unsigned/i);
  });

  test.for(UNSIGNABLE)("%s: an edit gets a warning, and is refused", async ([name, { path }]) => {
    const { status, stderr } = await sendEdit(name);
    expect(stderr).toContain(ONLY_VENDOR_SIGNS);
    expect(app.take()).toEqual([{ path, body: edited(waited[name].request), accepted: false }]);
    expect(status).toBe(3);
  });

  test("linear: the old body is refused, and Creel names the option that works", async () => {
    const { request, key } = waited.linear;
    const refused = { path: request.path, body: request.body, accepted: false };
    expect(backlog).toContainEqual(refused);

    for (const run of [() => sendOnce(["replay", `id:${key}`]), () => sendEdit("linear")]) {
      const { status, stderr } = await run();
      expect(stderr).toContain("--fresh-time");
      expect(status).toBe(3);
    }
    expect(app.take()).toEqual([refused, { ...refused, body: edited(request) }]);
  });

  test("linear: a copy and an edit are accepted with --fresh-time", async () => {
    const { request, key } = waited.linear;
    const copy = await sendOnce(["events", "send", "--from", key, "--fresh-time"]);
    for (const { status, stderr } of [copy, await sendEdit("linear", ["--fresh-time"])]) {
      expect(status, stderr).toBe(0);
      expect(stderr).not.toContain("--fresh-time");
    }
    const timeless = (body) => body.replace(/"webhookTimestamp":\d+/, "");
    expect(app.take().map(({ body, accepted }) => [timeless(body), accepted])).toEqual([
      [timeless(request.body), true],
      [timeless(edited(request)), true],
    ]);
  });

  test.for(ALL)("%s: a check passes the verifier, and fails a careless handler", async (row) => {
    const [name, vendor] = row;
    const event = ["--event", waited[name].key];
    await expectToPassCheck(creel, app, vendor, event);

    const { rows, status } = await creel.run(["check", "--json", careless.url, ...event], SECRETS);
    expect(rows).toMatchObject([
      ...["correct", "repeat"].map((probe) => ({ probe, grade: "pass" })),
      ...forgedProbes(vendor).map((probe) => ({ probe, grade: "fail" })),
    ]);
    expect(status).toBe(1);
  });
});

describe("with no stored event", () => {
  const creel = new Creel();
  let app;

  beforeAll(async () => {
    // A sample came through no tunnel, so Creel knows only the target's URL.
    app = await VendorApp.start({ isPublic: false });
  });
  beforeEach(() => void app.take());
  afterAll(() => Promise.all([creel.close(), app.close()]));

  const withSample = SIGNABLE.filter(([name, { scheme }]) => name === scheme);
  test.for(withSample)("%s: a check with a sample passes the verifier", ([, vendor]) =>
    expectToPassCheck(creel, app, vendor, ["--scheme", vendor.scheme]),
  );

  test.for(UNSIGNABLE)("%s: a check says that it needs a real request", async ([, vendor]) => {
    const check = ["check", app.url + vendor.path, "--scheme", vendor.scheme];
    const { status, stderr } = await creel.run(check, SECRETS);
    expect(stderr).toMatch(/Only \w+ can sign its requests.*receive one request/s);
    expect(status).toBe(1);
    expect(app.take()).toEqual([]);
  });
});

describe("Twilio's Express helper", () => {
  const SENDERS = [vendorNamed("twilio"), vendorNamed("twilio-json")];
  const { secret } = SENDERS[0];
  const TWIML = new twilio.twiml.MessagingResponse();
  TWIML.message("Thank you, Zoë");
  const ANSWER = { status: 200, type: "text/xml; charset=utf-8", text: TWIML.toString() };

  function startApp({ trustProxy = false, options = {} }) {
    const app = express().set("trust proxy", trustProxy).use(bodyParsers());
    app.use(twilio.webhook(secret, options), (_, response) =>
      response.type("text/xml").send(ANSWER.text),
    );
    return serve(http.createServer(app));
  }

  /** Sends a request through the port, then replays it and sends an edit. */
  async function expectToPass(creel, inbox, request, { flags = [], env = SECRETS } = {}) {
    const { reply, event } = await inbox.send(request);
    expect(event.signature).toBe("valid");
    expect(reply).toEqual(ANSWER);

    const route = ["-f", inbox.target, "--keep-path", "--max-attempts", "1", ...flags];
    await creel.json(["replay", `id:${event.key}`, ...route], env);
    const edit = ["events", "send", "--from", event.key, "--body", "-", ...route];
    const { status, stderr } = await creel.pipe(edited(request), edit, env);
    expect(status, stderr).toBe(0);
  }

  const PUBLIC = ["--signed-url", "public"];
  const FIXED_HOST = { protocol: "https", host: new URL(PUBLIC_ORIGIN).host };

  test.for([
    ["as it is", {}, []],
    ["with trust proxy", { trustProxy: true }, []],
    ["with trust proxy and --signed-url public", { trustProxy: true }, PUBLIC],
    [
      "with the public host in its options and --signed-url public",
      { options: FIXED_HOST },
      PUBLIC,
    ],
  ])("%s, it accepts a form and JSON, and the sender gets its TwiML", async (row, { creel }) => {
    const [, settings, flags] = row;
    const inbox = await listenOnPort(creel, await startApp(settings), flags);
    for (const sender of SENDERS) {
      await expectToPass(creel, inbox, signedRequest(sender), { flags });
    }
  });

  test("with the public host in its options, it refuses the target's URL", async ({ creel }) => {
    const inbox = await listenOnPort(creel, await startApp({ options: FIXED_HOST }));
    const { reply, event } = await inbox.send(signedRequest(SENDERS[0]));
    expect(event.signature).toBe("valid");
    expect(reply).toMatchObject({ status: 403, text: "Twilio Request Validation Failed." });
  });

  test("behind a tunnel that hides the public URL, it needs --public-url", async ({ creel }) => {
    const target = await startApp({ options: FIXED_HOST });
    const hidden = (sender) => {
      const request = signedRequest(sender);
      const isKept = ([name]) => name !== "host" && !name.startsWith("x-forwarded-");
      const headers = Object.fromEntries(Object.entries(request.headers).filter(isKept));
      return { ...request, headers };
    };

    const unaware = await listenOnPort(creel, target, PUBLIC);
    const { reply, event } = await unaware.send(hidden(SENDERS[0]));
    expect(reply.status).toBe(401);
    const explained = await creel.run(["events", "show", event.key], SECRETS);
    expect(explained.stdout).toMatch(/public.URL/i);
    await unaware.listen.stop();

    const inbox = await listenOnPort(creel, target, [...PUBLIC, "--public-url", PUBLIC_ORIGIN]);
    for (const sender of SENDERS) {
      await expectToPass(creel, inbox, hidden(sender), { flags: PUBLIC });
    }
  });

  test("it accepts SHA-256, which a header selects along with a shared key", async ({ creel }) => {
    const { key } = SENDERS[0].makeKeys();
    const env = { CREEL_SECRET_TWILIO: key };
    const target = await startApp({ options: { sharedKeySecret: key } });
    const inbox = await listenOnPort(creel, target, [], env);
    const signedWith = (hash, sender) => {
      const request = signedRequest(sender, { key, hash });
      request.headers["x-twilio-webhooks-signature-settings"] =
        "key=webhooks_sharedkey_01,algorithm=HMAC_SHA256";
      return request;
    };

    for (const sender of SENDERS) {
      await expectToPass(creel, inbox, signedWith("sha256", sender), { env });
      expect((await inbox.send(signedWith("sha1", sender))).reply.status).toBe(401);
    }
  });
});

test("a Bolt app's answers to a challenge and a slash command reach Slack", async ({ creel }) => {
  const slack = vendorNamed("slack");
  const bolt = new Bolt({
    signingSecret: slack.secret,
    endpoints: slack.path,
    // Given a token instead, Bolt would ask Slack whose it is.
    authorize: async () => ({ botId: "B0001", botUserId: "U0002" }),
    logLevel: LogLevel.ERROR,
  });
  bolt.command("/greet", ({ command, ack }) => ack({ text: `Hello, ${command.text}` }));
  const port = await reservePort();
  await bolt.start({ port, host: "127.0.0.1" });
  onTestFinished(() => bolt.stop());
  const inbox = await listenOnPort(creel, `${port}`);
  const send = (content) => inbox.send(signedRequest(slack, { content }));

  const challenge = await send({ body: { type: "url_verification", challenge: "3eZbrw1aB" } });
  expect(challenge.event).toMatchObject({ type: "url_verification", signature: "valid" });
  expect(JSON.parse(challenge.reply.text)).toEqual({ challenge: "3eZbrw1aB" });

  const command = await send({
    headers: { "content-type": "application/x-www-form-urlencoded" },
    body: "command=%2Fgreet&text=Zo%C3%AB+B&team_id=T0001&channel_id=C0001&user_id=U0001",
  });
  expect(command.event).toMatchObject({ type: "/greet", signature: "valid" });
  expect(command.reply).toEqual({
    status: 200,
    type: "application/json",
    text: '{"text":"Hello, Zoë B"}',
  });

  // Creel can answer a challenge too, so the right answer does not show who gave it.
  const [detail] = await creel.json(["events", "show", challenge.event.key], SECRETS);
  expect(detail.sender_answer).toEqual({ status: 200, by: "handler" });
  await inbox.listen.stop();
});

/** Starts `creel listen --port`. Its `send` gives the sender's `reply` and the stored `event`. */
async function listenOnPort(creel, target, flags = [], env = SECRETS) {
  const port = await reservePort();
  const listen = creel.start(
    ["listen", "--json", "--port", `${port}`, "-f", target, ...flags],
    env,
  );
  await listen.row({ kind: "ready" });
  async function send(request) {
    const before = listen.lines("event").length;
    const reply = await deliver(port, request);
    return { reply, event: await listen.until("the event", () => listen.lines("event")[before]) };
  }
  return { listen, target, send };
}

function edited({ body }) {
  return body.replace(CUSTOMER, "Grace");
}

function forgedProbes({ timeLimit, coversBody }) {
  const optional = [timeLimit && "stale_timestamp", coversBody && "altered_body"];
  return ["wrong_signature", "no_signature", ...optional.filter(Boolean)];
}

async function expectToPassCheck(creel, app, vendor, flags) {
  const check = ["check", "--json", app.url + vendor.path, ...flags];
  const { rows, status, stderr } = await creel.run(check, SECRETS);
  const forged = forgedProbes(vendor);
  expect(rows, stderr).toMatchObject(
    ["correct", "repeat", ...forged].map((probe) => ({ probe, grade: "pass" })),
  );
  // Each refusal was the verifier's, and not that of a parser in front of it.
  expect(app.take().map((it) => it.accepted)).toEqual([true, true, ...forged.map(() => false)]);
  expect(status).toBe(0);
}
