import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { reservePort } from "../support/ports.js";

const VENDORS = 16;

/** Starts `creel sandbox --vendors`, and reads the command that it prints. */
async function startSandbox(creel, flags) {
  const port = await reservePort();
  const sandbox = creel.start(["sandbox", "--json", "--vendors", `${port}`, ...flags]);
  await sandbox.until("its command", () => sandbox.stderr.includes("Ctrl-C"));
  await sandbox.row({ vendor: "razorpay" });
  const variables = sandbox.stderr.matchAll(/^ +(CREEL_SECRET_\w+)=(\S+) \\$/gm);
  return {
    sandbox,
    vendors: sandbox.rows.filter((row) => row.vendor),
    env: Object.fromEntries(Array.from(variables, ([, name, secret]) => [name, secret])),
    args: sandbox.stderr.match(/^ +creel listen (.+)$/m)[1].split(" "),
  };
}

test("with the printed command, each vendor's request is valid and accepted", async ({ creel }) => {
  const { sandbox, vendors, env, args } = await startSandbox(creel, ["--no-traffic"]);
  expect(vendors).toHaveLength(VENDORS);
  expect(env).toEqual(Object.fromEntries(vendors.map((row) => [row.variable, row.secret])));
  expect(sandbox.rows.slice(0, -VENDORS).map((row) => row.provider)).toEqual([
    "hookbase",
    "delivery-log",
    "svix",
    "stripe",
    "github",
  ]);

  const listen = creel.start(["listen", "--json", ...args], env);
  await listen.until("a request from each vendor", () => listen.lines("event").length === VENDORS);
  for (const { vendor, path } of vendors) {
    const event = await listen.row({ kind: "event", path });
    expect(event).toMatchObject({ scheme: vendor, signature: "valid", hold: null });
    expect(event.type, vendor).toBeTruthy();
    const attempt = await listen.row({ kind: "attempt", key: event.key });
    expect(attempt.status, vendor).toBe(200);
  }
  const counts = await (await fetch(args.at(-1))).json();
  expect(counts).toEqual({ accepted: VENDORS, refused: 0 });
  expect((await sandbox.stop()).status).toBe(0);
});

test("with traffic on, the vendors go on sending in turn", async ({ creel }) => {
  const { vendors, env, args } = await startSandbox(creel, []);
  const listen = creel.start(["listen", "--json", ...args], env);
  await listen.until("a second round", () => listen.lines("event").length > VENDORS);
  const [first, again] = listen.lines("event").filter((event) => event.path === vendors[0].path);
  expect(again).toMatchObject({ signature: "valid", hold: null });
  expect(again.id).not.toBe(first.id);
});

test("the vendors' port cannot be 0, or the sandbox's own", async ({ creel }) => {
  const port = `${await reservePort()}`;
  expect((await creel.run(["sandbox", "--vendors", "0"])).status).toBe(2);
  const same = await creel.run(["sandbox", "--port", port, "--vendors", port]);
  expect(same.status).toBe(2);
  expect(same.stderr).toContain("different ports");
});
