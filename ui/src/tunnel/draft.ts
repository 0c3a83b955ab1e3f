// Converts between a local endpoint's settings and the text in their form.
import type { CreelError, Reception } from "../backend/types";

export interface ReceptionFields {
  reply: "handler" | "receipt" | "status";
  status: string;
  publicUrl: string;
  bind: string;
  unverified: string;
}

export function toFields({ reply, public_url, bind, unverified }: Reception): ReceptionFields {
  const isFixed = typeof reply === "object";
  return {
    reply: isFixed ? "status" : reply,
    status: String(isFixed ? reply.status : 202),
    publicUrl: public_url ?? "",
    bind: bind ?? "",
    unverified: unverified.join("\n"),
  };
}

/** Throws a `CreelError` for an address that the engine could not even read. */
export function toReception(fields: ReceptionFields): Reception {
  return {
    reply: fields.reply === "status" ? { status: Number(fields.status) } : fields.reply,
    public_url: fields.publicUrl.trim() || null,
    bind: readAddress(fields.bind.trim()),
    unverified: fields.unverified.split("\n").filter((line) => line.trim()),
  };
}

const OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
const IPV4 = new RegExp(`^${OCTET}(\\.${OCTET}){3}$`);

function readAddress(text: string): string | null {
  if (text === "") return null;
  if (IPV4.test(text) || (/^[\da-f:.]+$/i.test(text) && URL.canParse(`http://[${text}]`)))
    return text;
  throw {
    code: "invalid",
    message: "The address to listen on is not an IP address.",
    next_step: "Give one such as 172.17.0.1, with no port, or leave the field empty.",
  } satisfies CreelError;
}
