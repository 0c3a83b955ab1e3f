import { Zap } from "lucide-react";
import type { ChaosFailure, SentRequest } from "../../backend/types";
import { Status } from "../../components/Status";
import { answerLook, isAccepted } from "../looks";
import { type Placed, place } from "./order";
import { RequestLine } from "./RequestLine";

/** The two orders side by side. A line joins each request to its place in the orderly run. */
export function OrderDrawing({ failure: { orderly, steps } }: { failure: ChaosFailure }) {
  const placed = place(steps);
  return (
    <div className="orders">
      <section aria-label="In order">
        <h3>In order</h3>
        <ol>
          {orderly.map((request) => (
            <li key={request.index}>
              <Line request={request} twist={null} />
            </li>
          ))}
        </ol>
      </section>
      <Threads orderly={orderly} placed={placed.flat()} />
      <section aria-label="Failing order">
        <h3>Failing order</h3>
        <ol>
          {placed.map((step) => (
            <li key={step[0]?.row} className={step.length > 1 ? "at-once" : undefined}>
              {step.map(({ row, ...line }) => (
                <Line key={row} {...line} />
              ))}
              {step.length > 1 && <AtOnce />}
            </li>
          ))}
        </ol>
      </section>
    </div>
  );
}

export function AtOnce() {
  return <Status tone="warning" icon={Zap} label="At once" />;
}

/** Most answers are a 2xx, so only the others are shown. */
function Line({ request, twist }: Omit<Placed, "row">) {
  return (
    <RequestLine request={request} twist={twist}>
      {!isAccepted(request) && <Status {...answerLook(request)} />}
    </RequestLine>
  );
}

/** Its unit of height is one line, which the style sheet stretches. */
function Threads({ orderly, placed }: { orderly: SentRequest[]; placed: Placed[] }) {
  const rows = Math.max(orderly.length, placed.length);
  const rowOf = new Map(orderly.map(({ index }, row) => [index, row]));
  return (
    <svg
      viewBox={`0 -0.5 2 ${rows}`}
      preserveAspectRatio="none"
      style={{ height: `calc(${rows} * var(--pitch))` }}
      aria-hidden="true"
    >
      {placed.map(({ request, row, twist }) => {
        const from = rowOf.get(request.index);
        const curve = `M 0 ${from} C 1 ${from} 1 ${row} 2 ${row}`;
        return from !== undefined && <path key={row} d={curve} data-twist={twist} />;
      })}
    </svg>
  );
}
