import { expect } from "vitest";
import { test } from "../support/fixtures.js";
import { CHECKS } from "../support/sample-checks.js";

/** For each vendor, a sample and settings that each make it wrong in one way. */
const SPOILED = {
  stripe: [
    "invoice.paid",
    'data.object.total:="2000"',
    "+data.object.paid:=true",
    "data.object:={}",
  ],
  github: ["push", "repository.id:=null", "+pushed:=true", "sender:={}"],
  shopify: ["orders/create", "total_price:=20", "line_items.0:={}"],
  paddle: ["subscription.created", "data.status=lost", "data.items:=null"],
  slack: ["app_mention", "event.ts:=1", "+event.colour=red"],
  clerk: ["user.created", 'data.created_at:="today"', "data.email_addresses.0:={}"],
};

test("each vendor of samples has a check", async ({ creel }) => {
  const vendors = new Set((await creel.json(["samples", "list"])).map((row) => row.vendor));
  expect(vendors).toEqual(new Set(Object.keys(CHECKS)));
});

test.for(Object.keys(CHECKS))(
  "every event of %s fits its schema or types, and a spoiled one does not",
  async (vendor, { creel }) => {
    const events = [];
    async function add(label, name, ...flags) {
      const shown = await creel.json(["samples", "show", `${vendor}:${name}`, ...flags]);
      events.push(...shown.map((event) => ({ ...event, label })));
      return shown;
    }
    for (const { name, events: count } of await creel.json(["samples", "list", vendor])) {
      const shown = await add(name, name);
      expect(shown).toHaveLength(count);
      if (count === 1 && name !== "slash_command") expect(shown[0].type).toBe(name);
    }
    const [name, ...settings] = SPOILED[vendor];
    for (const [index, setting] of settings.entries()) {
      await add(`spoiled ${index}`, name, "--set", setting);
    }

    const mistakes = await CHECKS[vendor](events);
    expect(mistakes.filter((line) => !line.startsWith("spoiled"))).toEqual([]);
    expect(new Set(mistakes.map((line) => line.split(":")[0])).size).toBe(settings.length);
  },
);
