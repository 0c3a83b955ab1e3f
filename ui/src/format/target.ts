/** A target as people say it. `https://` stays, because it is the exception. */
export function shortTarget(url: string): string {
  return url.replace(/^http:\/\//, "").replace(/^([^/]*)\/$/, "$1");
}
