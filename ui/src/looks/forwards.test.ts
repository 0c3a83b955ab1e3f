import { expect, test } from "vitest";
import type { Attempt } from "../backend/types";
import { describeFailure, failureLine } from "./forwards";

const attempt = (fields: Partial<Attempt>) =>
  ({ error: null, response_headers: [], response_body: "", ...fields }) as Attempt;

test.each([
  [[500, 500, 500], "answered 500 three times"],
  [[500, 404, 500], "answered 500"],
  [[500, null, null], "gave no answer twice"],
  [[400, 400, 400, 400, 400, 400], "answered 400 on 6 attempts"],
])("%j: %s", (statuses, words) => {
  expect(describeFailure({ attempts: statuses.map((status) => attempt({ status })) })).toBe(words);
});

test("a redirect is explained by where it leads", () => {
  const redirect = attempt({ response_headers: [["Location", "/login"]], response_body: "Found" });
  expect(failureLine({ attempts: [redirect] })).toBe("Location: /login");
});
