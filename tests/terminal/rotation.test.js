import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { verifies } from "../support/handler.js";
import { idsOf, numbered } from "../support/sandbox.js";

test.for(["rotate-secret", "rotate-token"])(
  "%s during a backlog loses and holds nothing",
  async (command, { creel, account, endpoint, handler }) => {
    await creel.connect(account);
    await creel.addEndpoint("shop", endpoint);
    const messages = numbered(1000);
    await endpoint.publish(messages);
    const listen = await creel.listen(["-f", handler.url]);
    await handler.received(1);

    // The backlog is topped up, so that there is one before, during and after the rotation.
    const topUp = async () => {
      const more = numbered(5, { from: messages.length });
      messages.push(...more);
      await endpoint.publish(more);
    };
    const rotation = creel.start(["endpoints", command, "shop", "--yes"]);
    while (rotation.status === undefined) await topUp();
    expect(rotation.status, rotation.stderr).toBe(0);
    await topUp();

    const requests = await handler.received(messages.length);
    expect(handler.ids).toEqual(idsOf(messages));
    expect(requests.filter(({ verified }) => !verified)).toEqual([]);
    expect(await account.calls("POST", "rotate-")).toHaveLength(1);
    expect(await creel.json(["endpoints", "list"])).toMatchObject([{ held: 0, problem: null }]);
    expect((await listen.stop()).status).toBe(0);
  },
);

test("forwards carry both signatures until the old secret is retired", async ({
  creel,
  account,
  endpoint,
  handler,
}) => {
  await creel.connect(account);
  await creel.addEndpoint("shop", endpoint);
  const rotated = await creel.json(["endpoints", "rotate-secret", "shop", "--yes"]);
  expect(rotated).toMatchObject([{ old_secrets: 1 }]);
  const [{ secret }] = await creel.json(["listen", "--endpoint", "shop", "--print-secret"]);
  const verdictsOnNext = async () => {
    await endpoint.publish(numbered(1, { from: handler.requests.length }));
    await creel.drain(["-f", handler.url]);
    const request = handler.requests.at(-1);
    return { old: request.verified, new: verifies(secret, request) };
  };
  expect(await verdictsOnNext()).toEqual({ old: true, new: true });

  const retire = ["endpoints", "retire-secret", "shop"];
  expect((await creel.run(retire)).status).toBe(2);
  expect(await creel.json([...retire, "--yes"])).toMatchObject([{ old_secrets: 0 }]);
  expect(await verdictsOnNext()).toEqual({ old: false, new: true });
});

test("a rotation asks first, and kills the old token", async ({ creel, account, endpoint }) => {
  await creel.connect(account);
  await creel.addEndpoint("shop", endpoint);
  for (const command of ["rotate-secret", "rotate-token"]) {
    expect((await creel.run(["endpoints", command, "shop"])).status).toBe(2);
  }
  expect(await account.calls("POST")).toEqual([]);

  await creel.json(["endpoints", "rotate-token", "shop", "--yes"]);
  const authorization = `Bearer ${endpoint.token}`;
  expect((await fetch(endpoint.url, { headers: { authorization } })).status).toBe(401);
  await creel.json(["endpoints", "test", "shop"]);
});
