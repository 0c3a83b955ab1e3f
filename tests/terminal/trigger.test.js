import { writeFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { test as base } from "../support/fixtures.js";

/** Here `creel` has the account, and the sandbox's endpoint as "shop". */
const test = base.extend({
  shop: [
    async ({ creel, account, endpoint }, use) => {
      await creel.connect(account);
      await use(await creel.addEndpoint("shop", endpoint));
    },
    { auto: true },
  ],
});

const TRIGGER = ["trigger", "order.paid", "--yes"];

test("names the application, asks, and reaches the handler", async ({
  creel,
  account,
  handler,
}) => {
  const { data } = await account.api("GET", "webhook-applications");
  await creel.listen(["-f", handler.url]);
  const answer = async (line) => {
    const terminal = creel.startOnTerminal(["trigger", "order.paid"]);
    await terminal.type("[y/N]", line);
    expect(terminal.stdout).toContain(data[0].name);
    return (await terminal.exited).status;
  };
  expect(await answer("n")).toBe(1);
  expect(await account.calls("POST")).toEqual([]);
  expect(await answer("y")).toBe(0);
  expect(await handler.received(1)).toMatchObject([{ verified: true }]);
});

test("goes to the endpoint that is meant, alone", async ({ creel, sandbox, endpoint }) => {
  const [{ url }] = await creel.json(["endpoints", "copy", endpoint.id, "laptop", "--yes"]);
  const waiting = async () => [
    (await endpoint.inspect()).unacknowledged,
    (await sandbox.endpointAt(url).inspect()).unacknowledged,
  ];
  expect(await creel.run(TRIGGER)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--endpoint"),
  });
  expect(await creel.json([...TRIGGER, "--endpoint", "laptop"])).toMatchObject([
    { endpoint: "laptop", type: "order.paid", queued: true, others: [] },
  ]);
  expect(await waiting()).toEqual([0, 1]);
  await creel.json(TRIGGER, endpoint.env);
  expect(await waiting()).toEqual([1, 1]);
});

test("warns when the reply lists another endpoint", async ({ creel, account, endpoint }) => {
  const endpoints = [endpoint, { id: "ep_live", url: "https://live.invalid/hook" }];
  const data = {
    eventId: "evt_1",
    messagesQueued: 2,
    endpoints: endpoints.map(({ id, url }) => ({ id, url })),
  };
  const headers = [["content-type", "application/json"]];
  await account.fail("POST", "send-event", {
    reply: { status: 201, headers, body: JSON.stringify({ data }) },
  });
  expect(await creel.run(TRIGGER)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/warning: .*other endpoints.*live/),
  });
});

test("fails when nothing is queued, or the type is unknown", async ({
  creel,
  account,
  endpoint,
}) => {
  const unknown = await creel.run(["trigger", "order.mistyped", "--yes"]);
  expect(unknown).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/mistyped.*order\.paid/),
  });

  await account.api("PATCH", `webhook-endpoints/${endpoint.id}`, { isDisabled: true });
  expect(await creel.run([...TRIGGER, "--json"])).toMatchObject({
    status: 1,
    rows: [{ queued: false }],
    stderr: expect.stringContaining("queued nothing"),
  });
});

describe("--body", () => {
  const json = '{\n  "city": "Zürich",\n  "id": 9007199254740993\n}\n';
  const crlf = json.replaceAll("\n", "\r\n");

  function send(creel, content) {
    const path = `${creel.folder}/body.json`;
    writeFileSync(path, content);
    return creel.run([...TRIGGER, "--body", path]);
  }

  test("reads the same however it was saved", async ({ creel, handler }) => {
    const utf16 = () => Buffer.from(`\ufeff${crlf}`, "utf16le");
    const files = [json, crlf, `\ufeff${crlf}`, utf16(), utf16().swap16()];
    for (const content of files) expect((await send(creel, content)).status).toBe(0);

    await creel.drain(["-f", handler.url]);
    const payload = expect.stringContaining('{"city":"Zürich","id":9007199254740993}');
    expect(handler.requests.map(({ body }) => body.toString().replace(/\s/g, ""))).toEqual(
      files.map(() => payload),
    );
  });

  test("that cannot be read is refused with the cause", async ({ creel, account }) => {
    for (const [content, cause] of [
      [Buffer.from(json, "latin1"), /body\.json is not UTF-8/],
      [Buffer.from("{}", "utf16le"), /body\.json is not UTF-8/],
      ['{\n  "n": 1,\n}', /body\.json is not JSON.*line 3/],
      ["", /body\.json is not JSON/],
    ]) {
      const stderr = expect.stringMatching(cause);
      expect(await send(creel, content)).toMatchObject({ status: 2, stderr });
    }
    expect(await account.calls("POST")).toEqual([]);
  });
});
