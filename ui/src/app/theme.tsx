import { Monitor, Moon, Sun } from "lucide-react";
import { useLayoutEffect } from "react";
import { Bound } from "../commands/useCommand";
import { usePreference } from "../components/usePreference";

const THEMES = [
  { theme: "system", label: "System theme", icon: Monitor },
  { theme: "light", label: "Light theme", icon: Sun },
  { theme: "dark", label: "Dark theme", icon: Moon },
] as const;

type Theme = (typeof THEMES)[number]["theme"];

/** The user's choice, which this also applies to the page. */
export function useTheme() {
  const [theme, setTheme] = usePreference<Theme>("theme", (stored) =>
    stored === "light" || stored === "dark" ? stored : "system",
  );
  useLayoutEffect(() => {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    function apply() {
      const system = prefersDark.matches ? "dark" : "light";
      document.documentElement.dataset.theme = theme === "system" ? system : theme;
    }
    apply();
    prefersDark.addEventListener("change", apply);
    return () => prefersDark.removeEventListener("change", apply);
  }, [theme]);
  return [theme, setTheme] as const;
}

export function ThemeSwitch({ value, onChange }: { value: Theme; onChange: (to: Theme) => void }) {
  return (
    <div className="theme-switch">
      <span className="grow dim">Theme</span>
      {THEMES.map(({ theme, label, icon: Icon }) => (
        <button
          key={theme}
          type="button"
          className="icon-button"
          title={label}
          aria-label={label}
          aria-pressed={theme === value}
          onClick={() => onChange(theme)}
        >
          <Icon />
          <Bound name="theme" subject={theme} run={theme !== value && (() => onChange(theme))} />
        </button>
      ))}
    </div>
  );
}
