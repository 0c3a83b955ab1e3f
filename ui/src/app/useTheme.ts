import { useLayoutEffect } from "react";
import { theme } from "../state/preferences";

/** Applies the user's choice to the page. */
export function useTheme(): void {
  const chosen = theme.useValue();
  useLayoutEffect(() => {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    function apply() {
      const system = prefersDark.matches ? "dark" : "light";
      document.documentElement.dataset.theme = chosen === "system" ? system : chosen;
    }
    apply();
    prefersDark.addEventListener("change", apply);
    return () => prefersDark.removeEventListener("change", apply);
  }, [chosen]);
}
