import { queryClient } from "../backend/queries";
import { call } from "../backend/tauri";
import type { EndpointId, Notifications } from "../backend/types";
import { announce, warn } from "../components/Toasts";
import { minute } from "../format/time";

type Edit = (now: Notifications) => Partial<Notifications>;

let last: Promise<unknown> = Promise.resolve();

/**
 * The engine replaces all settings at once, so each change waits for the previous one and starts
 * from its result.
 */
export function changeNotifications(edit: Edit): Promise<void> {
  async function change() {
    const { notifications } = (await call("overview")).settings;
    await call("set_notifications", {
      notifications: { ...notifications, ...edit(notifications) },
    });
    await queryClient.invalidateQueries({ queryKey: ["overview"] });
  }
  const changed = last.then(change, change);
  last = changed;
  return changed;
}

export function notifyOf(endpoint: EndpointId, on: boolean): Promise<void> {
  return changeNotifications(({ muted }) => {
    const others = muted.filter((id) => id !== endpoint);
    return { muted: on ? others : [...others, endpoint] };
  });
}

export const SNOOZES = Object.entries({
  "30 minutes": 30,
  "1 hour": 60,
  "4 hours": 4 * 60,
  "24 hours": 24 * 60,
}).map(([label, minutes]) => ({ label, run: () => call("snooze", { minutes }) }));

export const endSnooze = () => call("snooze", { minutes: null });

/** When the snooze ends, in words, while there is one. */
export function snoozeEnd({ snoozed_until }: Notifications, now: number): string | null {
  const end = snoozed_until === null ? 0 : Date.parse(snoozed_until);
  return end > now ? minute(end, now) : null;
}

export async function testNotification(): Promise<void> {
  if (await call("test_notification")) {
    // No system says whether it showed one, and macOS does not even say whether it took it.
    return announce(
      "Asked your system to show a test notification",
      "If none appeared, check Do Not Disturb, and allow Creel in your system's settings.",
    );
  }
  warn(
    "No notification service answered",
    "Creel works without one, but cannot notify you. Start one, or allow Creel in your system's settings.",
  );
}
