// Streams of events whose shape is steady, or changes at a known event.

const START = Date.UTC(2026, 0, 1);

/** The same for each run, and with no short period. */
const chance = (n, salt) => Math.abs(Math.sin(n * 12.9898 + salt * 78.233) * 43758.5453) % 1;

/** An order with optional fields, a field that may be null, and a map that grows. */
export function order(n) {
  const seats = Array.from({ length: 1 + Math.floor(n / 500) }, (_, id) => [`usr_${id}`, { n }]);
  return {
    id: `ord_${n}`,
    status: ["paid", "open", "paid"][n % 3],
    customer: { id: `cus_${n}`, email: chance(n, 1) < 0.3 ? null : "a@shop.example" },
    items: Array.from({ length: n % 3 }, (_, line) => ({ sku: `sku_${line}`, price: 1.5 })),
    seats: Object.fromEntries(seats),
    ...(chance(n, 2) < 0.5 && { coupon: { code: "A B" } }),
    ...(chance(n, 3) < 0.01 && { gift: true }),
  };
}

/** `order`, whose `customer` is called `buyer` from the event `first` on. */
export const renamedAt = (first) => (n) => {
  const { customer, ...rest } = order(n);
  return { ...rest, [n < first ? "customer" : "buyer"]: customer };
};

/** Messages a second apart, with the ids `m0`, `m1` and so on. */
export function stream(count, bodyOf, type = "order.paid") {
  return Array.from({ length: count }, (_, n) => ({
    id: `m${n}`,
    event_type: type,
    occurred_at: new Date(START + n * 1000).toISOString(),
    body: JSON.stringify(bodyOf(n)),
  }));
}
