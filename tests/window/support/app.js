import { spawnSync } from "node:child_process";
import { Key, remote } from "webdriverio";
import { reservePort } from "../../support/ports.js";
import { CREEL_DESKTOP_BIN } from "../../support/programs.js";
import { waitFor } from "../../support/wait.js";
import { desktopEnvironment } from "./display.js";

export const SEARCH_BOX = '[aria-label="Search events"]';
export const LIST = ".rows[role=listbox]";
const POLLING = { interval: 50 };

/** The real window, on the data folder of a `Creel`. Things are found as a user would: by name. */
export class App {
  browser;
  #port;
  #driver;
  #programs = [];

  static async start(creel) {
    const app = new App();
    app.#port = await reservePort();
    const driver = creel.spawn("WebKitWebDriver", [`--port=${app.#port}`], {
      TAURI_WEBVIEW_AUTOMATION: "true",
      ...desktopEnvironment(creel),
    });
    app.#driver = driver.child.pid;
    const answers = () => fetch(`http://127.0.0.1:${app.#port}/status`).catch(() => false);
    await driver.until("WebKitWebDriver to listen", answers);
    return app;
  }

  async open(...args) {
    this.browser = await remote({
      hostname: "127.0.0.1",
      port: this.#port,
      logLevel: "silent",
      connectionRetryTimeout: 30_000,
      waitforTimeout: 30_000,
      waitforInterval: POLLING.interval,
      capabilities: {
        "webkitgtk:browserOptions": { binary: CREEL_DESKTOP_BIN, args },
        "wdio:enforceWebDriverClassic": true,
      },
    });
    this.#programs.push(...childrenOf(this.#driver));
    await this.find("main").waitForExist();
  }

  /** Of the program that is open. */
  get pid() {
    return this.#programs.at(-1);
  }

  async close() {
    // A driver that has died ends nothing. The program would then hold its pipes open, and the
    // test would never finish.
    await this.browser?.deleteSession().catch(() => {});
    this.browser = undefined;
    for (const pid of this.#programs.splice(0)) end(pid);
  }

  find(selector) {
    return this.browser.$(selector);
  }

  /** The visible text of each element that matches, with its white space tidied. */
  texts(selector) {
    const read = (all) =>
      // biome-ignore lint/performance/useDomNodeTextContent: what is rendered is the point.
      [...document.querySelectorAll(all)].map((one) => one.innerText.replace(/\s+/g, " ").trim());
    return this.browser.execute(read, selector);
  }

  /** Waits for an element whose text holds or matches `wanted`, and gives that text. */
  sees(wanted, selector = "body") {
    let texts = [];
    const matches = (text) =>
      wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted);
    const look = async () => {
      texts = await this.texts(selector);
      return texts.find(matches);
    };
    return waitFor(
      () => `${wanted} in ${selector}, which has:\n${texts.join("\n")}`,
      look,
      POLLING,
    );
  }

  /** Clicks the button, tab or menu item whose name starts with `name`: in the dialog, if one is open. */
  async click(name) {
    const named = `starts-with(normalize-space(), "${name}") or starts-with(@aria-label, "${name}")`;
    await this.#click(`${await this.#scope()}//*[self::button or @role="menuitem"][${named}]`);
  }

  /** Picks an action from the "⋯" menu of the card with that name. */
  async choose(card, action) {
    await this.click(`More for ${card}`);
    await this.#click(`//*[@role="menuitem"][starts-with(., "${action}")]`);
  }

  async select(label, option) {
    await this.find(`select[aria-label="${label}"]`).selectByVisibleText(option);
  }

  async tick(label) {
    const box = `//input[@aria-label="${label}" or parent::label[normalize-space()="${label}"]]`;
    await this.#click(box);
  }

  /** Types a query in place of the last, and leaves the box. */
  async search(query) {
    await this.press("/", Key.Backspace);
    await this.find(SEARCH_BOX).addValue(query);
    await this.press(Key.Enter);
  }

  openEvent(type) {
    return this.#click(`//*[@role="option"][code="${type}"]`);
  }

  field(label) {
    return this.find(`//*[@id=//label[starts-with(., "${label}")]/@for]`);
  }

  /** Types into the fields with these labels, in place of what they held. */
  async fill(values) {
    for (const [label, value] of Object.entries(values)) {
      await this.field(label).click();
      await this.browser.keys(["Control", "a"]);
      await this.field(label).addValue(value.replaceAll("\n", Key.Enter));
    }
  }

  /** Clicks a dialog's button and waits for the dialog to close. */
  async submit(name) {
    await this.click(name);
    let texts = [];
    const closed = async () => {
      texts = await this.texts(".modal");
      return texts.length === 0;
    };
    await waitFor(() => `this dialog to close: ${texts}`, closed, POLLING);
  }

  async press(...keys) {
    for (const key of keys) await this.browser.keys(key);
  }

  async #scope() {
    return (await this.find(".modal").isExisting()) ? '//*[@class="modal"]' : "";
  }

  async #click(xpath) {
    await this.find(xpath).waitForDisplayed();
    await this.find(xpath).waitForEnabled();
    await this.find(xpath).click();
  }
}

function childrenOf(parent) {
  const { stdout } = spawnSync("pgrep", ["--parent", String(parent)], { encoding: "utf8" });
  return stdout.split("\n").filter(Boolean).map(Number);
}

function end(pid) {
  try {
    process.kill(pid, "SIGKILL");
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}
