import { TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useOverview } from "../backend/queries";
import type { CreelError, DeliveryFilter, EventKey, Overview } from "../backend/types";
import { Palette } from "../commands/Palette";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { Toasts } from "../components/Toasts";
import { DeadLettersScreen } from "../dead-letters/DeadLettersScreen";
import { DeliveriesScreen } from "../deliveries/DeliveriesScreen";
import { EndpointsScreen } from "../endpoints/EndpointsScreen";
import { EventsScreen } from "../events/EventsScreen";
import { RoutesScreen } from "../routes/RoutesScreen";
import { Sending } from "../send/Sending";
import { Transfers } from "../transfer/Transfers";
import { Welcome } from "../welcome/Welcome";
import { FaultBoundary } from "./FaultBoundary";
import { Sidebar } from "./Sidebar";
import { StatusBar } from "./StatusBar";
import { ThemeSwitch, useTheme } from "./theme";
import { useAttention } from "./useAttention";
import { type ScreenName, WorkspaceContext } from "./workspace";
import "./app.css";

export function App() {
  const [theme, setTheme] = useTheme();
  const { data, error, refetch } = useOverview();
  if (data) {
    const themeSwitch = <ThemeSwitch value={theme} onChange={setTheme} />;
    return <Frame overview={data} error={error} themeSwitch={themeSwitch} />;
  }
  return (
    <main className="launch">
      {error ? (
        <Empty
          icon={TriangleAlert}
          title="Creel could not start"
          action={
            <Button kind="primary" onClick={refetch}>
              Try again
            </Button>
          }
        >
          {error.message} {error.next_step}
        </Empty>
      ) : (
        <p className="slow dim">Opening your events…</p>
      )}
    </main>
  );
}

interface FrameProps {
  overview: Overview;
  /** Set while `overview` cannot be renewed, and so is out of date. */
  error: CreelError | null;
  themeSwitch: ReactNode;
}

interface Place {
  screen: ScreenName;
  /** The event that is open on the Events screen. */
  event?: EventKey | null;
  /** The filter that the Delivery log screen opens with. */
  deliveries?: DeliveryFilter;
}

function Frame({ overview, error, themeSwitch }: FrameProps) {
  const [{ screen, event, deliveries }, go] = useState<Place>({ screen: "events" });
  const [query, setQuery] = useState("");

  const show = (screen: ScreenName) =>
    go((place) => (place.screen === screen ? place : { screen }));
  useAttention(screen);

  function showEvents(next: string) {
    setQuery(next);
    // An event that is open stays so, as the query may be one of its values.
    go((place) => (place.screen === "events" ? place : { screen: "events" }));
  }

  function showEvent(event: EventKey) {
    if (screen !== "events") setQuery("");
    go({ screen: "events", event });
  }

  const showDeliveries = (deliveries: DeliveryFilter) => go({ screen: "deliveries", deliveries });

  const noEndpoints = overview.endpoints.length === 0;
  const firstRun = noEndpoints && overview.accounts.length === 0;
  const screens = {
    endpoints: firstRun ? <Welcome /> : <EndpointsScreen />,
    events:
      noEndpoints && overview.events === 0 ? (
        <Welcome />
      ) : (
        <EventsScreen
          text={query}
          selected={event ?? null}
          onSelect={(event) => go({ screen: "events", event })}
        />
      ),
    deadLetters: <DeadLettersScreen />,
    deliveries: <DeliveriesScreen opensWith={deliveries} />,
    routes: <RoutesScreen />,
  };

  return (
    <WorkspaceContext value={{ overview, show, showEvents, showEvent, showDeliveries }}>
      <div className="frame">
        <Sidebar current={screen} query={query} themeSwitch={themeSwitch} />
        <main>
          {error && <ErrorCallout error={error} />}
          <FaultBoundary key={screen}>{screens[screen]}</FaultBoundary>
          <Transfers />
        </main>
        <StatusBar outdated={error !== null} />
      </div>
      <Palette />
      <Sending />
      <Toasts />
    </WorkspaceContext>
  );
}
