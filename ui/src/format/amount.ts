const grouped = new Intl.NumberFormat("en-US");

export function count(amount: number): string {
  return grouped.format(amount);
}

/** "1 event", "2,000 events". */
export function plural(amount: number, noun: string): string {
  return `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

export function size(bytes: number): string {
  let amount = bytes;
  for (const unit of ["B", "KB", "MB"]) {
    if (Math.round(amount) < 1024) return `${short(amount)} ${unit}`;
    amount /= 1024;
  }
  return `${short(amount)} GB`;
}

function short(amount: number): number {
  return Number(amount.toFixed(amount < 10 ? 1 : 0));
}
