// Between an event and the text in its editor.
import { EditorState, type Extension, type Text } from "@codemirror/state";
import type { EventDetail, Headers } from "../../backend/types";

/** These are created for each request, so there is no point in editing them. */
const MADE_ON_SENDING =
  /^((webhook|svix)-(id|timestamp|signature)|stripe-signature|x-hub-signature(-256)?|x-github-delivery|content-length|host)$/i;

export function editableHeaders(
  detail: Pick<EventDetail, "headers" | "content_type">,
  signatureHeader: string,
): Headers {
  const { headers, content_type } = detail;
  const typed = content_type === null || headers.some(([name]) => /^content-type$/i.test(name));
  const all: Headers = typed ? headers : [["content-type", content_type], ...headers];
  // One that could not be sent as it is would read back as other headers.
  const isOneLine = (name: string, value: string) =>
    /^[^\s:]+$/.test(name) && !/[\r\n]/.test(value);
  const isMade = (name: string) =>
    MADE_ON_SENDING.test(name) || name.toLowerCase() === signatureHeader;
  return all.filter(([name, value]) => !isMade(name) && isOneLine(name, value));
}

/** Header lines in which the one that gave the event's type gives the new type. */
export function retype(headers: string, from: string, to: string): string {
  return headers.replace(/^(\S*event-type: )(.*)$/gim, (line, name, value) =>
    value === from ? name + to : line,
  );
}

/**
 * How an editor holds `body` so that it gives it back unchanged. Where every line ends in CRLF,
 * new lines do too. In any other body only LF breaks a line, and a CR is a character that shows.
 */
export function lineEnds(body: string): { extension: Extension; write: (doc: Text) => string } {
  const isCrlf = body.includes("\r\n") && !/\r(?!\n)|(?<!\r)\n/.test(body);
  return {
    extension: isCrlf ? [] : EditorState.lineSeparator.of("\n"),
    write: (doc) => doc.sliceString(0, doc.length, isCrlf ? "\r\n" : "\n"),
  };
}
