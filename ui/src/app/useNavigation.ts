import { useEffect, useEffectEvent, useState } from "react";
import { call, onClicked } from "../backend/tauri";
import type { DeliveryFilter, EventKey } from "../backend/types";
import { perform } from "../components/Toasts";
import { usePreference } from "../components/usePreference";
import { SCREENS, type ScreenName } from "../state/workspace";
import { useRenamedEndpoints } from "./useRenamedEndpoints";

interface Opened {
  /** The event that is open on the Events screen. */
  event?: EventKey | null;
  /** The filter that the Delivery log screen opens with. */
  deliveries?: DeliveryFilter;
}

/** Where the user is, and the ways to go elsewhere. The screen and the query outlive the window. */
export function useNavigation() {
  const [screen, setScreen] = usePreference<ScreenName>(
    "screen",
    (stored) => SCREENS.find((name) => name === stored) ?? "events",
  );
  const [query, setQuery] = usePreference<string>("query", (stored) => stored ?? "");
  const [opened, open] = useState<Opened>({});
  useRenamedEndpoints(query, setQuery);

  function go(to: ScreenName, what: Opened) {
    setScreen(to);
    open(what);
  }

  function show(to: ScreenName) {
    if (to !== screen) go(to, {});
  }

  function showEvents(next: string) {
    setQuery(next);
    // An event that is open stays so, as the query may be one of its values.
    show("events");
  }

  function showEvent(event: EventKey) {
    if (screen !== "events") setQuery("");
    go("events", { event });
  }

  const showDeliveries = (deliveries: DeliveryFilter) => go("deliveries", { deliveries });

  useClicks(async () => {
    const clicked = await call("take_clicked");
    if (clicked === null) return;
    if (clicked === "endpoints") return go("endpoints", {});
    if (clicked === "dead_letters") return go("deadLetters", {});
    // The last search might hide the events that the notification was about.
    setQuery("");
    go("events", clicked === "events" ? {} : clicked);
  });

  const select = (event: EventKey | null) => open({ event });
  return {
    screen,
    query,
    ...opened,
    select,
    ways: { show, showEvents, showEvent, showDeliveries },
  };
}

/** Also at the start, since a click may be what opened the window. */
function useClicks(follow: () => Promise<void>): void {
  const look = useEffectEvent(() => perform(follow));
  useEffect(() => {
    const listening = onClicked(() => look());
    listening.then(() => look());
    return () => void listening.then((stop) => stop());
  }, []);
}
