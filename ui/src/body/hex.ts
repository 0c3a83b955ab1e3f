export interface HexRow {
  offset: string;
  digits: string;
  letters: string;
}

export function hexRow(bytes: ArrayBuffer, start: number, length: number): HexRow {
  const row = [...new Uint8Array(bytes.slice(start, start + length))];
  const hex = (value: number, width: number) => value.toString(16).padStart(width, "0");
  const letter = (byte: number) => (byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "·");
  return {
    offset: hex(start, Math.max(4, bytes.byteLength.toString(16).length)),
    digits: row
      .map((byte) => hex(byte, 2))
      .join(" ")
      .padEnd(3 * length - 1),
    letters: row.map(letter).join(""),
  };
}
