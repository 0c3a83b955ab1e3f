import { Check, CircleSlash, Unplug } from "lucide-react";
import type { AccountEndpoint, Created } from "../backend/types";
import type { Look } from "../components/Status";
import { announce, warn } from "../components/Toasts";

const KIND_NAMES = new Map([
  ["http", "HTTP"],
  ["polling", "Polling"],
  ["sqs", "SQS"],
  ["sns", "SNS"],
  ["s3", "S3"],
  ["eventbridge", "EventBridge"],
  ["pubsub", "Pub/Sub"],
]);

export function kindName({ kind }: AccountEndpoint): string {
  return KIND_NAMES.get(kind) ?? kind;
}

export function remoteLook({ disabled, circuit_open }: AccountEndpoint): Look {
  if (disabled) return { tone: "warning", icon: CircleSlash, label: "Disabled" };
  if (circuit_open) return { tone: "bad", icon: Unplug, label: "Circuit open" };
  return { tone: "dim", icon: Check, label: "Enabled" };
}

export function applicationName({ application, application_id }: AccountEndpoint): string {
  return application ?? application_id;
}

export function announceCreated({ endpoint, left_out }: Created): void {
  if (left_out.length === 0) announce(`Created ${endpoint.name}`);
  else warn(`Created ${endpoint.name}, but left something out`, left_out.join(" "));
}
