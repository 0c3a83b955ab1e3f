import { useQuery } from "@tanstack/react-query";
import { GitCompareArrows, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { call } from "../../backend/tauri";
import type { AnswerTally, ReplayId, ReplayProgress } from "../../backend/types";
import { Button } from "../../components/Button";
import { announce, unpin } from "../../components/Toasts";
import { count, plural } from "../../format/amount";
import { useWorkspace } from "../../state/workspace";
import { ChangedAnswers } from "./ChangedAnswers";

/** Says how a replay ended. It stays only if there is something to look at. */
export function FinishedReplay({ what, progress }: { what: string; progress: ReplayProgress }) {
  const { id, dead, skipped } = progress;
  const { show } = useWorkspace();
  const [showsChanges, setShowsChanges] = useState(false);
  const { data: tally, isPending } = useQuery({
    queryKey: ["changed answers", id, "tally"],
    queryFn: () => call("count_changed_answers", { id }),
  });
  const changed = tally?.changed ?? 0;
  const ending = skipped > 0 ? "ended early" : "finished";
  const title = `${what} ${dead > 0 ? "finished with failures" : ending}`;
  const outcome = describe(progress, tally);
  const isAllSaid = !isPending && dead === 0 && changed === 0;
  useEffect(() => {
    if (!isAllSaid) return;
    unpin(id);
    announce(title, outcome);
  }, [id, isAllSaid, title, outcome]);

  if (isPending || isAllSaid) return null;
  return (
    <Ended id={id} title={title} isBad={dead > 0}>
      <p className="dim">{outcome}</p>
      <div className="cluster">
        {dead > 0 && (
          <Button kind="link" onClick={() => show("deadLetters")}>
            Show dead letters
          </Button>
        )}
        {changed > 0 && (
          <Button kind="link" command="showChangedAnswers" onClick={() => setShowsChanges(true)}>
            Show what changed
          </Button>
        )}
      </div>
      {showsChanges && (
        <ChangedAnswers id={id} changed={changed} onClose={() => setShowsChanges(false)} />
      )}
    </Ended>
  );
}

export function Ended(props: { id: ReplayId; title: string; isBad: boolean; children: ReactNode }) {
  const { id, title, isBad, children } = props;
  return (
    <div className="toast" role="status">
      {isBad ? <TriangleAlert className="bad" /> : <GitCompareArrows className="dim" />}
      <div className="grow">
        <h2 className="toast-title">{title}</h2>
        {children}
      </div>
      <button type="button" className="icon-button" aria-label="Dismiss" onClick={() => unpin(id)}>
        <X />
      </button>
    </div>
  );
}

function describe({ ok, dead, skipped }: ReplayProgress, tally: AnswerTally | undefined): string {
  const parts = [
    `${plural(ok, "request")} accepted`,
    dead > 0 && `${count(dead)} failed`,
    skipped > 0 && `${count(skipped)} skipped`,
  ];
  const totals = `${parts.filter(Boolean).join(", ")}.`;
  if (!tally?.compared) return totals;
  if (tally.changed === 0) return `${totals} No answer changed.`;
  return `${totals} ${count(tally.changed)} of ${plural(tally.compared, "answer")} changed.`;
}
