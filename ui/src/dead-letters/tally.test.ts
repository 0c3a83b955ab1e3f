import { expect, test } from "vitest";
import { describeRest, NOTHING, runSteps } from "./tally";

const error = { code: "provider_away", message: "It is away.", next_step: "Wait." } as const;
const good = { size: 100, run: async () => ({ ...NOTHING, done: 100 }) };

test("a failure stops the work, and every letter is accounted for", async () => {
  const lost = { size: 100, run: async () => ({ ...NOTHING, unknown: 100, error }) };
  const tally = await runSteps([good, lost, good], () => true);
  expect(tally).toEqual({ ...NOTHING, done: 100, unknown: 100, untouched: 100, error });
  expect(describeRest(tally)).toMatch(/^100 were sent with no answer.*100 were not touched.*away/);
});

test("a cancel lets the step in hand finish, and starts no other", async () => {
  const tally = await runSteps([good, good, good], ({ done }) => done < 100);
  expect(tally).toEqual({ ...NOTHING, done: 100, untouched: 200 });
});
