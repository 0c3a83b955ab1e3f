// A handler runs unchanged, with its vendor's own library to verify what Creel sends.

import { expect } from "vitest";
import { test } from "../support/fixtures.js";

const PAYLOAD = '{"id":9007199254740993,"price":1.10,"name":"Zoë"}';
const PROBES = ["correct", "repeat", "wrong_signature", "no_signature"];

test.for([
  { provider: "stripe", url: "url", hasTimestamp: true },
  { provider: "svix", url: "iteratorUrl", hasTimestamp: true },
  { provider: "github", url: "hookUrl", hasTimestamp: false },
])(
  "the library of $provider accepts live, replayed and edited events, and passes a check",
  async ({ provider, url, hasTimestamp }, { creel, sandbox, startHandler }) => {
    const vendor = sandbox[provider];
    await creel.json(["endpoints", "add", "shop", "--provider", provider, "--url", vendor[url]], {
      CREEL_TOKEN: vendor.token,
    });
    const [{ secret }] = await creel.json(["listen", "--print-secret"]);
    const handler = await startHandler({ secret, scheme: provider });
    handler.answer = ({ verified }) => (verified ? 200 : 400);
    await creel.json(["routes", "add", handler.url]);

    const [id] = await vendor.publish({ event_type: "order.paid", payload: PAYLOAD });
    expect((await creel.drain([])).status).toBe(0);
    expect(await creel.json(["events", "list"])).toMatchObject([
      { id, type: "order.paid", scheme: provider, signature: "unsigned", forward: "ok" },
    ]);
    const { bytes: body, stdout: text } = await creel.run(["events", "body", id]);
    expect(text).toContain(PAYLOAD);

    await creel.json(["replay", `id:${id}`]);
    await creel.json(["replay", `id:${id}`, "--new-ids"]);
    const edited = Buffer.from(text.replace("1.10", "2.50"));
    await creel.pipe(edited, ["events", "send", "--from", id, "--body", "-"]);
    expect(handler.requests).toMatchObject(
      [body, body, body, edited].map((body) => ({ body, verified: true })),
    );
    const own = {
      stripe: { "content-type": "application/json" },
      svix: { "svix-id": id, "webhook-id": id },
      github: { "x-github-delivery": id, "x-github-event": "order" },
    };
    expect(handler.requests[0].headers).toMatchObject(own[provider]);

    const probes = [...PROBES, ...(hasTimestamp ? ["stale_timestamp"] : []), "altered_body"];
    expect(await creel.json(["check", handler.url])).toMatchObject(
      probes.map((probe) => ({ probe, grade: "pass" })),
    );
  },
);
