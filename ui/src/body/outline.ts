// The structure of a body that is laid out with one value a line. It needs no parser, so the end
// of a 5 MB body is as ready as its start.
import type { Text } from "@codemirror/state";
import { tokenEnd, tokenText } from "./json";
import type { Reading } from "./reading";

/** A value, and its place in the text on screen. */
export interface Value {
  from: number;
  to: number;
  /** As a query takes it. The whole body has none. */
  path: string | null;
  /** The value as written in the body, without a string's quotes. */
  written: string;
  /** The value with its escapes decoded, as a query takes it. `null` for an object or an array. */
  text: string | null;
}

/** What stands between a pair of brackets. */
export interface Block {
  from: number;
  to: number;
  size: number;
  noun: "key" | "item";
}

/** Lines count from 1. */
export interface Outline {
  value(line: number): Value | null;
  /** The one that `line` opens. */
  block(line: number): Block | null;
  /** The line that opens the block that `line` is in. */
  parent(line: number): number | null;
}

export function outlineOf(reading: Reading, doc: Text): Outline | null {
  if (reading.kind === "form") return formOutline(reading.fields, doc);
  return reading.kind === "json" ? jsonOutline(doc) : null;
}

function pathOf(steps: (string | number)[]): string | null {
  const written = steps.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[\p{L}\p{N}_-]+$/u.test(step) ? `.${step}` : `["${step.replace(/["\\]/g, "\\$&")}"]`;
  });
  return steps.length > 0 ? `body${written.join("")}` : null;
}

function formOutline(fields: [string, string][], doc: Text): Outline {
  function value(line: number): Value | null {
    const field = fields[line - 1];
    if (!field) return null;
    const [name, text] = field;
    const { to } = doc.line(line);
    return { from: to - text.length, to, path: pathOf([name]), written: text, text };
  }
  return { value, block: () => null, parent: () => null };
}

function jsonOutline(doc: Text): Outline {
  const { parents, places, ends, sizes } = nest(doc);
  const parent = (line: number) => parents[line] || null;

  /** A line's key, if it has one, and where its value starts. */
  function split(line: number) {
    const { text, from } = doc.line(line);
    const [start, end] = [text.search(/\S/), tokenEnd(text)];
    return text[end] === ":"
      ? { key: tokenText(text.slice(start, end)), from: from + end + ": ".length }
      : { key: null, from: from + start };
  }

  function block(line: number): Block | null {
    const end = ends[line];
    if (!end) return null;
    const [first, last] = [doc.line(line), doc.line(end)];
    const noun = first.text.endsWith("{") ? "key" : "item";
    return { from: first.to, to: last.from + last.text.search(/\S/), size: sizes[line] ?? 0, noun };
  }

  function value(line: number): Value {
    const holder = parent(line);
    if (holder && ends[holder] === line) return value(holder);
    const steps: (string | number)[] = [];
    for (let at = line; parents[at]; at = parents[at] ?? 0) {
      steps.push(split(at).key ?? places[at] ?? 0);
    }
    const path = pathOf(steps.reverse());
    const { from } = split(line);
    const last = doc.line(ends[line] || line);
    const to = last.text.endsWith(",") ? last.to - 1 : last.to;
    const source = doc.sliceString(from, to);
    if (ends[line]) {
      const indent = `\n${" ".repeat(last.text.search(/\S/))}`;
      return { from, to, path, written: source.replaceAll(indent, "\n"), text: null };
    }
    const written = source.startsWith('"') ? source.slice(1, -1) : source;
    return { from, to, path, written, text: tokenText(source) };
  }

  return { value, block, parent };
}

/** For each line: its parent, its index there, and the end and size of the block that it opens. */
function nest(doc: Text) {
  const column = () => new Int32Array(doc.lines + 1);
  const [parents, places, ends, sizes] = [column(), column(), column(), column()];
  let [line, open] = [0, 0];
  for (const text of doc.iterLines()) {
    line += 1;
    parents[line] = open;
    if (/^ *[\]}]/.test(text)) {
      ends[open] = line;
      open = parents[open] ?? 0;
      continue;
    }
    const place = sizes[open] ?? 0;
    places[line] = place;
    sizes[open] = place + 1;
    if (text.endsWith("{") || text.endsWith("[")) open = line;
  }
  return { parents, places, ends, sizes };
}
