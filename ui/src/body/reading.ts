import { findJsonError, indentJson, TOO_DEEP } from "./json";

/** A body prepared for display. Only the original bytes are stored and sent. */
export type Reading = {
  bytes: ArrayBuffer;
  raw: string;
  /** Whether `raw` gives the same bytes back. */
  exact: boolean;
  pretty: string;
  caveat: string | null;
} & ({ kind: "json" | "text" } | { kind: "form"; fields: [string, string][] });

const BYTE_ORDER_MARK = "\ufeff";

/** The body as text, and whether that text gives the same bytes back. */
export function decode(bytes: ArrayBuffer): { text: string; exact: boolean } {
  // Despite its name, `ignoreBOM` is what keeps a byte order mark in the text.
  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  const exact = !text.includes("\ufffd") || sameBytes(new TextEncoder().encode(text).buffer, bytes);
  return { text, exact };
}

function sameBytes(one: ArrayBuffer, other: ArrayBuffer): boolean {
  const [a, b] = [new Uint8Array(one), new Uint8Array(other)];
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at += 1) if (a[at] !== b[at]) return false;
  return true;
}

/** A body counts as JSON if it parses, whatever its content type. The search does the same. */
export function read(bytes: ArrayBuffer, contentType: string | null): Reading {
  const { text: raw, exact } = decode(bytes);
  const plain = (caveat: string | null): Reading => {
    return { kind: "text", bytes, raw, exact, pretty: raw.replaceAll("\r\n", "\n"), caveat };
  };
  if (!exact) return plain("This is not UTF-8 text. Bytes that cannot be shown appear as �.");

  const marked = raw.startsWith(BYTE_ORDER_MARK);
  const json = marked ? raw.slice(1) : raw;
  const error = findJsonError(json);
  if (error === TOO_DEEP) return plain(`This is ${TOO_DEEP}, so it is shown and searched as text.`);
  if (error === null) {
    const caveat = marked ? "It starts with a byte order mark, which many parsers refuse." : null;
    return { kind: "json", bytes, raw, exact, pretty: indentJson(json), caveat };
  }

  const mediaType = contentType?.split(";")[0]?.trim().toLowerCase() ?? "";
  if (mediaType === "application/x-www-form-urlencoded") {
    // The "&" keeps URLSearchParams from dropping a leading "?".
    const fields = [...new URLSearchParams(`&${raw}`)];
    const pretty = fields.map((field) => field.join(" = ").replaceAll("\n", "¶")).join("\n");
    return { kind: "form", bytes, raw, exact, pretty, fields, caveat: null };
  }
  return plain(/[/+]json$/.test(mediaType) ? `Declared as JSON, but it is not: ${error}.` : null);
}
