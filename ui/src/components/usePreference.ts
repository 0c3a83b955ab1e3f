import { useState } from "react";

/** State that outlives the window. `read` makes a valid value of whatever was stored, if anything. */
export function usePreference<Value extends string | number>(
  name: string,
  read: (stored: string | null) => Value,
) {
  const [value, setValue] = useState(() => read(localStorage.getItem(name)));
  function save(next: Value) {
    localStorage.setItem(name, String(next));
    setValue(next);
  }
  return [value, save] as const;
}
