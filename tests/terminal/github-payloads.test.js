import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { idsOf } from "../support/sandbox.js";

const PACKAGE = new URL("../node_modules/@octokit/webhooks-examples/", import.meta.url);

/** Those of github.com and of each GitHub Enterprise Server release. */
function githubPayloads() {
  const folders = readdirSync(PACKAGE).filter((name) => /^(api\.github\.com|ghes-)/.test(name));
  return folders.flatMap((folder) => {
    const webhooks = JSON.parse(readFileSync(new URL(`${folder}/index.json`, PACKAGE)));
    return webhooks.flatMap(({ name, examples }) =>
      examples.map((payload, index) => ({
        id: `${folder.replaceAll(".", "-")}-${name}-${index}`,
        event_type: payload.action ? `${name}.${payload.action}` : name,
        // GitHub sends compact JSON. The indented half would give away any parsing on the way.
        body: JSON.stringify(payload, null, index % 2 ? "\t" : undefined),
      })),
    );
  });
}

const fingerprint = ({ id, body }) => `${id} ${createHash("sha256").update(body).digest("hex")}`;

test("every GitHub example arrives signed, byte for byte, once and in order", async ({
  creel,
  endpoint,
  handler,
}) => {
  const messages = githubPayloads();
  expect(messages.length).toBeGreaterThan(700);
  await endpoint.publish(messages);

  const run = await creel.drain(["-f", handler.url], endpoint.env);

  expect(run.status, run.stderr).toBe(0);
  expect(handler.requests.map(fingerprint)).toEqual(messages.map(fingerprint));
  expect(idsOf(handler.requests.filter((request) => !request.verified))).toEqual([]);
  expect(await endpoint.inspect()).toMatchObject({ unacknowledged: 0 });
});
