// Work whose time may grow with the number of events, but no faster.
import assert from "node:assert/strict";
import { Creel } from "../../support/creel.js";
import { range } from "../support/events.js";
import { median } from "../support/report.js";
import { now } from "../support/usage.js";

/** In milliseconds. The bodies are as long as each other, so only their bytes tell them apart. */
export function importWithOneId(own, size) {
  const lines = range(size, 1e6).map((n) => ({ id: "evt_1", body: JSON.stringify({ n }) }));
  return importLines(own(new Creel()), lines);
}

/** In milliseconds. Each event has a type of its own, and only the oldest matches. */
export async function searchManyTypes(own, size) {
  const creel = own(new Creel());
  const line = (n) => ({ id: `evt_${n}`, type: `order.${n}`, body: JSON.stringify({ total: n }) });
  await importLines(creel, range(size).map(line));
  const times = [];
  for (const _ of range(3)) {
    const began = now();
    assert.deepEqual(await creel.find("type:order.*", "body.total<1"), ["evt_0"]);
    times.push(now() - began);
  }
  return median(times);
}

async function importLines(creel, lines) {
  const text = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  const began = now();
  const { rows, stderr } = await creel.pipe(text, ["--json", "import", "-"]);
  assert.equal(rows[0]?.added, lines.length, `Not every line was added. ${stderr}`);
  return now() - began;
}
