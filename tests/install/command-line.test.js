import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { CREEL_BIN } from "../support/programs.js";
import { test } from "../window/support/fixtures.js";
import { expectPulledAndForwarded, MESSAGE, outputOf } from "./support.js";

test("creel pulls and forwards, into the user's own data folder", async ({
  creel,
  endpoint,
  handler,
}) => {
  await creel.listen(["-f", handler.url], { ...endpoint.env, CREEL_DATA_DIR: undefined });
  await endpoint.publish(MESSAGE);
  await expectPulledAndForwarded(endpoint, handler);

  const { uid } = statSync(join(homedir(), ".local/share/creel/creel.db"));
  expect(uid).toBe(process.getuid());
  expect(uid).not.toBe(0);
});

test("creel listen --notify notifies", async ({ creel, endpoint, notifications }) => {
  await creel.listen(["--notify"], endpoint.env);
  await endpoint.publish(MESSAGE);
  await notifications.find(/order\.paid/);
});

test("creel links to no library but the C runtime", async () => {
  const libraries = (await outputOf("ldd", CREEL_BIN)).match(/lib[\w-]+(?=\.so\S* =>)/g);
  expect(libraries).toContain("libc");
  expect(libraries.filter((name) => !["libc", "libm", "libgcc_s"].includes(name))).toEqual([]);
});
