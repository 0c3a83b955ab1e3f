// Creel's dead letters and the provider's, in one shape that one list can show.
import type { Account, DeadLetter, ProviderDeadLetter, Timestamp } from "../backend/types";
import { providerName } from "../endpoints/looks";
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
export type Letter = LocalLetter | RemoteLetter;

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

export const isLocal = (letter: Letter) => "local" in letter;
export const isRemote = (letter: Letter) => "remote" in letter;

/** A requeued one stays listed, to lead to its new id. */
export const isDead = (letter: Letter) => isLocal(letter) || !letter.remote.requeue?.new_id;

/** One that Creel has asked for before is never part of a requeue of many. */
export function requeueable(letters: Letter[]): RemoteLetter[] {
  return letters.filter(isRemote).filter(({ remote }) => remote.requeue === null);
}
