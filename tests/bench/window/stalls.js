/** Runs `action`, and gives the page's longest gaps meanwhile: `{ timer, frame }`, in ms. */
export async function gapsDuring(app, action) {
  await app.browser.execute(startWatching);
  await action();
  return app.browser.executeAsync((done) => window.stopWatching(done));
}

/** Runs in the page. A timer waits only for the main thread, and a frame for the compositor too. */
function startWatching() {
  const longest = { timer: 0, frame: 0 };
  let finish;
  function watch(kind, schedule) {
    return new Promise((resolve) => {
      let last = performance.now();
      schedule(function tick() {
        const now = performance.now();
        longest[kind] = Math.max(longest[kind], now - last);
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
