import { CircleCheck } from "lucide-react";
import { useMemo, useState } from "react";
import { retry } from "../actions/deadLetters";
import type { DeadLetterCounts } from "../backend/types";
import { ErrorCallout } from "../components/Callout";
import { Empty } from "../components/Empty";
import { Screen } from "../components/Screen";
import { SplitPane } from "../components/SplitPane";
import { ViewSwitch } from "../components/ViewSwitch";
import { DeliveryPane } from "../deliveries/DeliveryPane";
import { useLogs } from "../deliveries/queries";
import { EventPane } from "../detail/EventPane";
import { count } from "../format/amount";
import { ActionBar } from "./ActionBar";
import { Confirm, type Question } from "./Confirm";
import { DeadLetterList } from "./DeadLetterList";
import { isDead, isFailed, isLocal, isRemote, type Letter } from "./letters";
import { ProviderAge, ProviderNotes } from "./ProviderNotes";
import { ProviderPane } from "./ProviderPane";
import { useLetters } from "./useLetters";

type Source = "all" | "local" | "remote";

export function DeadLettersScreen() {
  const { letters: all, counts, readings, error } = useLetters();
  const logs = useLogs();
  const [source, setSource] = useState<Source>("all");
  const letters = useMemo(
    () => (source === "all" ? all : all.filter((it) => isLocal(it) === (source === "local"))),
    [all, source],
  );
  // It outlives its row, so that the pane goes on to show how the retry fared.
  const [selected, select] = useState<Letter | null>(null);
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const [question, ask] = useState<Question | null>(null);
  const chosen = letters.filter((letter) => ticked.has(letter.key) && isDead(letter));
  const providerKnown = counts?.is_partial === false && readings.length + logs.length > 0;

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

  function retryNow(some: Letter[]) {
    tick(some, false);
    return retry(some);
  }

  function pane(letter: Letter) {
    const close = () => select(null);
    const listed = all.find(({ key }) => key === letter.key);
    if (isFailed(letter)) {
      const discard = () => ask({ action: "discard", letters: [letter] });
      return (
        <DeliveryPane
          deliveryKey={letter.delivery.key}
          onDiscard={listed ? discard : undefined}
          onClose={close}
        />
      );
    }
    if (isRemote(letter)) {
      const latest = listed && isRemote(listed) ? listed : letter;
      return <ProviderPane letter={latest} gone={!listed} onAsk={ask} onClose={close} />;
    }
    const actions = {
      retry: () => retryNow([letter]),
      discard: () => ask({ action: "discard", letters: [letter] }),
    };
    return (
      <EventPane
        eventKey={letter.local.event.key}
        deadLetter={listed ? actions : undefined}
        onClose={close}
      />
    );
  }

  const tabs = counts && (
    <ViewSwitch views={sourceTabs(counts, providerKnown)} value={source} onChange={setSource} />
  );

  const list = (
    <>
      {error && <ErrorCallout error={error} />}
      {source !== "local" && <ProviderNotes readings={readings} />}
      {letters.length > 0 ? (
        <DeadLetterList
          key={source}
          letters={letters}
          selected={selected?.key}
          ticked={ticked}
          onSelect={select}
          onTick={tick}
          onRetry={retryNow}
          onAsk={ask}
        />
      ) : (
        counts && <NoLetters source={source} providerKnown={providerKnown} />
      )}
      <ActionBar chosen={chosen} onRetry={retryNow} onAsk={ask} />
    </>
  );

  return (
    <Screen title="Dead letters" note={tabs} tools={<ProviderAge readings={readings} />}>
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

function sourceTabs(counts: DeadLetterCounts, providerKnown: boolean): [Source, string][] {
  const { local, at_provider: there, is_partial } = counts;
  // A list that has not been read completely shows a lower bound, or no figure.
  const atLeast = (amount: number) => (amount > 0 ? `${count(amount)}+` : "");
  return [
    ["all", `All ${is_partial ? atLeast(local + there) : count(local + there)}`],
    ["local", `In Creel ${count(local)}`],
    ["remote", `At the provider ${providerKnown ? count(there) : atLeast(there)}`],
  ];
}

function NoLetters({ source, providerKnown }: { source: Source; providerKnown: boolean }) {
  if (source === "remote") {
    return (
      providerKnown && (
        <Empty icon={CircleCheck} title="No dead letters at the provider">
          Messages that a provider could not deliver appear here, so that you can recover them.
        </Empty>
      )
    );
  }
  const title = source === "all" && providerKnown ? "No dead letters" : "No dead letters in Creel";
  return (
    <Empty icon={CircleCheck} title={title}>
      When your handler fails every attempt for an event, Creel keeps the event here for you to
      retry, and continues with the next one.
    </Empty>
  );
}
