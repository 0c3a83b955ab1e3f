/** The term that finds just `value`: `term("type", "a b")`, or `term("body.total", "42")`. */
export function term(field: string, value: string): string {
  const isPlain = /^[\p{L}\p{N}_\-.@/+]+$/u.test(value);
  const written = isPlain ? value : `"${value.replace(/["\\]/g, "\\$&")}"`;
  return `${field}${/^body[.[]/.test(field) ? "=" : ":"}${written}`;
}
