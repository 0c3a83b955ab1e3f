import type { Endpoint } from "../backend/types";

/** The port of a local endpoint. A URL leaves out port 80. */
export function portOf({ url }: Endpoint): string {
  return new URL(url).port || "80";
}
