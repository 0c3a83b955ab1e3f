// The reading that a report is based on. Leaving the screen neither stops it nor loses it.
import { asCreelError } from "../../backend/errors";
import { call } from "../../backend/tauri";
import type { CreelError, EndpointId, Reread } from "../../backend/types";
import { createStore } from "../../state/store";

export interface Reading {
  step: Reread;
  /** Why it ended before the end of its range. */
  stopped: CreelError | "cancelled" | null;
}

const current = createStore<Reading | null>(null);

export const useReading = current.useValue;

/** `since` and `until` are as the user wrote them. It resolves once the reading has begun. */
export async function begin(endpoint: EndpointId, since: string, until: string): Promise<void> {
  readOn(await call("begin_reread", { endpoint, since, until }));
}

export async function readOn(from: Reread): Promise<void> {
  let reading: Reading = { step: from, stopped: null };
  current.set(reading);
  while (!reading.step.done && !reading.stopped) {
    const next = await advance(reading.step);
    // It was cancelled meanwhile, or another took its place.
    if (current.get() !== reading) return;
    reading = next;
    current.set(reading);
  }
}

export function cancel({ step }: Reading): void {
  current.set({ step, stopped: "cancelled" });
}

async function advance(step: Reread): Promise<Reading> {
  try {
    return { step: await call("reread", { step }), stopped: null };
  } catch (thrown) {
    return { step, stopped: asCreelError(thrown) };
  }
}
