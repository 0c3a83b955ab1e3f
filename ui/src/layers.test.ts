import { expect, test } from "vitest";

/** From the bottom up. A folder imports only from the rows before its own. */
const LAYERS = [
  "backend styles",
  "state",
  "commands format",
  "components",
  "body looks scenarios schemes search",
  "transfer",
  "actions compare endpoint-forms",
  "account project routes sandbox settings tunnel",
  "detail send welcome",
  "deliveries events testing types",
  "dead-letters endpoints",
  "app",
  "main.tsx",
];

const level = (path: string) =>
  LAYERS.findIndex((row) => row.split(" ").includes(path.split("/")[1] ?? ""));

function upwardImports(sources: Record<string, string>) {
  return Object.entries(sources).flatMap(([file, text]) =>
    [...text.matchAll(/(?:from|import) "(\.[^"]+)"/g)]
      .map(([, path = ""]) => `.${new URL(path, new URL(file, "file:///")).pathname}`)
      .filter((path) => path.split("/")[1] !== file.split("/")[1])
      .filter((path) => level(path) < 0 || level(path) >= level(file))
      .map((path) => `${file} imports ${path}`),
  );
}

test("imports point down the layers", () => {
  const sources = import.meta.glob<string>("./**/*.{ts,tsx}", {
    query: "?raw",
    import: "default",
    eager: true,
  });
  expect(Object.keys(sources)).toContain("./app/App.tsx");
  expect(upwardImports(sources)).toEqual([]);
});

test("an upward import is found", () => {
  const sources = { "./format/time.ts": 'import { App } from "../app/App";' };
  expect(upwardImports(sources)).toEqual(["./format/time.ts imports ./app/App"]);
});
