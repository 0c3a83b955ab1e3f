import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { reservePort } from "../support/ports.js";
import { EXAMPLE_PYTHON } from "../support/programs.js";

const EXAMPLE = fileURLToPath(new URL("../../examples/stripe-subscription", import.meta.url));
const SEEDS = Array.from({ length: Number(process.env.EXAMPLE_SEEDS ?? 2) }, (_, seed) => seed + 1);
const ENV = { STRIPE_WEBHOOK_SECRET: "whsec_example" };

/** Each is a line of app.py, what takes its place, and the words that Creel tells it in. */
const BUGS = {
  "no deduplication": [
    "if not is_handled(db, event):",
    "if True:",
    /sent twice: .*credit is 10, expected 5/,
  ],
  "last write wins": ["WHERE excluded.status_as_of > status_as_of", "", /sent before .*status is/],
  "check then insert": ['db.execute("BEGIN IMMEDIATE")', "", /at once: .*credit is/],
};

/** Starts a copy of the example on a free port, and gives a function that runs `creel test` on it. */
async function start(creel, [line, replacement] = ["", ""]) {
  const [folder, port] = [join(creel.folder, "example"), `${await reservePort()}`];
  cpSync(EXAMPLE, folder, { recursive: true, filter: (path) => !/\.venv|\.db/.test(path) });
  for (const [file, from, to] of [
    ["app.py", line, replacement],
    ["creel.toml", "4242", port],
  ]) {
    const text = readFileSync(join(folder, file), "utf8");
    expect(text).toContain(from);
    writeFileSync(join(folder, file), text.replaceAll(from, to));
  }
  const flask = ["-m", "flask", "--app", join(folder, "app.py"), "run", "--port", port];
  creel.spawn(EXAMPLE_PYTHON, flask, ENV);
  return (...args) => creel.runIn(folder, ["test", "--chaos", "--yes", "--json", ...args], ENV);
}

test("the example passes under chaos", async ({ creel }) => {
  const result = await (await start(creel))();
  expect(result.lines("scenario")).toMatchObject([{ passed: true, runs: 30, notes: [] }]);
  expect(result.status).toBe(0);
});

test.for(Object.keys(BUGS))(
  "with %s, the example fails on each seed in at most three requests",
  { timeout: 60_000 * SEEDS.length },
  async (name, { creel }) => {
    const run = await start(creel, BUGS[name]);
    for (const seed of SEEDS) {
      const result = await run("--seed", `${seed}`);
      const [failure] = result.lines("failure");
      expect(failure?.message, `seed ${seed}`).toMatch(BUGS[name][2]);
      expect(failure.order.length, `seed ${seed}`).toBeLessThanOrEqual(3);
      expect(result.status).toBe(1);
    }
  },
);
