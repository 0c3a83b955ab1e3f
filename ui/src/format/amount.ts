const grouped = new Intl.NumberFormat("en-US");

export function count(amount: number): string {
  return grouped.format(amount);
}

/** "1 event", "2,000 events", "3 deliveries". */
export function plural(amount: number, noun: string): string {
  const many = `${noun.replace(/([^aeiou])y$/, "$1ie")}s`;
  return `${count(amount)} ${amount === 1 ? noun : many}`;
}

/** Rounded down, so that 100% means every one. */
export function percent(part: number, whole: number): string {
  return `${Math.floor((100 * part) / whole)}%`;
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
