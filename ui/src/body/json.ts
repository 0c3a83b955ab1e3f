// Only the spacing of JSON is changed, as text. Parsing it would round numbers, drop repeated keys
// and rewrite escapes.
import { createScanner, type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";

/** Indentation stops growing here, or a deeply nested body would be mostly spaces. */
const MAX_INDENT = 40;
const BREAKS = Array.from({ length: MAX_INDENT + 1 }, (_, depth) => `\n${"  ".repeat(depth)}`);

/** As deep as the search looks. */
const MAX_DEPTH = 128;
export const TOO_DEEP = `nested more than ${MAX_DEPTH} levels deep`;

/** Ends a visit, which would otherwise go on through every later fault. */
class Fault extends Error {}

/** The first thing wrong with `text` as JSON, or null. That can be `TOO_DEEP`. */
export function findJsonError(text: string): string | null {
  let depth = 0;
  function open() {
    depth += 1;
    if (depth > MAX_DEPTH) throw new Fault(TOO_DEEP);
  }
  function close() {
    depth -= 1;
  }
  function onError(
    code: ParseErrorCode,
    _at: number,
    _length: number,
    line: number,
    column: number,
  ) {
    const words = printParseErrorCode(code)
      .replace(/\B[A-Z]/g, " $&")
      .toLowerCase();
    throw new Fault(`${words} at line ${line + 1}, column ${column + 1}`);
  }
  const levels = { onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close };
  try {
    visit(text, { ...levels, onError }, { disallowComments: true });
    return null;
  } catch (thrown) {
    if (thrown instanceof Fault) return thrown.message;
    throw thrown;
  }
}

/** Valid JSON with one value a line. Every token is copied from `text` as it stands. */
export function indentJson(text: string): string {
  const scanner = createScanner(text, true);
  const parts: string[] = [];
  let depth = 0;
  let justOpened = false;
  const breakLine = () => parts.push(BREAKS[Math.min(depth, MAX_INDENT)] ?? "\n");

  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    const closes = token === "}" || token === "]";
    if (closes) depth -= 1;
    // Both at once is an empty pair, which stays on its line.
    if (closes !== justOpened) breakLine();
    parts.push(token === ":" ? ": " : token);
    if (token === ",") breakLine();
    justOpened = token === "{" || token === "[";
    if (justOpened) depth += 1;
  }
  return parts.join("");
}

/**
 * Decodes a token. Half of a surrogate pair is not valid text, so such a string is left as written.
 */
export function tokenText(token: string): string {
  if (!token.startsWith('"')) return token;
  const scanner = createScanner(token);
  scanner.scan();
  const text = scanner.getTokenValue();
  return /\p{Surrogate}/u.test(text) ? token.slice(1, -1) : text;
}

/** Where the first token of `text` ends. */
export function tokenEnd(text: string): number {
  const scanner = createScanner(text, true);
  scanner.scan();
  return scanner.getPosition();
}
