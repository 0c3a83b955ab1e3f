// Headers as text, one a line. The engine judges whether they may be sent.
import type { CreelError, Headers } from "../backend/types";

export function writeHeaders(headers: Headers): string {
  return headers.map(([name, value]) => `${name}: ${value}`).join("\n");
}

/** Throws a `CreelError` for a line that is no header. */
export function readHeaders(text: string): Headers {
  return text
    .split("\n")
    .filter((line) => line.trim())
    .map(readHeader);
}

function readHeader(line: string, index: number): [string, string] {
  const colon = line.indexOf(":");
  const name = line.slice(0, Math.max(0, colon)).trim();
  if (name) return [name, line.slice(colon + 1).trim()];
  // The line is not quoted back, since it may be a credential.
  throw {
    code: "invalid",
    message: `Header ${index + 1} has no name and colon.`,
    next_step: "Write one header a line, as Name: value.",
  } satisfies CreelError;
}

/** The engine stores a byte that is not UTF-8 as a private character. This writes it as `\xE9`. */
export function readableValue(value: string): string {
  const hex = (character: string) => character.codePointAt(0)?.toString(16).slice(-2).toUpperCase();
  return value.replace(/[\u{10FE80}-\u{10FEFF}]/gu, (character) => `\\x${hex(character)}`);
}
