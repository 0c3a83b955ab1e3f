import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A folder for a project, inside that of a `Creel`. */
export class ProjectFolder {
  constructor(creel, text) {
    this.path = join(creel.folder, "shop");
    this.file = join(this.path, "creel.toml");
    mkdirSync(this.path, { recursive: true });
    if (text !== undefined) this.write(text);
  }

  read() {
    return readFileSync(this.file, "utf8");
  }

  write(text) {
    writeFileSync(this.file, text);
  }

  replace(old, text) {
    if (!this.read().includes(old)) throw new Error(`No ${old} in:\n${this.read()}`);
    this.write(this.read().replace(old, () => text));
  }
}

/** The table for one of the sandbox's endpoints, whose secrets are in SHOP_TOKEN and SHOP_SECRET. */
export const shopTable = ({ url }) => `[[endpoint]]
name = "shop"
provider = "hookbase"
url = "${url}"
token_env = "SHOP_TOKEN"
secret_env = "SHOP_SECRET"
`;
