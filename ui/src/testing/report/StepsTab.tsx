import { Fragment, useEffect, useRef } from "react";
import { call } from "../../backend/tauri";
import type { ChaosFailure, StepOutcome, Stepping } from "../../backend/types";
import { Button } from "../../components/Button";
import { ErrorCallout } from "../../components/Callout";
import { Status } from "../../components/Status";
import { elapsed } from "../../format/time";
import { answerLook, STANDINGS } from "../looks";
import { changeRun } from "../queries";
import { stopRun } from "../runs";
import { AtOnce } from "./OrderDrawing";
import { type Placed, place } from "./order";
import { RequestLine } from "./RequestLine";

export interface StepsProps {
  /** The scenario's place in the run. */
  scenario: number;
  failure: ChaosFailure;
  hasReset: boolean;
  /** Set while this failure is being stepped through. */
  stepping: Stepping | null;
  /** Whether a reset or a step is waiting for the handler. */
  isWaiting: boolean;
  /** Whether other scenarios are still being tested. */
  isRunning: boolean;
}

/** Sends the failing order again, one step at a time. */
export function StepsTab(props: StepsProps) {
  const { failure, hasReset, stepping, isWaiting } = props;
  const done = stepping?.done ?? [];
  // The reset comes first, and has no requests.
  const steps = [[], ...place(failure.steps)];
  const reset = hasReset ? "Reset" : "Start, with no reset command";
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it. */}
      <ol className="steps" aria-label="Steps" tabIndex={0}>
        {steps.map((step, number) => (
          <Step
            key={step[0]?.row ?? "reset"}
            title={number === 0 ? reset : `Step ${number}`}
            placed={step}
            outcome={done[number]}
            isNext={stepping !== null && number === done.length}
            isLatest={number === done.length - 1}
            isWaiting={isWaiting}
          />
        ))}
      </ol>
      {stepping?.problem && <ErrorCallout error={stepping.problem} />}
      <StepBar {...props} />
    </>
  );
}

function StepBar({ scenario, failure, hasReset, stepping, isWaiting, isRunning }: StepsProps) {
  const [next, last] = [stepping?.done.length ?? 0, failure.steps.length];
  const hasNext = next > 0 && next <= last;

  async function start() {
    await call("stop_tests");
    await changeRun(call("start_stepping", { scenario }));
  }
  function advice() {
    if (isRunning) return "Wait for the run to end, or stop it.";
    if (isWaiting && hasNext) return "There is no time limit.";
    if (next > last) return "All steps have been sent.";
    return stepping ? "" : "Set a breakpoint in your handler. Creel waits as long as it takes.";
  }

  const first = hasReset ? "Reset and start" : "Start";
  return (
    <div className="foot-bar">
      {/* One button, so that it keeps the focus from the reset to the last step. */}
      <Button
        kind={next > last ? "plain" : "primary"}
        command={next > last ? "restartSteps" : "nextStep"}
        disabled={isRunning}
        busy={isWaiting}
        onClick={hasNext ? () => changeRun(call("send_next_step")) : start}
      >
        {hasNext ? `Send step ${next} of ${last}` : next > last ? "Start again" : first}
      </Button>
      <span className="grow clip dim">{advice()}</span>
      {hasNext && (
        <Button command="restartSteps" onClick={start}>
          Start again
        </Button>
      )}
      {stepping && (
        <Button command={isWaiting ? undefined : "stopTests"} onClick={stopRun}>
          {next > last ? "Clear" : "Cancel"}
        </Button>
      )}
    </div>
  );
}

interface StepProps {
  title: string;
  placed: Placed[];
  outcome: StepOutcome | undefined;
  isNext: boolean;
  isLatest: boolean;
  isWaiting: boolean;
}

function Step({ title, placed, outcome, isNext, isLatest, isWaiting }: StepProps) {
  const element = useRef<HTMLLIElement>(null);
  const isSending = isNext && isWaiting;
  useEffect(() => {
    if (isLatest || isSending) element.current?.scrollIntoView({ block: "nearest" });
  }, [isLatest, isSending]);

  const answers = outcome?.requests.toSorted((a, b) => a.index - b.index);
  return (
    <li ref={element} aria-current={isNext ? "step" : undefined}>
      <header className="cluster">
        <h3>{title}</h3>
        {placed.length > 1 && <AtOnce />}
        {isSending && (
          <Status {...STANDINGS.waiting} tone="warning" label="Waiting for the handler" />
        )}
        {outcome && placed.length === 0 && <Status {...STANDINGS.passed} label="Done" />}
      </header>
      {placed.map(({ row, request, twist }, place) => {
        const answer = answers?.[place];
        return (
          <Fragment key={row}>
            <RequestLine request={request} twist={twist}>
              {answer && <span className="hint">{elapsed(answer.duration_ms)}</span>}
              {answer && <Status {...answerLook(answer)} />}
            </RequestLine>
            {answer?.fault && <p className="bad">{answer.fault}</p>}
            {answer?.reply && <Printed label="Reply" text={answer.reply} />}
          </Fragment>
        );
      })}
      {typeof outcome?.state === "string" && <Printed label="State" text={outcome.state} />}
    </li>
  );
}

function Printed({ label, text }: { label: string; text: string }) {
  return (
    <div className="step-part">
      <span className="hint">{label}</span>
      {text.trim() ? <pre className="printed">{text}</pre> : <span className="dim">Empty</span>}
    </div>
  );
}
