/**
 * Starts to count what the page does. Call it while the window is visible, so that it sees the
 * timers that are set when the window is next shown. Gives a function that reads and resets the counts.
 */
export async function countActivity(app) {
  await app.browser.execute(startCounting);
  return () => app.browser.execute(() => window.takeActivity());
}

/** Runs in the page. */
function startCounting() {
  let counts = {};
  const counted = (kind, work) =>
    function (...args) {
      counts[kind] = (counts[kind] ?? 0) + 1;
      return work.apply(this, args);
    };
  window.fetch = counted("queries", window.fetch);
  // Tauri looks up a callback for each hint, and for each reply.
  const { callbacks } = window.__TAURI_INTERNALS__;
  callbacks.get = counted("messages", callbacks.get);
  for (const name of ["setTimeout", "setInterval", "requestAnimationFrame"]) {
    const schedule = window[name];
    window[name] = (work, ...rest) => schedule(counted(name, work), ...rest);
  }
  const onChange = counted("changes", () => {});
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  new MutationObserver(onChange).observe(document.body, everything);
  window.takeActivity = () => {
    const taken = counts;
    counts = {};
    return taken;
  };
}
