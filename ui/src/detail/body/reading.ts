import { findJsonError, indentJson } from "./json";

/** A body made fit to show. What is stored, sent and copied is never this, but the bytes. */
export type Reading = { raw: string } & (
  | { kind: "json"; pretty: string }
  | { kind: "form"; fields: [string, string][] }
  | { kind: "text"; caveat: string | null }
);

/** The body as text, and whether that text gives the same bytes back. */
export function decode(bytes: ArrayBuffer): { text: string; exact: boolean } {
  // Despite its name, `ignoreBOM` is what keeps a byte order mark in the text.
  const as = (fatal: boolean) => new TextDecoder("utf-8", { fatal, ignoreBOM: true }).decode(bytes);
  try {
    return { text: as(true), exact: true };
  } catch {
    return { text: as(false), exact: false };
  }
}

export function read(bytes: ArrayBuffer, contentType: string | null): Reading {
  const { text: raw, exact } = decode(bytes);
  const plain = (caveat: string | null): Reading => ({ kind: "text", raw, caveat });
  if (!exact) return plain("This is not UTF-8 text. Bytes that cannot be shown appear as �.");

  const mediaType = contentType?.split(";")[0]?.trim().toLowerCase() ?? "";
  if (mediaType === "application/x-www-form-urlencoded") {
    // The "&" keeps URLSearchParams from dropping a leading "?".
    return { kind: "form", raw, fields: [...new URLSearchParams(`&${raw}`)] };
  }

  const declaredJson = /[/+]json$/.test(mediaType);
  if (!declaredJson && mediaType !== "") return plain(null);
  try {
    const error = findJsonError(raw);
    if (error === null) return { kind: "json", raw, pretty: indentJson(raw) };
    return plain(declaredJson ? `Declared as JSON, but it is not: ${error}.` : null);
  } catch (error) {
    if (error instanceof RangeError) return plain("This is nested too deeply to lay out.");
    throw error;
  }
}
