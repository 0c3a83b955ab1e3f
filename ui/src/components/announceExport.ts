import type { Exported } from "../backend/types";
import { plural } from "../format/amount";
import { announceLasting } from "./Toasts";

/** Says where an export went. A path takes a while to read. */
export function announceExport({ rows, path, note }: Exported, noun: string): void {
  announceLasting(`Exported ${plural(rows, noun)}`, note ? `${path}\n${note}` : path);
}
