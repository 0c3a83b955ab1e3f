// Like other transfers, an import and its questions outlast the screen on which they began.
import { call, startJob } from "../backend/tauri";
import type { Imported, ImportOptions } from "../backend/types";
import { warn } from "../components/Toasts";
import { plural, size } from "../format/amount";
import { createStore } from "../state/store";
import { follow } from "./work";

/** The window holds uploaded files in memory, where the engine reads a path bit by bit. */
const MAX_UPLOAD = 512 * 1024 * 1024;
const AUTOMATIC: ImportOptions = { form: null, scheme: null, event_type: null };

/** What the user has picked, dropped or pasted. */
export interface Offer {
  id: number;
  /** What the dialogs call it: "hooks.har" or "3 files". */
  name: string;
  paths: string[];
  files: File[];
  options: ImportOptions;
}

export interface ImportReport extends Imported {
  offer: Offer;
  cancelled: boolean;
}

/** The offers that wait for the user's choices, and the reports that are unread. Oldest first. */
export const offers = createStore<Offer[]>([]);
export const reports = createStore<ImportReport[]>([]);

let offered = 0;

export function importPaths(paths: string[]): Promise<void> {
  const names = paths.map((path) => path.split(/[/\\]/).findLast(Boolean) ?? path);
  return importUnlessInDoubt({ ...newOffer(nameOf(names, "item")), paths });
}

export async function importFiles(files: File[]): Promise<void> {
  const name = nameOf(
    files.map((file) => file.name),
    "file",
  );
  if (files.reduce((sum, file) => sum + file.size, 0) <= MAX_UPLOAD) {
    return importUnlessInDoubt({ ...newOffer(name), files });
  }
  warn(
    `${name} ${files.length === 1 ? "is" : "are"} larger than ${size(MAX_UPLOAD)}`,
    "Drop it on the window, or use creel import. Both take an export of any size.",
  );
}

/** It always asks first, because the clipboard may hold something else, such as a password. */
export function importText(text: string): void {
  ask({ ...newOffer("the pasted text"), files: [new File([text], "Pasted text")] });
}

export function ask(offer: Offer): void {
  offers.set([...offers.get(), offer]);
}

export function preview(offer: Offer) {
  return call("preview_import", upload(offer));
}

export async function runImport(offer: Offer): Promise<void> {
  const job = startJob("import_events", upload(offer));
  const doing = `Importing ${offer.name}:`;
  const cancelled = await follow(job, { doing, noun: "event", total: undefined });
  const report = { ...(await job.reply), offer, cancelled };
  reports.set([...reports.get(), report]);
}

async function importUnlessInDoubt(offer: Offer): Promise<void> {
  const { has_guess, events, bad } = await preview(offer);
  if (has_guess || (events === 0 && bad > 0)) ask(offer);
  else await runImport(offer);
}

function newOffer(name: string): Offer {
  return { id: ++offered, name, paths: [], files: [], options: AUTOMATIC };
}

function nameOf(names: string[], noun: string): string {
  return names.length === 1 ? names.join() : plural(names.length, noun);
}

function upload({ paths, options, files }: Offer) {
  return { upload: { details: { paths, options }, files } };
}
