import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const STRIPE_SECRET = "whsec_only_for_these_tests";

/** Writes a scenario of Stripe events. Each is `{ id, type }` and any other fields of its body. */
export function writeScenario(folder, events, { top = "", entry = () => "" } = {}) {
  mkdirSync(folder, { recursive: true });
  const requests = events.map((event, index) => {
    writeFileSync(join(folder, `${index}.json`), `${JSON.stringify(event, null, 2)}\n`);
    return `[[request]]\nbody = "${index}.json"\n${entry(event)}\n`;
  });
  writeFileSync(join(folder, "scenario.toml"), `scheme = "stripe"\n${top}\n${requests.join("\n")}`);
  return folder;
}

/** A handler's state in a JSON file, with the flags that let `creel test` empty and print it. */
export class StateFile {
  constructor(folder) {
    this.file = join(folder, "state.json");
    this.reset = ["--reset", `echo '{}' > '${this.file}'`];
    this.flags = [...this.reset, "--state", `cat '${this.file}'`];
    writeFileSync(this.file, "{}");
  }

  read() {
    return JSON.parse(readFileSync(this.file, "utf8"));
  }

  change(edit) {
    const state = this.read();
    edit(state);
    writeFileSync(this.file, JSON.stringify(state));
  }
}
