import { CircleCheck } from "lucide-react";
import { useMemo, useState } from "react";
import { ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { Screen } from "../components/Screen";
import { SplitPane } from "../components/SplitPane";
import { EventPane } from "../detail/EventPane";
import { count } from "../format/amount";
import { ActionBar } from "./ActionBar";
import { Confirm, type Question } from "./Confirm";
import { DeadLetterList } from "./DeadLetterList";
import { isDead, isLocal, type Letter, type LocalLetter } from "./letters";
import { ProviderAge, ProviderNotes } from "./ProviderNotes";
import { ProviderPane } from "./ProviderPane";
import { useLetters } from "./useLetters";
import { retry } from "./work";

type Source = "all" | "local" | "remote";

export function DeadLettersScreen() {
  const { local, remote, readings, loaded, error } = useLetters();
  const [source, setSource] = useState<Source>("all");
  const letters = useMemo(
    () => ({ all: [...local, ...remote], local, remote })[source],
    [local, remote, source],
  );
  // It outlives its row, so that the pane goes on to show how the retry fared.
  const [selected, select] = useState<Letter | null>(null);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const [question, ask] = useState<Question | null>(null);
  const chosen = letters.filter((letter) => ticked.has(letter.key) && isDead(letter));
  const providerKnown = readings.length > 0 && readings.every(({ readAt }) => readAt);

  function tick(some: Letter[], on: boolean) {
    setTicked((before) => {
      const after = new Set(before);
      for (const { key } of some) {
        if (on) after.add(key);
        else after.delete(key);
      }
      return after;
    });
  }

  function retryNow(some: LocalLetter[]) {
    tick(some, false);
    return retry(some);
  }

  function pane(letter: Letter) {
    const close = () => select(null);
    if (!isLocal(letter)) {
      const listed = remote.find(({ key }) => key === letter.key);
      return <ProviderPane letter={listed ?? letter} gone={!listed} onAsk={ask} onClose={close} />;
    }
    const actions = {
      retry: () => retryNow([letter]),
      discard: () => ask({ action: "discard", letters: [letter] }),
    };
    return (
      <EventPane
        eventKey={letter.local.event.key}
        deadLetter={local.some(({ key }) => key === letter.key) ? actions : undefined}
        onClose={close}
      />
    );
  }

  const there = remote.filter(isDead).length;
  // What has not been read whole is at least that many, or else has no figure at all.
  const atLeast = (amount: number) => (amount > 0 ? `${count(amount)}+` : "");
  const all = local.length + there;
  const sources: [Source, string][] = [
    ["all", `All ${providerKnown || readings.length === 0 ? count(all) : atLeast(all)}`],
    ["local", `In Creel ${count(local.length)}`],
    ["remote", `At the provider ${providerKnown ? count(there) : atLeast(there)}`],
  ];
  const tabs = sources.map(([value, label]) => (
    <button
      key={value}
      type="button"
      className="letter-source"
      aria-pressed={value === source}
      onClick={() => setSource(value)}
    >
      {label}
    </button>
  ));

  const list = (
    <>
      {error && <ErrorCallout error={error} />}
      {source !== "local" && <ProviderNotes readings={readings} />}
      {letters.length > 0 ? (
        <DeadLetterList
          letters={letters}
          selected={selected?.key}
          ticked={ticked}
          onSelect={select}
          onTick={tick}
          onRetry={retryNow}
          onAsk={ask}
        />
      ) : (
        loaded && <NoLetters source={source} providerKnown={providerKnown} />
      )}
      <ActionBar chosen={chosen} onRetry={retryNow} onAsk={ask} />
    </>
  );

  return (
    <Screen title="Dead letters" note={loaded && tabs} tools={<ProviderAge readings={readings} />}>
      <SplitPane list={list} detail={selected && pane(selected)} />
      {question && (
        <Confirm
          question={question}
          onStart={(some) => tick(some, false)}
          onClose={() => ask(null)}
        />
      )}
    </Screen>
  );
}

function NoLetters({ source, providerKnown }: { source: Source; providerKnown: boolean }) {
  if (source === "remote") {
    return (
      providerKnown && (
        <Empty icon={CircleCheck} title="No dead letters at the provider">
          A message that nobody pulls before it expires shows here, for you to requeue.
        </Empty>
      )
    );
  }
  const title = source === "all" && providerKnown ? "No dead letters" : "No dead letters in Creel";
  return (
    <Empty icon={CircleCheck} title={title}>
      When your handler fails on an event at every attempt, Creel keeps it here for you to retry,
      and goes on with the next.
    </Empty>
  );
}
