import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test as base } from "../support/fixtures.js";
import { Keyring } from "../support/keyring.js";
import { numbered } from "../support/sandbox.js";

const test = base.extend({
  /** Not yet running. Creel is left to choose its key store. */
  keyring: ({ creel, session: _ }, use) => {
    delete creel.env.CREEL_KEY_STORE;
    return use(new Keyring(creel));
  },
});

test("the key goes in an unlocked keychain, and one that is locked or gone gets no second key", async ({
  creel,
  keyring,
  sandbox,
  endpoint,
}) => {
  await keyring.logIn();
  await keyring.lock();
  expect(await add(creel, "shop", endpoint)).toMatchObject(failure(/is locked.*KEY_STORE=file/));

  await keyring.logIn();
  const added = await add(creel, "shop", endpoint);
  expect(added.status).toBe(0);
  expect(added.stderr).not.toContain("key file");
  expect((await keyStoreCheck(creel)).message).toContain("is in the keychain");

  const other = await sandbox.addEndpoint();
  await endpoint.publish(numbered(1));
  for (const putOutOfReach of [() => keyring.lock(), () => keyring.stop()]) {
    await putOutOfReach();
    const outOfReach = failure(/cannot reach the keychain.*Unlock it/);
    expect(await add(creel, "other", other)).toMatchObject(outOfReach);
    expect(await add(creel, "other", other, { CREEL_KEY_STORE: "file" })).toMatchObject(outOfReach);
    expect(await creel.drain()).toMatchObject(outOfReach);
    expect(await keyStoreCheck(creel)).toMatchObject({ grade: "fail" });
    expect(await creel.json(["endpoints", "list"])).toMatchObject([{ name: "shop" }]);
  }

  await keyring.logIn();
  expect((await creel.drain([])).lines("event")).toMatchObject([{ signature: "valid" }]);
  expect(await keyring.count()).toBe(1);
  expect(hasKeyFile(creel)).toBe(false);
});

test("a password prompt that nobody answers is an error, not a hang", async ({
  creel,
  session,
  keyring,
  endpoint,
}) => {
  await session.addDisplay();
  await keyring.logIn();
  await creel.addEndpoint("shop", endpoint);
  await keyring.lock();
  await keyring.addPrompter();

  const fresh = { CREEL_DATA_DIR: join(creel.folder, "fresh") };
  const runs = await Promise.all([creel.drain(), add(creel, "shop", endpoint, fresh)]);
  const unanswered = failure(/keychain.*did not answer.*Unlock it/);
  expect(runs).toMatchObject([unanswered, unanswered]);

  await keyring.logIn();
  expect((await creel.drain([])).status).toBe(0);
  expect(await keyring.count()).toBe(1);
  expect(existsSync(join(fresh.CREEL_DATA_DIR, "master.key"))).toBe(false);
});

test("with no keychain the key is a file, Creel says so, and it stays one", async ({
  creel,
  keyring,
  sandbox,
  endpoint,
}) => {
  const insisting = await add(creel, "shop", endpoint, { CREEL_KEY_STORE: "keychain" });
  expect(insisting).toMatchObject(failure(/no keychain/));
  expect(hasKeyFile(creel)).toBe(false);

  expect(await add(creel, "shop", endpoint)).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/key file .* not with a keychain/),
  });
  expect(hasKeyFile(creel)).toBe(true);

  await keyring.logIn();
  await creel.addEndpoint("other", await sandbox.addEndpoint());
  expect((await keyStoreCheck(creel)).message).toContain("a file in the data folder");
  expect(await keyring.count()).toBe(0);
});

function add(creel, name, { url, token, signingSecret }, env) {
  const secrets = { CREEL_TOKEN: token, CREEL_SIGNING_SECRET: signingSecret, ...env };
  return creel.run(["endpoints", "add", name, "--provider", "hookbase", "--url", url], secrets);
}

function failure(pattern) {
  return { status: 1, stderr: expect.stringMatching(pattern) };
}

async function keyStoreCheck(creel) {
  const { rows } = await creel.run(["doctor", "--json"]);
  return rows.find(({ subject }) => subject === "Key store");
}

function hasKeyFile(creel) {
  return existsSync(join(creel.dataDir, "master.key"));
}
