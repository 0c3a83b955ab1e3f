import { useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { ViewSwitch } from "../components/ViewSwitch";
import { localOffset } from "../format/time";
import { theme, zone } from "../state/preferences";
import { Row, Section, SwitchRow } from "./parts";

export function WindowSettings() {
  return (
    <Section title="General">
      <Row
        label="Theme"
        hint="System follows your desktop's light or dark setting."
        control={
          <fieldset className="segments" aria-label="Theme">
            <ViewSwitch
              views={[
                ["system", "System"],
                ["light", "Light"],
                ["dark", "Dark"],
              ]}
              value={theme.useValue()}
              onChange={theme.set}
            />
          </fieldset>
        }
      />
      <Row
        label="Times"
        hint={`Local time is ${localOffset(Date.now())}. A time that you type is local unless it ends in Z.`}
        control={
          <fieldset className="segments" aria-label="Times">
            <ViewSwitch
              views={[
                ["local", "Local time"],
                ["utc", "UTC"],
              ]}
              value={zone.useValue()}
              onChange={zone.set}
            />
          </fieldset>
        }
      />
      <LifeCycle />
    </Section>
  );
}

function LifeCycle() {
  // A tray can come and go, and sends no hint.
  const { data, error, refetch } = useQuery({
    queryKey: ["desktop"],
    queryFn: () => call("desktop"),
    refetchInterval: 5000,
  });
  if (error) return <ErrorCallout error={error} />;
  if (!data) return null;

  async function startAtLogin(on: boolean) {
    await call("set_start_at_login", { on });
    await refetch();
  }
  return (
    <>
      {data.starts_at_login === null ? (
        <Row
          label="Start at login"
          hint="Creel could not read this from your system."
          control={<span className="dim">Unknown</span>}
        />
      ) : (
        <SwitchRow
          label="Start at login"
          subject="starting at login"
          hint="Creel polls, forwards and notifies only while it runs."
          on={data.starts_at_login}
          onChange={startAtLogin}
        />
      )}
      <Row
        label={
          data.tray ? "Closing the window keeps Creel running" : "Closing the window quits Creel"
        }
        hint={
          data.tray
            ? "It keeps polling and forwarding from the tray, until you quit."
            : "This desktop has no tray. Minimise the window to keep polling."
        }
        control={<Button onClick={() => call("quit")}>Quit Creel</Button>}
      />
    </>
  );
}
