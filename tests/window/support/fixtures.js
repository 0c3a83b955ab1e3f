import { test as base } from "../../support/fixtures.js";
import { Notifications } from "../../support/notifications.js";
import { App } from "./app.js";
import { Desktop } from "./desktop.js";

export const test = base.extend({
  notifications: async ({ creel }, use) => use(await Notifications.start(creel)),

  /** The window, not yet open. It always has a daemon, or the bus would start one of its own. */
  app: async ({ creel, notifications: _ }, use) => {
    const app = await App.start(creel);
    await use(app);
    await app.close();
  },

  desktop: async ({ creel, notifications: _ }, use) => use(await Desktop.start(creel)),
});

/** Saves `endpoint` as "shop" with a route to `handler`, from the command line. */
export async function connect(creel, endpoint, handler) {
  await creel.addEndpoint("shop", endpoint);
  await creel.json(["routes", "add", handler.url]);
}

/** Opens the window on a screen, with `endpoint` saved as "shop" and its account connected. */
export async function openWithAccount({ app, creel, account, endpoint, handler }, screen) {
  await connect(creel, endpoint, handler);
  await creel.connect(account);
  await app.open();
  await app.click(screen);
}

export const card = (name) => `.card[aria-label="${name}"]`;
export const ROWS = "[role=option]";
export const DETAIL = ".detail";
