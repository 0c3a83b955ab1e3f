/** A target in its short form. `https://` stays, because it is the exception. */
export function shortTarget(url: string): string {
  return url.replace(/^http:\/\//, "").replace(/^([^/]*)\/$/, "$1");
}

/** Whether a typed target names only a server, as `3000` and `http://localhost:3000/` do. */
export function isBareServer(target: string): boolean {
  return /^(https?:\/\/)?[^/?]+\/?(\?.*)?$/i.test(target.trim());
}
