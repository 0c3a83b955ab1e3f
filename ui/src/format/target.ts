/** A target in its short form. `https://` stays, because it is the exception. */
export function shortTarget(url: string): string {
  return url.replace(/^http:\/\//, "").replace(/^([^/]*)\/$/, "$1");
}
