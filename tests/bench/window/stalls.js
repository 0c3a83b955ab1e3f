import { number, progress } from "../support/report.js";

export const MAX_STALL_MS = 100;

/** Runs `action`, and gives the page's longest gaps meanwhile: `{ timer, frame }`, in ms. */
export async function gapsDuring(app, action) {
  await app.browser.execute(startWatching);
  await action();
  const { ends, ...gaps } = await app.browser.executeAsync((done) => window.stopWatching(done));
  // With this time, the stall can be found in a profile.
  if (gaps.timer > MAX_STALL_MS) {
    progress(`A stall of ${number(gaps.timer)} ms ended at ${new Date(ends.timer).toISOString()}.`);
  }
  return gaps;
}

/** Runs in the page. A timer waits only for the main thread, and a frame for the compositor too. */
function startWatching() {
  const longest = { timer: 0, frame: 0, ends: {} };
  let finish;
  function watch(kind, schedule) {
    return new Promise((resolve) => {
      let last = performance.now();
      schedule(function tick() {
        const now = performance.now();
        if (now - last > longest[kind])
          [longest[kind], longest.ends[kind]] = [now - last, Date.now()];
        last = now;
        if (finish) resolve();
        else schedule(tick);
      });
    });
  }
  const watches = [
    watch("timer", (tick) => setTimeout(tick, 4)),
    watch("frame", (tick) => requestAnimationFrame(tick)),
  ];
  Promise.all(watches).then(() => finish(longest));
  window.stopWatching = (done) => {
    finish = done;
  };
}
