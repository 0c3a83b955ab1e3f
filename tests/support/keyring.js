import { callBus, nameTaken } from "./session.js";

const NAME = "org.freedesktop.secrets";
const ROOT = "/org/freedesktop/secrets";
const LOGIN = `${ROOT}/collection/login`;

/** A real Secret Service in a `Session`, whose home folder keeps its keys. */
export class Keyring {
  #creel;
  #daemon;

  constructor(creel) {
    this.#creel = creel;
  }

  /** Starts it afresh and unlocked, as logging in does. */
  async logIn() {
    await this.stop();
    const args = ["--foreground", "--unlock", "--components=secrets"];
    this.#daemon = this.#creel.spawn("gnome-keyring-daemon", args);
    this.#daemon.child.stdin.end("a login password");
    await nameTaken(this.#creel, this.#daemon, NAME);
  }

  lock() {
    const method = "org.freedesktop.Secret.Service.Lock";
    return callBus(this.#creel, NAME, ROOT, method, `array:objpath:${LOGIN}`);
  }

  /** Lets it ask for the password on the session's display, where nobody will answer. */
  async addPrompter() {
    const prompter = this.#creel.spawn("/usr/libexec/gcr-prompter", [], { GCR_PERSIST: "1" });
    await nameTaken(this.#creel, prompter, "org.gnome.keyring.SystemPrompter");
  }

  /** How many secrets it holds. */
  async count() {
    const property = ["string:org.freedesktop.Secret.Collection", "string:Items"];
    const method = "org.freedesktop.DBus.Properties.Get";
    const items = await callBus(this.#creel, NAME, LOGIN, method, ...property);
    return items.split("object path").length - 1;
  }

  async stop() {
    await this.#daemon?.stop();
  }
}
