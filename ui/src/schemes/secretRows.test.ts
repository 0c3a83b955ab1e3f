import { expect, test } from "vitest";
import { BLANK_ROW, rowsFor, toChanges, withFound } from "./secretRows";

test("an untouched form changes no secret", () => {
  const saved = ["slack", "twilio"];
  expect(toChanges([...rowsFor(saved), BLANK_ROW], saved)).toEqual([]);
});

test("a saved secret is removed with its row, and replaced by a pasted one", () => {
  const found = [{ scheme: "slack", variable: "SLACK_SIGNING_SECRET", secret: "new" }];
  const rows = withFound(withFound(rowsFor(["slack"]), found), found);
  expect(toChanges(rows, ["slack", "twilio"])).toEqual([
    { scheme: "twilio", secret: null },
    { scheme: "slack", secret: "new" },
  ]);
});
