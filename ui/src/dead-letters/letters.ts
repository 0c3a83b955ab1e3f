// Creel's dead letters, the provider's and a log's failed deliveries, in one shape that one list can show.
import type {
  Account,
  DeadLetter,
  Delivery,
  ProviderDeadLetter,
  Timestamp,
} from "../backend/types";
import { providerName } from "../endpoints/looks";
import { plural } from "../format/amount";
import { shortTarget } from "../format/target";

interface Row {
  key: string;
  type: string;
  endpoint: string;
  deadSince: Timestamp | null;
  lastAnswer: string | null;
  /** Letters share a group when they share these three. */
  reason: string;
  place: string;
  owner: string;
}

export type LocalLetter = Row & { local: DeadLetter };
export type RemoteLetter = Row & { remote: ProviderDeadLetter; account: Account };
export type FailedLetter = Row & { delivery: Delivery };
export type Letter = LocalLetter | RemoteLetter | FailedLetter;

const NO_TYPE = "(no type)";

export function localLetter(local: DeadLetter): LocalLetter {
  return {
    local,
    key: local.forward_id,
    type: local.event.event_type ?? NO_TYPE,
    endpoint: local.event.endpoint,
    deadSince: local.dead_since,
    lastAnswer: local.last_answer,
    reason: local.reason,
    place: shortTarget(local.target),
    owner: "creel",
  };
}

export function remoteLetter(remote: ProviderDeadLetter, account: Account): RemoteLetter {
  const { requeue } = remote;
  const outcome = requeue && (requeue.new_id ? "Requeued" : "Requeue outcome unknown");
  return {
    remote,
    account,
    key: `${account.id} ${remote.id}`,
    type: remote.event_type ?? NO_TYPE,
    endpoint: shortTarget(remote.endpoint),
    deadSince: remote.dead_since,
    lastAnswer: requeue?.new_id ? `Now ${requeue.new_id}` : (remote.last_answer ?? remote.code),
    reason: outcome ?? remote.reason,
    place: `at ${providerName(account)}${remote.pulled_as ? "" : ", not pulled here"}`,
    owner: account.id,
  };
}

export function failedLetter(delivery: Delivery): FailedLetter {
  const { attempts, last_attempt_at: last } = delivery;
  return {
    delivery,
    key: `delivery ${delivery.key}`,
    type: delivery.event_type ?? NO_TYPE,
    endpoint: delivery.endpoint,
    deadSince: last && !Number.isNaN(Date.parse(last)) ? last : null,
    // A log does not say what the answer was.
    lastAnswer: attempts === null ? null : `Failed after ${plural(attempts, "attempt")}`,
    reason: "Failed and never handled",
    place: `in ${delivery.endpoint}`,
    owner: `log ${delivery.endpoint_id}`,
  };
}

export const isLocal = (letter: Letter) => "local" in letter;
export const isRemote = (letter: Letter) => "remote" in letter;
export const isFailed = (letter: Letter) => "delivery" in letter;

/** A requeued one stays listed, to lead to its new id. */
export const isDead = (letter: Letter) => !isRemote(letter) || !letter.remote.requeue?.new_id;

/** One that Creel has asked for before is never part of a requeue of many. */
export function requeueable(letters: Letter[]): RemoteLetter[] {
  return letters.filter(isRemote).filter(({ remote }) => remote.requeue === null);
}
