import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { expect } from "vitest";
import { waitFor } from "../../support/wait.js";
import { lookAtWindow, xdotool } from "./display.js";
import { axeFaults, focusFaults, layoutFaults, watchCsp } from "./page-checks.js";

const [WIDTH, HEIGHT] = [960, 600];

/** The second theme changes nothing but colours. */
const RULES = { light: null, dark: ["color-contrast", "link-in-text-block"] };

export async function openAtSmallest(app, creel) {
  await app.open();
  await lookAtWindow(creel);
  await xdotool("search", "--onlyvisible", "--name", "^Creel$", "windowsize", WIDTH, HEIGHT);
  const size = () => app.browser.execute(() => `${innerWidth} ${innerHeight}`);
  await waitFor("the window to shrink", async () => (await size()) === `${WIDTH} ${HEIGHT}`);
}

/**
 * Opens the window at its smallest. Gives a function that checks what is on screen in both themes,
 * and saves a picture of each in the folder that SHOTS names, if any.
 */
export async function startTour(app, creel) {
  await openAtSmallest(app, creel);
  const { browser } = app;
  await browser.execute(axe.source);
  await browser.execute(watchCsp);

  return async function stop(name) {
    const faults = [];
    for (const [theme, rules] of Object.entries(RULES)) {
      await browser.execute(paintIn, theme);
      faults.push(...(await browser.execute(axeFaults, rules)).map((line) => `${theme} ${line}`));
      if (process.env.SHOTS) save(`${name}-${theme}.png`, await browser.takeScreenshot());
    }
    faults.push(...(await browser.execute(layoutFaults)), ...(await browser.execute(focusFaults)));
    faults.push(...(await browser.execute(() => window.blocked.splice(0))));
    expect.soft(faults.join("\n"), name).toBe("");
  };
}

/** Sets what the Theme setting sets, which cannot be reached from behind a dialog. */
async function paintIn(theme) {
  document.documentElement.dataset.theme = theme;
  await new Promise(requestAnimationFrame);
  // Or a colour would be measured halfway through a fade.
  for (const animation of document.getAnimations()) {
    if (animation.effect.getComputedTiming().endTime < Infinity) animation.finish();
  }
  await new Promise(requestAnimationFrame);
}

function save(file, picture) {
  mkdirSync(process.env.SHOTS, { recursive: true });
  writeFileSync(join(process.env.SHOTS, file), picture, "base64");
}
