import { Screen } from "../components/Screen";
import { NotificationSettings } from "./NotificationSettings";
import { ProjectSettings } from "./ProjectSettings";
import { SchemeSettings } from "./SchemeSettings";
import { StorageSettings } from "./StorageSettings";
import { WindowSettings } from "./WindowSettings";
import "./settings.css";

export function SettingsScreen() {
  return (
    <Screen title="Settings">
      <div className="cards settings">
        <WindowSettings />
        <NotificationSettings />
        <StorageSettings />
        <SchemeSettings />
        <ProjectSettings />
      </div>
    </Screen>
  );
}
