import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { bodies, imports, save, stored } from "../support/imports.js";

const { raw } = String;
const BODY = `{"s":"it's 50%off & \\"ok\\"!",\n"p":"a\\\\b"}`;

test.for([
  [
    "Chrome for bash",
    raw`curl 'https://example.com/hook?a\[0\]=1' \
  -H 'content-type: application/json' \
  -b 'sid=1' \
  --data-raw $'{"s":"it\'s 50%off & \\"ok\\"\u0021",\n"p":"a\\\\b"}'`,
  ],
  [
    "Chrome for cmd",
    raw`curl ^"https://example.com/hook?a^\[0^\]=1^" ^
  -H ^"content-type: application/json^" ^
  -b ^"sid=1^" ^
  --data-raw ^"^{^\^"s^\^":^\^"it's 50^%^off ^& ^\^\^\^"ok^\^\^\^"^!^\^",^

^\^"p^\^":^\^"a^\^\^\^\b^\^"^}^"`.replaceAll("\n", "\r\n"),
  ],
  [
    "Firefox for bash",
    raw`curl 'https://example.com/hook?a[0]=1' --globoff --compressed -X POST -H 'Content-Type: application/json' -H 'Cookie: sid=1' --data-raw $'{"s":"it\'s 50%off & \\"ok\\"\041",\n"p":"a\\\\b"}'`,
  ],
  [
    "Firefox for cmd",
    raw`curl.exe ^"https://example.com/hook?a^[0^]=1^" ^
  -X POST ^
  -H ^"Content-Type: application/json^" ^
  -H ^"Cookie: sid=1^" ^
  --data-raw ^"{\"s\":\"it's 50^%^off & \\\"ok\\\"^!\",^

\"p\":\"a\\\\b\"}^"`,
  ],
  [
    "Safari",
    raw`curl 'https://example.com/hook?a\[0\]=1' \
-X 'POST' \
-H 'Content-Type: application/json' \
-H 'Cookie: sid=1' \
--data-binary $'{"s":"it\'s 50%off & \\"ok\\"\041",\n"p":"a\\\\b"}'`,
  ],
])("a command from %s gives the request", async ([, command], { creel }) => {
  const { status, stderr } = await imports(creel, command);
  expect(status, stderr).toBe(0);
  const { rows, stderr: leftOut } = await creel.run(["export"]);
  expect(rows).toMatchObject([
    {
      method: "POST",
      path: "/hook",
      query: "a[0]=1",
      content_type: "application/json",
      body: BODY,
    },
  ]);
  expect(leftOut).toContain("these headers: cookie");
});

test("several commands give what bash and curl send for them", async ({ creel, handler }) => {
  const url = `http://127.0.0.1:${handler.port}`;
  const script = raw`# Three orders
curl -sSXPUT ${url}/a -d a=1 -d "b=\"\$x\" \y" --data-urlencode 'c=x&y' ;
curl "${url}/b?q=1" --json '{"n":
1}' | cat
echo '{"n":2}' | curl --url ${url}/c --data-binary @- -H 'Content-Type: text/plain' > /dev/null 2>&1
curl ${url}/d --data-raw $'@\xff\101\t' -H 'content-type:' # the last
`;
  const file = save(creel, "hooks.sh", script);
  await promisify(execFile)("bash", [file], { env: { PATH: process.env.PATH } });
  expect(await imports(creel, `${script}curl ${url}/page`)).toMatchObject({ added: 4, skipped: 1 });
  const sent = handler.requests.map(({ path, body, headers }) => ({
    public_url: url + path,
    bytes: body,
    content_type: headers["content-type"] ?? null,
  }));
  expect(await stored(creel)).toMatchObject(sent);
});

test("a value can follow =, and the data of -G is not taken for a body", async ({ creel }) => {
  const script = "curl example.com --data-raw='a=1'\ncurl example.com -G -X POST -d b=2";
  expect(await imports(creel, script)).toMatchObject({ bad_lines: [{ line: 2 }] });
  expect(await bodies(creel)).toEqual(["a=1"]);
});

test("Creel's own command comes back with the same bytes", async ({ creel, handler }) => {
  const bytes = Buffer.from([...Buffer.from("-@'%s\\n\r\n"), 0, 255]);
  const line = { id: "m1", headers: [["x-name", "Zoë!"]], body_base64: bytes.toString("base64") };
  await imports(creel, JSON.stringify(line));
  const { stdout } = await creel.run(["events", "curl", "m1", "-f", handler.url]);
  expect(await imports(creel, stdout)).toMatchObject({ status: 0, added: 1 });
  const copy = { bytes, path: "/hook", content_type: null, headers: { "x-name": "Zoë!" } };
  expect((await stored(creel))[1]).toMatchObject(copy);
});

test("nothing is run, and no file or variable is read", async ({ creel }) => {
  const [file, marker] = [save(creel, "private.txt", "private"), join(creel.folder, "ran")];
  const report = await imports(
    creel,
    [
      `curl example.com -d @${file}`,
      `curl example.com --data-urlencode a@${file}`,
      `curl example.com -F a=@${file}`,
      `cat ${file} | curl example.com --data-binary @-`,
      `curl example.com -d "$(touch ${marker})"`,
      `touch ${marker}; curl example.com -H "x-home: $HOME" -b ${file} -d kept`,
      "curl example.com -d 'cut off",
    ].join("\n"),
  );
  expect(report.bad_lines.map(({ line }) => line)).toEqual([1, 2, 3, 4, 5, 7]);
  expect(report.stderr).toContain("A header is left out");
  expect(await bodies(creel)).toEqual(["kept"]);
  expect(existsSync(marker)).toBe(false);
});
