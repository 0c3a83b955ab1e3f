// Imports of whole requests that another tool has recorded.
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";
import { AWKWARD_JSON, bodies, har, harEntry, imports, stored } from "../support/imports.js";

const HOOK = "https://shop.example.com/hooks/a%20b?a=1&a=2&s=x%20y";
const post = (text, rest) => harEntry("POST", HOOK, { postData: { text }, ...rest });

describe("a HAR file", () => {
  test("gives its POST's path, headers and body, on one line, indented or in UTF-16", async ({
    creel,
  }) => {
    const headers = {
      ":authority": "shop.example.com",
      ":method": "POST",
      "content-type": "application/json",
      "x-shopify-topic": "orders/create",
      "x-shopify-webhook-id": "w1",
    };
    const entries = [
      harEntry("GET", HOOK),
      post(AWKWARD_JSON, { headers }),
      harEntry("OPTIONS", HOOK),
    ];
    expect(await imports(creel, har(entries))).toMatchObject({ status: 0, added: 1, skipped: 2 });
    const windows = `\ufeff${har(entries, 2).replaceAll("\n", "\r\n")}`;
    for (const file of [har(entries, 2), windows, Buffer.from(windows, "utf16le")]) {
      expect(await imports(creel, file)).toMatchObject({ status: 0, added: 0, already_here: 1 });
    }

    const [event] = await stored(creel);
    expect(event).toMatchObject({
      id: "w1",
      type: "orders/create",
      scheme: "shopify",
      method: "POST",
      path: "/hooks/a%20b",
      query: "a=1&a=2&s=x%20y",
      public_url: HOOK,
      occurred_at: "2026-01-01T00:00:00.000Z",
      body: AWKWARD_JSON,
    });
    expect(Object.keys(event.headers)).toEqual(["host", ...Object.keys(headers).slice(2)]);
  });

  test("may have a body as base64 or as fields, and a missing body is a bad entry", async ({
    creel,
  }) => {
    const params = ["1", "x y&z"].map((value) => ({ name: "a", value }));
    const file = har(
      [
        post("", { second: 2, postData: { text: "AP+A", encoding: "base64" } }),
        post("", {
          second: 1,
          postData: { mimeType: "application/x-www-form-urlencoded", params },
        }),
        post("", { headers: { "Content-Length": "90000" } }),
      ],
      2,
    );
    const report = await imports(creel, file);
    expect(report).toMatchObject({ status: 1, added: 2, bad: 1 });
    expect(report.stderr).toMatch(/encodes them again.*Line \d+: Request 3: .*90000 bytes/s);
    expect(file.split("\n")[report.bad_lines[0].line]).toContain("startedDateTime");
    expect((await stored(creel)).map(({ bytes }) => bytes)).toEqual([
      Buffer.from("a=1&a=x+y%26z"),
      Buffer.from([0, 255, 128]),
    ]);
  });

  test("keeps requests apart that differ in anything, or that were sent twice", async ({
    creel,
  }) => {
    const withId = { headers: { "webhook-id": "m1" }, postData: { text: "{}" } };
    const files = [
      [post("{}"), post("{}")],
      [post("{}", { headers: { "x-tenant": "b" } })],
      [post("{}", { second: 1 })],
      [harEntry("POST", HOOK, withId)],
      [harEntry("PUT", HOOK, withId)],
    ];
    for (const entries of files) {
      expect(await imports(creel, har(entries))).toMatchObject({ added: entries.length });
    }
    expect(await imports(creel, har(files[0]))).toMatchObject({ added: 0, already_here: 2 });
  });

  test("has its credentials treated as any event's are", async ({ creel, handler }) => {
    const headers = { authorization: "Bearer sk_private", "x-gitlab-token": "glt_private" };
    const url = "https://me:pw_private@example.com/hook?token=q_private";
    await imports(creel, har([harEntry("POST", url, { headers, postData: { text: "{}" } })]));
    const [id] = await creel.find();
    expect((await creel.run(["export"])).stdout).not.toContain("private");
    expect((await creel.run(["events", "show", id])).stdout).not.toContain("private");
    expect((await creel.run(["--json", "events", "show", id])).stdout).not.toContain("glt_private");
    await creel.json(["replay", "is:imported", "-f", handler.url]);
    expect(handler.requests[0].headers.authorization).toBe("Bearer sk_private");
  });
});

test("ngrok's list gives each raw request, oldest first, unless it is cut off", async ({
  creel,
}) => {
  const captured = (second, method, headers, body) => ({
    id: `r${second}`,
    tunnel_name: "command_line",
    start: `2026-01-01T00:00:0${second}-08:00`,
    request: {
      method,
      uri: "/hook?a=1",
      raw: btoa(`${method} /hook?a=1 HTTP/1.1\r\nHost: a.example.com\r\n${headers}\r\n\r\n${body}`),
    },
  });
  const requests = [
    captured(4, "GET", "Accept: */*", ""),
    captured(3, "POST", "Content-Length: 900", "{"),
    captured(2, "POST", "Transfer-Encoding: chunked", "2\r\nab\r\n3\r\n\r\nc\r\n0\r\n\r\n"),
    captured(1, "POST", "Content-Length: 2\r\nX-Forwarded-Proto: https", "\xff\0"),
  ];
  const report = await imports(creel, JSON.stringify({ uri: "/api/requests/http", requests }));
  expect(report).toMatchObject({ status: 1, added: 2, skipped: 1, bad: 1 });
  expect(report.stderr).toContain("Request 2: Its body is cut off");
  expect(await stored(creel)).toMatchObject([
    { bytes: Buffer.from([255, 0]), public_url: "https://a.example.com/hook?a=1", path: "/hook" },
    { body: "ab\r\nc" },
  ]);
  expect(await imports(creel, JSON.stringify(requests[3]))).toMatchObject({ already_here: 1 });
});

test("webhook.site's list gives its web requests, and its CSV is refused", async ({ creel }) => {
  const captured = (second, content, type = "web") => ({
    uuid: `u${second}`,
    token_id: "t",
    type,
    method: type === "web" ? "POST" : null,
    url: "https://webhook.site/t/orders?",
    headers: { "x-github-event": ["push"], "content-type": ["application/json"] },
    content,
    created_at: `2026-01-01 10:00:0${second}`,
  });
  const data = [captured(3, "Hello", "email"), captured(2, "{}"), captured(1, AWKWARD_JSON)];
  const report = await imports(creel, JSON.stringify({ data, is_last_page: false }));
  expect(report).toMatchObject({ status: 0, added: 2, skipped: 1 });
  expect(report.stderr).toContain("not the last page");
  const first = { scheme: "github", type: "push", path: "/t/orders", query: null };
  expect((await stored(creel))[0]).toMatchObject(first);
  expect(await bodies(creel)).toEqual([AWKWARD_JSON, "{}"]);
  // As jq prints them.
  for (const file of [JSON.stringify(data), data.map((one) => JSON.stringify(one)).join("\n")]) {
    expect(await imports(creel, file)).toMatchObject({ added: 0, already_here: 2 });
  }
  const csv = await imports(creel, "uuid,token_id,method,content\nu1,t,POST,{}\n");
  expect(csv).toMatchObject({ status: 1, added: 0, stderr: expect.stringContaining("CSV") });
});

test("a damaged capture or export does not become a payload", async ({ creel }) => {
  await imports(creel, '{"body":"{}"}');
  const exported = (await creel.run(["export"])).stdout;
  const whole = har([post("Zoë")], 2);
  for (const [damaged, cause] of [
    [whole.slice(0, -20), "ends too soon"],
    [whole.slice(30), "not JSON"],
    [`Saved on Monday\n${whole}`, "not JSON"],
    [Buffer.from(whole, "latin1"), "not UTF-8"],
    [Buffer.from(whole, "utf16le"), "not UTF-8"],
    ['{"log":{"version":"1.2","creator":{}}}', "entry of a HAR file"],
    [exported.slice(0, 30), "ends too soon"],
    [exported.slice(30), "not one whole JSON object"],
    [JSON.stringify(JSON.parse(exported), null, 2), "not one whole JSON object"],
  ]) {
    const report = await imports(creel, damaged);
    expect(report).toMatchObject({ status: 1, added: 0, stderr: expect.stringContaining(cause) });
  }
  expect(await imports(creel, whole.slice(0, -20), "--as", "payload")).toMatchObject({ added: 1 });
});
