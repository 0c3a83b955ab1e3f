// What Svix, Stripe and GitHub do beyond listing events in order.
import { createHmac } from "node:crypto";
import { describe, expect } from "vitest";
import { test } from "../support/fixtures.js";

const event = (event_type = "order.paid", payload = "{}") => ({ event_type, payload });

function add(creel, provider, vendor, url, token = vendor.token) {
  const args = ["endpoints", "add", "shop", "--provider", provider, "--backfill"];
  const env = { CREEL_TOKEN: token, CREEL_SIGNING_SECRET: vendor.signingSecret };
  return creel.run(url ? [...args, "--url", url] : args, env);
}

async function pulled(creel, ...flags) {
  const run = await creel.drain(["--patience", "5s", ...flags]);
  expect(run.status, run.stderr + run.stdout).toBe(0);
  return (await creel.find("type:*")).reverse();
}

test.for([
  ["stripe", "url", 3],
  ["github", "hookUrl", 240],
])(
  "%s: an event that is listed late is pulled",
  async ([name, url, lateBy], { creel, sandbox }) => {
    const vendor = sandbox[name];
    await add(creel, name, vendor, vendor[url]);
    const ids = await vendor.publishLate(event(), 200 * (name === "github"));
    ids.push(...(await vendor.publish(event())));
    expect(await pulled(creel)).toEqual(ids);
    ids.push(...(await vendor.publishLate(event(), lateBy)));
    expect(await pulled(creel)).toEqual(ids);
  },
);

describe("Svix", () => {
  test.for(["", "/consumer/theirs"])(
    "a filter in the URL is kept, after /poller/{sink}%s",
    async (consumer, { creel, sandbox: { svix } }) => {
      const [, paid] = await svix.publish([event("order.created"), event("order.paid")]);
      await add(
        creel,
        "svix",
        svix,
        `${svix.iteratorUrl}${consumer}?limit=1&event_type=order.paid`,
      );
      expect(await pulled(creel)).toEqual([paid]);
    },
  );

  test("a filter that its protocol lacks is refused", async ({ creel, sandbox: { svix } }) => {
    const added = await add(creel, "svix", svix, `${svix.leaseUrl}?channel=eu`);
    expect(added).toMatchObject({ status: 2, stderr: expect.stringContaining("/poller/") });
  });

  test.for(["autoConfigToken", "autoConfigV2Token"])(
    "a new endpoint's %s is subscribed once, and never by a test",
    async (token, { creel, sandbox: { svix } }) => {
      const changes = async () => (await svix.requests()).filter(({ method }) => method === "PUT");
      await svix.unsubscribe();
      expect((await add(creel, "svix", svix, null, svix[token])).status).toBe(0);
      await creel.run(["endpoints", "test", "shop"]);
      expect(await changes()).toEqual([]);

      const ids = await svix.publish(event());
      expect(await pulled(creel)).toEqual(ids);
      ids.push(...(await svix.publish(event())));
      expect(await pulled(creel)).toEqual(ids);
      expect(await changes()).toMatchObject([{ status: 200 }]);
    },
  );

  test("a 422 is quoted, and stops the polling", async ({ creel, sandbox: { svix } }) => {
    await add(creel, "svix", svix, svix.iteratorUrl);
    const body = JSON.stringify({ detail: [{ loc: ["query"], msg: "No such channel" }] });
    await svix.inject({ reply: { status: 422, headers: [], body } }, 5);
    const listen = await creel.listen([]);
    expect((await listen.row({ kind: "problem" })).message).toContain("422: No such channel");
    expect(await creel.state()).toBe("needs_attention");
  });
});

describe("Stripe", () => {
  test("says what it does not pull", async ({ creel, sandbox: { stripe } }) => {
    expect((await add(creel, "stripe", stripe, stripe.url)).stderr).toMatch(/Connect.*thin events/);
  });

  test("knows its newer keys", async ({ creel, sandbox: { stripe } }) => {
    const organisation = await add(creel, "stripe", stripe, stripe.url, "sk_org_test_1");
    expect(organisation).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("organisation"),
    });
    const live = await add(creel, "stripe", stripe, stripe.url, "rkcs_live_1");
    expect(live).toMatchObject({ status: 0, stderr: expect.stringContaining("live key") });
  });
});

describe("GitHub", () => {
  test("a handler gets both signatures, in the hook's content type", async ({
    creel,
    sandbox: { github },
    startHandler,
  }) => {
    const handler = await startHandler({ secret: github.signingSecret, scheme: "github" });
    const payload = '{"title":"a+b & Zoë", "number": 7}';
    await add(creel, "github", github, github.hookUrl);
    await github.publish(event("issues.opened", payload));
    await pulled(creel, "-f", handler.url);
    await github.changeRepository({ sends_forms: true });
    await github.publish(event("issues.opened", payload));
    await pulled(creel, "-f", handler.url);

    const [json, form] = handler.requests;
    for (const { body, headers, verified } of [json, form]) {
      const sha1 = createHmac("sha1", github.signingSecret).update(body).digest("hex");
      expect([verified, headers["x-hub-signature"]]).toEqual([true, `sha1=${sha1}`]);
    }
    expect(json.body.toString()).toBe(payload);
    expect(form.headers["content-type"]).toBe("application/x-www-form-urlencoded");
    expect([...new URLSearchParams(form.body.toString())]).toEqual([["payload", payload]]);
    expect(await creel.find("body.number=7")).toHaveLength(2);
  });

  test("a refusal says what an organisation needs", async ({ creel, sandbox: { github } }) => {
    await add(creel, "github", github, github.orgHookUrl);
    await github.rotateToken();
    expect((await creel.run(["endpoints", "test", "shop"])).stderr).toMatch(
      /owner.*admin:org_hook/,
    );
  });

  test("a renamed repository is followed, and its URL can be corrected", async ({
    creel,
    sandbox: { github },
  }) => {
    await add(creel, "github", github, github.hookUrl);
    await github.changeRepository({ name: "webshop" });
    const ids = await github.publish(event("push"));
    expect(await pulled(creel)).toEqual(ids);

    await creel.json(["endpoints", "edit", "shop", "--url", github.hookUrl]);
    const before = (await github.requests()).length;
    ids.push(...(await github.publish(event("push"))));
    expect(await pulled(creel)).toEqual(ids);
    expect((await github.requests()).slice(before).map(({ status }) => status)).not.toContain(301);
  });
});
