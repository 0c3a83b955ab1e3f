// Exports and imports live outside React, so that leaving the screen loses none of them.
import { type Job, startJob } from "../backend/tauri";
import type { EventFilter } from "../backend/types";
import { repeatWhileVisible } from "../backend/visibility";
import { announceExport } from "../components/announceExport";
import { announce, perform } from "../components/Toasts";
import { createStore } from "../state/store";

const PROGRESS_EVERY_MS = 200;

export interface Transfer {
  id: number;
  /** "Exporting", and what it counts. */
  doing: string;
  noun: string;
  done: number;
  total: number | undefined;
  cancelled: boolean;
  cancel: () => Promise<unknown>;
}

export const transfers = createStore<Transfer[]>([]);

let begun = 0;

/** Shows the job until it ends. The result says whether the user cancelled it. */
export async function follow<Reply>(
  job: Job<Reply>,
  words: Pick<Transfer, "doing" | "noun" | "total">,
) {
  const transfer: Transfer = { ...words, id: ++begun, done: 0, cancelled: false, cancel };
  const redraw = () => transfers.set([...transfers.get()]);
  function cancel() {
    transfer.cancelled = true;
    redraw();
    return job.stop();
  }
  transfers.set([...transfers.get(), transfer]);
  const stopAsking = repeatWhileVisible(async () => {
    transfer.done = (await job.progress()) ?? transfer.done;
    redraw();
  }, PROGRESS_EVERY_MS);
  await Promise.allSettled([job.reply]);
  stopAsking();
  transfers.set(transfers.get().filter((other) => other !== transfer));
  return transfer.cancelled;
}

export function exportEvents(filter: EventFilter, total: number | undefined): Promise<void> {
  return perform(async () => {
    const job = startJob("export_events", { filter });
    const cancelled = await follow(job, { doing: "Exporting", noun: "event", total });
    // A cancel can come too late, and then the file is whole.
    const exported = await (cancelled ? job.reply.catch(() => null) : job.reply);
    if (exported) announceExport(exported, "event");
    else announce("Cancelled the export", "No file was kept.");
  });
}
