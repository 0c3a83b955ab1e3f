import type { ReactNode } from "react";
import { discard, erase, requeue } from "../actions/deadLetters";
import { Callout } from "../components/Callout";
import { FormModal } from "../components/Modal";
import { count, plural } from "../format/amount";
import { listed } from "../format/list";
import { providerName } from "../looks/endpoints";
import {
  type FailedLetter,
  isFailed,
  type Letter,
  type LocalLetter,
  type RemoteLetter,
} from "./letters";

/** Something that the user is about to do, and has to be asked about first. */
export type Question =
  | { action: "discard"; letters: (LocalLetter | FailedLetter)[] }
  | { action: "requeue" | "requeue_received" | "delete"; letters: RemoteLetter[] }
  | { action: "requeue_again"; letters: [RemoteLetter] };

interface Props {
  question: Question;
  onStart: (letters: Letter[]) => void;
  onClose: () => void;
}

export function Confirm({ question, onStart, onClose }: Props) {
  const { title, label, danger, body, start } = word(question);
  async function submit() {
    // Not awaited: the screen shows its progress, and says how it ended.
    start();
    onStart(question.letters);
  }
  return (
    <FormModal
      danger={danger}
      title={title}
      submitLabel={label}
      onSubmit={submit}
      onClose={onClose}
    >
      {body}
    </FormModal>
  );
}

interface Wording {
  title: string;
  label: string;
  danger: boolean;
  body: ReactNode;
  start: () => unknown;
}

function word({ action, letters }: Question): Wording {
  const them = plural(letters.length, "dead letter");
  const endpoints = <b>{nameEndpoints(letters)}</b>;
  if (action === "discard") {
    return {
      title: `Discard ${them}?`,
      label: "Discard",
      danger: true,
      start: () => discard(letters),
      body: (
        <p>
          Creel stops trying to forward them. The events of {endpoints} stay stored, and can be
          replayed.{" "}
          {letters.some(isFailed) && " Reconcile still counts a failed delivery as never handled."}
        </p>
      ),
    };
  }

  const provider = listed(new Set(letters.map(({ account }) => providerName(account))));
  if (action === "delete") {
    return {
      title: `Delete ${them} at ${provider}?`,
      label: "Delete permanently",
      danger: true,
      start: () => erase(letters),
      body: (
        <p>
          The messages that {endpoints} did not get are deleted for everyone in the account, and
          cannot be requeued.
        </p>
      ),
    };
  }

  const foreign = letters.filter(({ remote }) => !remote.pulled_as);
  const warning = foreign.length > 0 && <ForeignWarning letters={foreign} />;
  if (action === "requeue_again") {
    return {
      title: "Requeue it again?",
      label: "Requeue again",
      danger: true,
      start: () => requeue(letters, { repeat_unknown: true }),
      body: (
        <>
          <p>
            The earlier request got no answer, and may have worked. If it did, {endpoints} gets this
            message twice, with two different ids, so a handler cannot see that it is a repeat.
          </p>
          {warning}
        </>
      ),
    };
  }
  if (action === "requeue_received") {
    return {
      title: `Requeue ${plural(letters.length, "message")} that Creel has already received?`,
      label: "Requeue anyway",
      danger: true,
      start: () => requeue(letters, { include_received: true }),
      body: (
        <p>
          Your handler gets {letters.length === 1 ? "it" : "each"} a second time, with a new id. To
          send a stored event again with the same id, replay it instead.
        </p>
      ),
    };
  }
  return {
    title: `Requeue ${them} at ${provider}?`,
    label: `Requeue ${count(letters.length)}`,
    danger: foreign.length > 0,
    start: () => requeue(letters),
    body: (
      <>
        <p className="confirmation">
          {letters.length === 1 ? "It" : "Each"} goes back in the queue of {endpoints}, under a new
          id.
        </p>
        {warning}
      </>
    ),
  };
}

function ForeignWarning({ letters }: { letters: RemoteLetter[] }) {
  const inSandbox = letters.every(({ account }) => account.sandbox);
  return (
    <Callout
      tone="warning"
      title={`${inSandbox ? "Outside the sandbox, this" : "This"} sends to someone's real service`}
    >
      Creel does not pull {nameEndpoints(letters)}. This puts {plural(letters.length, "message")} in
      front of whatever runs there, which may act on each.
    </Callout>
  );
}

const MAX_NAMED = 5;

function nameEndpoints(letters: Letter[]): string {
  const names = [...new Set(letters.map(({ endpoint }) => endpoint))];
  const more = names.splice(MAX_NAMED).length;
  return listed(more > 0 ? [...names, plural(more, "other")] : names);
}
