import type { Endpoint, Stream } from "../backend/types";

/** As in the middle of a sentence. */
export const STREAM_NAMES: Record<Stream, string> = {
  own: "own events",
  connect: "Connect events",
  thin: "thin events",
};

export function streamsOf({ options: { accounts = [], thin_events } }: Endpoint): Stream[] {
  return [
    "own",
    ...(accounts.length > 0 ? (["connect"] as const) : []),
    ...(thin_events ? (["thin"] as const) : []),
  ];
}
