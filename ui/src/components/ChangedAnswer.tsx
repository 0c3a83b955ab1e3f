import type { AnswerChange } from "../backend/types";
import { Differences } from "./Differences";

/** How a handler's answer differs from its previous answer to the same event. */
export function ChangedAnswer({ change }: { change: AnswerChange }) {
  const [before, after] = [change.status_before, change.status_after].map(
    (status) => status ?? "no answer",
  );
  return (
    <div className="changed-answer">
      <p>
        {before === after
          ? `The status is still ${after}, and the reply changed.`
          : `The answer changed from ${before} to ${after}.`}
      </p>
      <Differences
        isNeutral
        differences={change.differences}
        headings={["In the reply", "Before", "Now"]}
      />
    </div>
  );
}
