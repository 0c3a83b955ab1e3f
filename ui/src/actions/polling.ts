import { call } from "../backend/tauri";
import type { Endpoint } from "../backend/types";
import { announceLasting, warn } from "../components/Toasts";
import { count } from "../format/amount";
import { until } from "../format/time";

/** Asks for a poll, and says so if Creel has to wait first. */
export async function pollNow({ id, name, no_poll_before: earliest }: Endpoint): Promise<void> {
  await call("poll_now", { id });
  if (!earliest) return;
  warn(
    `${name} cannot be polled yet`,
    `The provider asked Creel to wait, or the rate limit is used up. The next poll is in ${until(earliest, Date.now())}.`,
  );
}

export async function checkBacklog({ id, remote }: Endpoint): Promise<void> {
  const { waiting, waiting_is_lower_bound } = await call("check_backlog", { id });
  if (!waiting_is_lower_bound) return;
  announceLasting(
    `At least ${count(waiting)} messages are waiting`,
    remote
      ? "A check sees only the first page. The card shows the account's count if that is higher."
      : "A check sees only the first page. Connect the account with an API key to get the whole count.",
  );
}
