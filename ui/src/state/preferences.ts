// The window's own choices. What every process shares is in the engine's settings.
import { createStore } from "./store";

/** A store that outlives the window. The first of its choices is the default. */
function createChoice<const Value extends string>(name: string, choices: [Value, ...Value[]]) {
  // Unit tests have no storage.
  const storage = typeof window === "undefined" ? undefined : localStorage;
  const store = createStore(choices.find((one) => one === storage?.getItem(name)) ?? choices[0]);
  function set(choice: Value) {
    storage?.setItem(name, choice);
    store.set(choice);
  }
  return { ...store, set, choices };
}

export const theme = createChoice("theme", ["system", "light", "dark"]);
export const zone = createChoice("zone", ["local", "utc"]);
