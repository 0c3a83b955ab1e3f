// Files to import, and the events that they become.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** Printing it again would change its numbers, its escapes and its spaces. */
export const AWKWARD_JSON = '{ "id":9007199254740993,"p":1.10,"s":"Zoë 🧺 \\u00e9\\/" }';

export const STRIPE_EVENT = JSON.stringify(
  { id: "evt_1", object: "event", livemode: false, type: "invoice.paid", data: { object: {} } },
  null,
  2,
);

/** Writes a file into the test's folder, and gives its path. */
export function save(creel, name, content) {
  const path = join(creel.folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function harEntry(method, url, { headers = {}, second = 0, ...request } = {}) {
  return {
    startedDateTime: new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString(),
    request: {
      method,
      url,
      headers: Object.entries(headers).map(([name, value]) => ({ name, value })),
      ...request,
    },
    response: { status: 200 },
  };
}

export function har(entries, indent) {
  return JSON.stringify({ log: { version: "1.2", creator: {}, entries } }, null, indent);
}

/** Gives the import's report, with its status and what it wrote on stderr. */
export async function imports(creel, input, ...flags) {
  const { status, stderr, rows } = await creel.pipe(input, ["--json", "import", "-", ...flags]);
  return { status, stderr, ...rows[0] };
}

/** The stored events as lines of an export, in their order, with headers by name. */
export async function stored(creel) {
  const { rows } = await creel.run(["export"]);
  return rows.map((row) => ({
    ...row,
    headers: Object.fromEntries(row.headers.map(([name, value]) => [name.toLowerCase(), value])),
    bytes: row.body_base64 ? Buffer.from(row.body_base64, "base64") : Buffer.from(row.body),
  }));
}

export async function bodies(creel) {
  return (await stored(creel)).map(({ body }) => body);
}
