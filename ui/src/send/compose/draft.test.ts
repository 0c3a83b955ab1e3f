import { EditorState } from "@codemirror/state";
import { expect, test } from "vitest";
import { editableHeaders, lineEnds } from "./draft";

const PIECES = ["", "a", "\r", "\n", "\r\n", "\uFEFF", "\u2028", "\0", "🧺"];

function open(body: string) {
  const { extension, write } = lineEnds(body);
  return { state: EditorState.create({ doc: body, extensions: extension }), write };
}

test("whatever a body's line ends, an edit changes only what was typed", () => {
  const pairs = PIECES.flatMap((first) => PIECES.map((second) => first + second));
  for (const body of pairs.flatMap((first) => pairs.map((second) => first + second))) {
    const { state, write } = open(body);
    expect(write(state.update({ changes: { from: 0, insert: "x" } }).newDoc)).toBe(`x${body}`);
  }
});

test("a new line ends as the others do", () => {
  const { state, write } = open("a\r\nb");
  expect(write(state.update({ changes: { from: 0, insert: "x\n" } }).newDoc)).toBe("x\r\na\r\nb");
});

test("the editor gets the content type, but no signature and no smuggled line", () => {
  const headers = editableHeaders(
    {
      content_type: "text/plain",
      headers: [
        ["Webhook-Signature", "v1,abc"],
        ["X-Slack-Signature", "v0=abc"],
        ["x-tag", "a"],
        ["x-note", "a\nauthorization: b"],
      ],
    },
    "x-slack-signature",
  );
  expect(headers).toEqual([
    ["content-type", "text/plain"],
    ["x-tag", "a"],
  ]);
});
