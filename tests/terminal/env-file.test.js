import { writeFileSync } from "node:fs";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";

const SECRET = `whsec_${Buffer.alloc(32, 251).toString("base64")}`;
const VARIABLES = {
  HOOKBASE_POLL_URL: "https://provider.invalid/v1/poll/one",
  HOOKBASE_POLL_TOKEN: "whpoll_token",
  HOOKBASE_SIGNING_SECRET: SECRET,
};

function file(line = (name, value) => `${name}=${value}\n`) {
  return Object.entries(VARIABLES)
    .map(([name, value]) => line(name, value))
    .join("");
}

const crlf = file().replaceAll("\n", "\r\n");

function save(creel, content) {
  const path = `${creel.folder}/saved.env`;
  writeFileSync(path, content);
  return ["--env-file", path];
}

describe("reads the same", () => {
  test.for([
    ["plain", file()],
    ["with no last newline", file().trimEnd()],
    ["CRLF", crlf],
    ["CR", file().replaceAll("\n", "\r")],
    ["with a byte order mark", `\ufeff${crlf}`],
    ["UTF-16 from PowerShell", Buffer.from(`\ufeff${crlf}`, "utf16le")],
    ["double quotes", file((name, value) => `${name}="${value}"\n`)],
    ["export and single quotes", file((name, value) => `export ${name}='${value}'\n`)],
    [
      "spaces and comments",
      file((name, value) => `# it's ${name}\n  ${name} = ${value} # ok \n\n`),
    ],
    ["beside other dialects", `APP=My Shop\nDIR=C:\\Users\nNOTE=it's\n[section]\n${file()}`],
    ["beside a key of many lines", `KEY="-----BEGIN\nabc=\n-----END"\n${file()}`],
    ["beside Latin-1", Buffer.from(`CITY=Zürich\n${file()}`, "latin1")],
    ["set twice", `HOOKBASE_SIGNING_SECRET=old\n${file()}`],
    ["by way of another variable", `MINE=${SECRET}\n${file().replace(SECRET, `\${MINE}`)}`],
  ])("%s", async ([, content], { creel }) => {
    const flag = save(creel, content);
    expect(await creel.json([...flag, "listen", "--print-secret"])).toMatchObject([
      { secret: SECRET },
    ]);
    expect(await creel.json(["endpoints", "list"])).toMatchObject([
      { url: VARIABLES.HOOKBASE_POLL_URL },
    ]);
  });
});

describe("names the cause, and quotes nothing", () => {
  test.for([
    ["an open quote", file().replace("whpoll_", '"whpoll_'), /Line 2 /],
    ["a space in a value", `# shop\r\n${crlf.replace("whsec_", "whsec_ ")}`, /Line 4 /],
    ["YAML", file((name, value) => `${name}: ${value}\n`), /Line 1 .*NAME=value/],
    ["a PowerShell script", file((name, value) => `$env:${name}="${value}"\n`), /Line 1 /],
    ["UTF-16 with no mark", Buffer.from(file(), "utf16le"), /UTF-8/],
    ["only other variables", "PORT=3000\n", /sets none/],
  ])("%s", async ([, content, cause], { creel }) => {
    const run = await creel.run([...save(creel, content), "endpoints", "list"]);
    expect(run.status).toBe(2);
    expect(run.stderr).toMatch(cause);
    expect(run.stderr).not.toMatch(/whpoll_|whsec_/);
  });

  test("a file that is not there", async ({ creel }) => {
    const run = await creel.run(["--env-file", `${creel.folder}/absent.env`, "endpoints", "list"]);
    expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("absent.env") });
  });
});

test("the file wins over the environment, which fills its gaps", async ({ creel }) => {
  const flag = save(creel, `HOOKBASE_SIGNING_SECRET=${SECRET}\nHOOKBASE_POLL_TOKEN=\n`);
  const env = { ...VARIABLES, HOOKBASE_SIGNING_SECRET: `whsec_${"A".repeat(32)}` };
  expect(await creel.json([...flag, "listen", "--print-secret"], env)).toMatchObject([
    { secret: SECRET },
  ]);
});
