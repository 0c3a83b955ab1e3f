import { createStore } from "./store";

const NAME = "project";

// Unit tests have no storage.
const storage = typeof window === "undefined" ? undefined : localStorage;
const store = createStore(storage?.getItem(NAME) ?? null);

/** The path of the project file that was opened last. It outlives the window. */
export const projectFile = {
  ...store,
  set(path: string | null) {
    if (path === null) storage?.removeItem(NAME);
    else storage?.setItem(NAME, path);
    store.set(path);
  },
};

/** These dialogs are not their opener's children, because the screen can change under them. */
export const projectDialog = createStore<"open" | "write" | null>(null);

export const openProject = () => projectDialog.set("open");
export const writeProject = () => projectDialog.set("write");
