import { endSnooze, SNOOZES, snoozeEnd, testNotification } from "../actions/notifications";
import { call } from "../backend/tauri";
import { Bound, useCommand } from "../commands/useCommand";
import { useNow } from "../components/useNow";
import { theme, zone } from "../state/preferences";
import { useWorkspace } from "../state/workspace";
import { openDoctor } from "./Doctor";

/** What of the settings the palette offers on every screen. */
export function SettingsCommands() {
  const { notifications } = useWorkspace().overview.settings;
  const chosenTheme = theme.useValue();
  const inUtc = zone.useValue() === "utc";
  useCommand("endSnooze", snoozeEnd(notifications, useNow()) !== null && endSnooze);
  useCommand("testNotification", testNotification);
  useCommand("zone", () => zone.set(inUtc ? "local" : "utc"), inUtc ? "local time" : "UTC");
  useCommand("doctor", openDoctor);
  useCommand("quit", () => call("quit"));
  return (
    <>
      {SNOOZES.map(({ label, run }) => (
        <Bound key={label} name="snooze" subject={label} run={run} />
      ))}
      {theme.choices.map((one) => (
        <Bound
          key={one}
          name="theme"
          subject={one}
          run={one !== chosenTheme && (() => theme.set(one))}
        />
      ))}
    </>
  );
}
