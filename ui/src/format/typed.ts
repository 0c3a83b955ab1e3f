// Numbers from a form. One that is too large for the engine to read at all is lowered to one that it
// can read, so that the engine itself says which range is allowed.
const MAX_COUNT = 2 ** 32 - 1;

export function typedCount(text: string): number {
  return Math.min(Number(text), MAX_COUNT);
}

/** `null` for an empty field. */
export function typedMilliseconds(text: string, unitMs: number): number | null {
  return text ? Math.min(Math.round(Number(text) * unitMs), Number.MAX_SAFE_INTEGER) : null;
}
