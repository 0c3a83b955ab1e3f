// Retention as it is typed. The engine judges whether a limit is too low.
import type { CreelError, Retention } from "../backend/types";
import { plural } from "../format/amount";

const MEGABYTES = { MB: 1, GB: 1024 };

export interface TypedLimits {
  days: string;
  size: string;
  unit: keyof typeof MEGABYTES;
}

export function writeLimits({ days, megabytes }: Retention): TypedLimits {
  const unit = (megabytes ?? 0) % MEGABYTES.GB === 0 ? "GB" : "MB";
  const size = megabytes === null ? "" : String(megabytes / MEGABYTES[unit]);
  return { days: String(days ?? ""), size, unit };
}

/** Throws a `CreelError` for what is no number. */
export function readLimits({ days, size, unit }: TypedLimits): Retention {
  const units = readAmount(size);
  return { days: readAmount(days), megabytes: units === null ? null : units * MEGABYTES[unit] };
}

function readAmount(typed: string): number | null {
  const text = typed.trim();
  if (text === "") return null;
  // "1,500" and "1.500" each mean two things, and the wrong one would delete events.
  if (/^\d{1,6}$/.test(text)) return Number(text);
  throw {
    code: "invalid",
    message: `"${text}" is not a whole number of up to six digits.`,
    next_step: "Type only digits, or leave it empty for no limit.",
  } satisfies CreelError;
}

/** "for 90 days and up to 5 GB". */
export function describeLimits(limits: Retention): string {
  const { size, unit } = writeLimits(limits);
  const parts = [
    limits.days && `for ${plural(limits.days, "day")}`,
    size && `up to ${size} ${unit}`,
  ];
  return parts.filter(Boolean).join(" and ") || "without limit";
}
