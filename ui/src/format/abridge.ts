/** Shortens a name or a target to `length` letters. It keeps both ends, which tell it from others. */
export function abridge(text: string, length = 45): string {
  const letters = [...text];
  if (letters.length <= length) return text;
  const head = Math.round((length * 2) / 3);
  return [...letters.slice(0, head), "…", ...letters.slice(head + 1 - length)].join("");
}
