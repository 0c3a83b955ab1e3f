// Creel's dead letters, the provider's and a log's failed deliveries, in one shape that one list can show.
import type {
  Account,
  DeadLetter,
  Delivery,
  ListedDeadLetter,
  MessageState,
  ProviderDeadLetter,
  Timestamp,
} from "../backend/types";
import { plural } from "../format/amount";
import { shortTarget } from "../format/target";
import { providerName } from "../looks/endpoints";

interface Row {
  /** The engine's id for it. */
  key: string;
  /** False for a requeued message, which stays listed as a link to its new id. */
  dead: boolean;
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

type Listed = Pick<Row, "key" | "dead" | "deadSince">;

const NO_TYPE = "(no type)";

/** These take the place of the provider's own reason. */
const REQUEUE_STATES: Partial<Record<MessageState, string>> = {
  requeued: "Requeued",
  probably_requeued: "Probably requeued",
  requeue_unknown: "Requeue outcome unknown",
};

/** `undefined` for a message whose account has just been disconnected. */
export function letterOf(listed: ListedDeadLetter, accounts: Account[]): Letter | undefined {
  const { id: key, is_dead: dead, dead_since: deadSince, source } = listed;
  const row = { key, dead, deadSince };
  if ("forward" in source) return localLetter(row, source.forward);
  if ("delivery" in source) return failedLetter(row, source.delivery);
  const account = accounts.find(({ id }) => id === source.message.account);
  return account && remoteLetter(row, source.message, account);
}

function localLetter(row: Listed, local: DeadLetter): LocalLetter {
  return {
    ...row,
    local,
    type: local.event.event_type ?? NO_TYPE,
    endpoint: local.event.endpoint,
    lastAnswer: local.last_answer,
    reason: local.reason,
    place: shortTarget(local.target),
    owner: "creel",
  };
}

function remoteLetter(row: Listed, remote: ProviderDeadLetter, account: Account): RemoteLetter {
  const newId = remote.requeue?.new_id;
  return {
    ...row,
    remote,
    account,
    type: remote.event_type ?? NO_TYPE,
    endpoint: shortTarget(remote.endpoint),
    lastAnswer: newId ? `Now ${newId}` : (remote.last_answer ?? remote.code),
    reason: REQUEUE_STATES[remote.state] ?? remote.reason,
    place: `at ${providerName(account)}${remote.pulled_as ? "" : ", not pulled here"}`,
    owner: account.id,
  };
}

function failedLetter(row: Listed, delivery: Delivery): FailedLetter {
  const { attempts } = delivery;
  return {
    ...row,
    delivery,
    type: delivery.event_type ?? NO_TYPE,
    endpoint: delivery.endpoint,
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
export const isDead = (letter: Letter) => letter.dead;

export function messagesIn(state: MessageState, letters: Letter[]): RemoteLetter[] {
  return letters.filter(isRemote).filter(({ remote }) => remote.state === state);
}
