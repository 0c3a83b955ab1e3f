const resized = [];

/** The size that the targets are set for, unless the variable `name` gives another. */
export function size(name, full) {
  const given = Number(process.env[name] || full);
  if (!Number.isInteger(given) || given < 1) {
    throw new Error(`${name} must be a whole number from 1, not "${process.env[name]}".`);
  }
  return compared(name, given, full);
}

/** Gives `actual`, and has the report own up to it if that is not the `full` size. */
export function compared(what, actual, full) {
  if (actual !== full) resized.push(`${what} is ${actual} instead of ${full}`);
  return actual;
}

export const isTrial = () => resized.length > 0;

export function resizedNote() {
  return isTrial() ? [`**A trial, which shows no target to be met:** ${resized.join("; ")}.`] : [];
}
