import { useQuery } from "@tanstack/react-query";
import { call } from "../backend/tauri";
import type { EventKey } from "../backend/types";
import { type Reading, read } from "./reading";
import { askWorker } from "./worker";

/** Below this, laying a body out is quicker than starting a worker. */
const LARGE_BYTES = 128 * 1024;

/** An event's bytes never change, so no hint refreshes this. */
export function useReading(key: EventKey, contentType: string | null) {
  return useQuery({
    queryKey: ["body", key],
    queryFn: ({ signal }) => readBody(key, contentType, signal),
    structuralSharing: false,
  });
}

export interface Readings {
  stored: Reading;
  /** The body as people read it. It is `stored`, unless the engine had to unpack that. */
  readable: Reading;
  /** Says how it was unpacked. */
  note: string | null;
}

export async function readBody(
  key: EventKey,
  contentType: string | null,
  signal: AbortSignal,
): Promise<Readings> {
  const [bytes, unpacked] = await Promise.all([
    call("event_body", { key }),
    call("readable_body", { key }),
  ]);
  const stored = await readBytes(bytes, contentType, signal);
  if (!unpacked) return { stored, readable: stored, note: null };
  const { text, content_type, note } = unpacked;
  const readable = await readBytes(new TextEncoder().encode(text).buffer, content_type, signal);
  return { stored, readable, note };
}

function readBytes(bytes: ArrayBuffer, contentType: string | null, signal: AbortSignal) {
  signal.throwIfAborted();
  if (bytes.byteLength < LARGE_BYTES) return read(bytes, contentType);
  const worker = new Worker(new URL("./reading.worker.ts", import.meta.url));
  return askWorker<Reading>(worker, [bytes, contentType], signal, [bytes]);
}
