// The events of every part. Each follows from its number, so any thread can make or check it.
import { createHmac } from "node:crypto";

const KEY = Buffer.from("a key that guards nothing at all");
export const SECRET = `whsec_${KEY.toString("base64")}`;

const BODY_BYTES = 1024;
const TYPES = ["order.created", "order.paid", "invoice.sent", "customer.updated"];
const WORDS = "invoice parcel refund kettle green express gift monthly north paper".split(" ");

export const idOf = (n) => `evt_${n}`;
export const numberOf = (id) => Number(id.slice("evt_".length));

/** `{ id, type, body }`. The body is JSON that a peer can parse and print again unchanged. */
export function event(n) {
  const [id, type] = [idOf(n), TYPES[n % TYPES.length]];
  const word = (index) => WORDS[(n * 7 + index * index) % WORDS.length];
  const token = (index) => (Math.imul(n * 16 + index + 1, 0x9e3779b1) >>> 0).toString(36);
  const items = Array.from({ length: 8 }, (_, index) => ({
    sku: `sku_${token(index)}`,
    name: `${word(index)} ${word(index + 3)}`,
    quantity: 1 + ((n + index) % 5),
    price: 100 + ((n * 31 + index * 977) % 9900),
  }));
  const data = { orderId: `ord_${n}`, customer: { id: `cus_${token(8)}` }, items, note: "" };
  const room = BODY_BYTES - JSON.stringify({ id, type, data }).length;
  const words = Array.from({ length: room / 4 }, (_, index) => word(index));
  data.note = words.join(" ").slice(0, room);
  return { id, type, body: JSON.stringify({ id, type, data }) };
}

export const signedEvent = (n) => signed(event(n));

/** With the `headers` of Standard Webhooks, which are good for five minutes from now. */
export function signed({ id, type, body }) {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const signature = createHmac("sha256", KEY).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "content-type": "application/json",
    "x-hookbase-event-type": type,
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  return { id, type, body, headers };
}

/** As the sandbox takes it. */
export function message(n) {
  const { id, type, body } = event(n);
  return { id, event_type: type, body };
}

export const range = (count, from = 0) => Array.from({ length: count }, (_, index) => from + index);
