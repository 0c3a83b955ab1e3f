import { TriangleAlert } from "lucide-react";
import { useOverview } from "../backend/queries";
import type { CreelError, Overview } from "../backend/types";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { Toasts } from "../components/Toasts";
import { DeadLettersScreen } from "../dead-letters/DeadLettersScreen";
import { DeliveriesScreen } from "../deliveries/DeliveriesScreen";
import { EndpointsScreen } from "../endpoints/EndpointsScreen";
import { EventsScreen } from "../events/EventsScreen";
import { ProjectDialogs } from "../project/ProjectDialogs";
import { RoutesScreen } from "../routes/RoutesScreen";
import { Sending } from "../send/Sending";
import { Doctor, openDoctor } from "../settings/Doctor";
import { SettingsCommands } from "../settings/SettingsCommands";
import { SettingsScreen } from "../settings/SettingsScreen";
import { zone } from "../state/preferences";
import { WorkspaceContext } from "../state/workspace";
import { TestSetup } from "../testing/setup/TestSetup";
import { TestsScreen } from "../testing/TestsScreen";
import { Transfers } from "../transfer/Transfers";
import { TunnelDialog } from "../tunnel/AddTunnel";
import { TypesScreen } from "../types/TypesScreen";
import { Welcome } from "../welcome/Welcome";
import { FaultBoundary } from "./FaultBoundary";
import { Palette } from "./palette/Palette";
import { Sidebar } from "./Sidebar";
import { StatusBar } from "./StatusBar";
import { useAttention } from "./useAttention";
import { useFocusRescue } from "./useFocusRescue";
import { useMarkRead } from "./useMarkRead";
import { useNavigation } from "./useNavigation";
import { useSingleActions } from "./useSingleActions";
import { useTheme } from "./useTheme";
import "./app.css";

export function App() {
  useTheme();
  useFocusRescue();
  useSingleActions();
  const { data, error, refetch } = useOverview();
  if (data) return <Frame overview={data} error={error} />;
  return (
    <main className="launch">
      {error ? (
        <Empty
          icon={TriangleAlert}
          title="Creel could not start"
          action={
            <>
              <Button kind="primary" onClick={refetch}>
                Try again
              </Button>
              <Button onClick={openDoctor}>Run the doctor</Button>
            </>
          }
        >
          {error.message} {error.next_step}
        </Empty>
      ) : (
        <p className="slow dim">Opening your events…</p>
      )}
      <Doctor />
      <Toasts />
    </main>
  );
}

interface FrameProps {
  overview: Overview;
  /** Set while `overview` cannot be renewed, and so is out of date. */
  error: CreelError | null;
}

function Frame({ overview, error }: FrameProps) {
  const { screen, query, event, deliveries, select, ways } = useNavigation();
  useAttention(screen);
  useMarkRead(overview, screen === "events");
  // Every time on screen is drawn again when the zone changes.
  zone.useValue();

  const noEndpoints = overview.endpoints.length === 0;
  const firstRun = noEndpoints && overview.accounts.length === 0;
  const screens = {
    endpoints: firstRun ? <Welcome /> : <EndpointsScreen />,
    events:
      noEndpoints && overview.events === 0 ? (
        <Welcome />
      ) : (
        <EventsScreen text={query} selected={event ?? null} onSelect={select} />
      ),
    types: <TypesScreen />,
    deadLetters: <DeadLettersScreen />,
    deliveries: <DeliveriesScreen opensWith={deliveries} />,
    routes: <RoutesScreen />,
    tests: <TestsScreen />,
    settings: <SettingsScreen />,
  };

  return (
    <WorkspaceContext value={{ overview, ...ways }}>
      <div className="frame">
        <Sidebar current={screen} query={query} />
        <main>
          {error && <ErrorCallout error={error} />}
          <FaultBoundary key={screen}>{screens[screen]}</FaultBoundary>
          <Transfers />
        </main>
        <StatusBar outdated={error !== null} />
      </div>
      <Palette />
      <Sending />
      <TunnelDialog />
      <ProjectDialogs />
      <TestSetup />
      <SettingsCommands />
      <Doctor />
      <Toasts />
    </WorkspaceContext>
  );
}
