import { useState } from "react";
import type { CheckedRequest } from "../../backend/types";
import { Differences } from "../../components/Differences";
import { RowList } from "../../components/list/RowList";
import { Status, Tag } from "../../components/Status";
import { count } from "../../format/amount";
import { elapsed } from "../../format/time";
import { answerLook, nameOf } from "../looks";
import { Sentence } from "./Sentence";
import { TypeName } from "./TypeName";

/** The orderly run. It opens at the first request that failed. */
export function RequestsTab({ requests }: { requests: CheckedRequest[] }) {
  const firstFailed = requests.findIndex(({ mismatch }) => mismatch !== null);
  const [selected, select] = useState(Math.max(firstFailed, 0));
  const request = requests[selected];
  return (
    <>
      <RowList
        label="Requests, in order"
        rows={requests}
        columns="request-row"
        headings={HEADINGS}
        cells={cells}
        selected={selected}
        onSelect={select}
      />
      {request && <RequestDetail request={request} />}
    </>
  );
}

const HEADINGS = ["#", "Type", "Answer", "Reply"].map((word) => <span key={word}>{word}</span>);

function cells(request: CheckedRequest) {
  const { index, mismatch, reply } = request;
  return (
    <>
      <span className="dim">{count(index + 1)}</span>
      <TypeName request={request} />
      <Status {...answerLook(request, mismatch === null)} />
      {mismatch === null ? (
        <code className="clip dim">{reply}</code>
      ) : (
        <span className="clip">
          <Sentence>{mismatch}</Sentence>
        </span>
      )}
    </>
  );
}

function RequestDetail({ request }: { request: CheckedRequest }) {
  const { id, mismatch, differences, is_updated, duration_ms, fault, reply } = request;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it.
    <section className="request-detail stack" aria-label="Selected request" tabIndex={0}>
      <header className="cluster">
        <h3 className="clip">{nameOf(request)}</h3>
        <code className="grow clip dim">{id}</code>
        {is_updated && <Tag>Recorded</Tag>}
        <span className="dim">{elapsed(duration_ms)}</span>
      </header>
      {mismatch !== null && (
        <p className="bad">
          <Sentence>{mismatch}</Sentence>
        </p>
      )}
      <Differences differences={differences} headings={["Field", "Expected", "Answered"]} />
      {fault && !mismatch?.includes(fault) && <p className="bad">{fault}</p>}
      {reply && <pre className="printed">{reply}</pre>}
      {!fault && !reply && <p className="dim">The reply has no body.</p>}
    </section>
  );
}
