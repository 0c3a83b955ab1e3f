import { isTrial } from "./sizes.js";

export function table(headings, rows) {
  const line = (cells) => `| ${cells.join(" | ")} |`;
  return [line(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(line)].join("\n");
}

export const verdict = (isMet) => `${isMet ? "yes" : "**no**"}${isTrial() ? " (trial)" : ""}`;

/** Each row is `[what, figure]`, and then `target, isMet` if it has one. */
export function targets(rows) {
  return table(
    ["measure", "figure", "target", "met"],
    rows.map(([what, figure, target, isMet]) =>
      target ? [what, figure, target, verdict(isMet)] : [what, figure, "", ""],
    ),
  );
}

export function number(value, decimals = 0) {
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return value.toLocaleString("en-US", digits);
}

export const megabytes = (bytes) => `${number(bytes / 1e6, 1)} MB`;

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values, rank) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * rank) / 100) - 1];
}

export const median = (values) => percentile(values, 50);

export const progress = (text) => console.error(text);
