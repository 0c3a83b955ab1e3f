import type { ChaosFailure } from "../../backend/types";
import { Button } from "../../components/Button";
import { Differences } from "../../components/Differences";
import { copy } from "../../components/Toasts";
import { count, plural } from "../../format/amount";
import { OrderDrawing } from "./OrderDrawing";

interface Props {
  failure: ChaosFailure;
  /** Runs the tests again with this seed. It is missing while that cannot be done. */
  onRepeat: ((seed: number) => unknown) | undefined;
}

export function FailureTab({ failure, onRepeat }: Props) {
  const { steps, shrunk_from, differences, seed, command } = failure;
  const sent = steps.flat().length;
  return (
    <div className="failure">
      <div>
        <OrderDrawing failure={failure} />
        {shrunk_from > sent && (
          <p className="hint">
            The run that failed had {plural(shrunk_from, "request")}. Creel shrank it to{" "}
            {count(sent)}, and it still fails.
          </p>
        )}
      </div>
      <Differences differences={differences} headings={["State", "In order", "Failing order"]} />
      <section className="stack" aria-label="Repeat it">
        <header className="cluster">
          <h3>Repeat it</h3>
          <span className="grow dim">Seed {seed}</span>
          {onRepeat && (
            <Button command="repeatSeed" onClick={() => onRepeat(seed)}>
              Run with this seed
            </Button>
          )}
          <Button command="copyTestCommand" onClick={() => copy("the command", command)}>
            Copy command
          </Button>
        </header>
        <pre className="printed command-words">
          {command.split(/(?<= )/).map((word, place) => (
            <span key={place}>{word}</span>
          ))}
        </pre>
      </section>
    </div>
  );
}
