const [HEAD, TAIL] = [30, 14];

/** A name or a target that leaves room for the words around it. Its ends tell it from others. */
export function abridge(text: string): string {
  const letters = [...text];
  if (letters.length <= HEAD + 1 + TAIL) return text;
  return [...letters.slice(0, HEAD), "…", ...letters.slice(-TAIL)].join("");
}
