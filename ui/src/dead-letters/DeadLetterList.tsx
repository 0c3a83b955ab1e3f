import { useVirtualizer } from "@tanstack/react-virtual";
import { useCallback, useRef } from "react";
import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { NewestButton } from "../components/list/NewestButton";
import { useNow } from "../components/useNow";
import { abridge } from "../format/abridge";
import { count, plural } from "../format/amount";
import { age } from "../format/time";
import type { Question } from "./Confirm";
import type { Group } from "./groups";
import { isDead, isFailed, isLocal, type Letter, messagesIn } from "./letters";
import { heightOf, useSteadyLines } from "./useSteadyLines";
import "./dead-letters.css";

interface Props {
  letters: Letter[];
  selected: string | undefined;
  ticked: ReadonlySet<string>;
  onSelect: (letter: Letter) => void;
  onTick: (letters: Letter[], on: boolean) => void;
  onRetry: (letters: Letter[]) => Promise<void>;
  onAsk: (question: Question) => void;
}

export function DeadLetterList(props: Props) {
  const { letters: all, selected = null, ticked, onSelect, onTick, ...actions } = props;
  const now = useNow();
  const scroller = useRef<HTMLDivElement>(null);
  const {
    shown: letters,
    lines,
    unseen,
    showNewest,
  } = useSteadyLines(all, scroller, selected, onSelect);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    // A new function for new lines is what makes the virtualizer ask for their heights again.
    getItemKey: useCallback((index: number) => lines[index]?.key ?? index, [lines]),
    estimateSize: (index) => heightOf(lines[index]),
    overscan: 8,
  });

  useCommand("tickAll", () =>
    onTick(letters.filter(isDead), !letters.some(({ key }) => ticked.has(key))),
  );
  useCommand("tick", () => {
    const letter = letters.find(({ key }) => key === selected);
    if (letter) onTick([letter], !ticked.has(letter.key));
  });

  const tickBox = (label: string, some: Letter[]) =>
    some.length === 0 ? (
      <span />
    ) : (
      <input
        type="checkbox"
        aria-label={label}
        checked={some.every(({ key }) => ticked.has(key))}
        onChange={(event) => onTick(some, event.target.checked)}
      />
    );

  return (
    <div className="live-list">
      <div className="row row-heading letter-row">
        {tickBox("Select all", letters.filter(isDead))}
        <div className="letter-cells">
          <span>Type</span>
          <span>Endpoint</span>
          <span>Dead since</span>
          <span className="letter-answer">Last answer</span>
        </div>
      </div>
      {unseen > 0 && <NewestButton unseen={unseen} onClick={showNewest} />}
      <div ref={scroller} className="rows">
        <div style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start: top, size: height }) => {
            const line = lines[index];
            if (!line) return null;
            if ("group" in line) {
              const { reason, place, letters } = line.group;
              return (
                <div key={line.key} className="letter-group" style={{ top, height }}>
                  <h3 className="clip">{reason}</h3>
                  <span className="grow clip dim">
                    {abridge(place)} · {plural(letters.length, "event")}
                  </span>
                  <GroupAction group={line.group} {...actions} />
                </div>
              );
            }
            const { letter } = line;
            const current = line.key === selected;
            return (
              <div
                key={line.key}
                className={current ? "row letter-row selected" : "row letter-row"}
                style={{ top }}
              >
                {tickBox(`Select ${letter.type}`, [letter].filter(isDead))}
                <button
                  type="button"
                  className="letter-cells"
                  aria-current={current}
                  onClick={() => onSelect(letter)}
                >
                  <code className="clip">{letter.type}</code>
                  <span className="name clip">{letter.endpoint}</span>
                  <span>{letter.deadSince ? age(letter.deadSince, now) : "Unknown"}</span>
                  <code className="letter-answer clip dim">{letter.lastAnswer}</code>
                </button>
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

function GroupAction({
  group,
  onRetry,
  onAsk,
}: { group: Group } & Pick<Props, "onRetry" | "onAsk">) {
  const local = group.letters.filter(isLocal);
  if (local.length > 0) {
    return <Button onClick={() => onRetry(local)}>Retry {count(local.length)}</Button>;
  }
  const failed = group.letters.filter(isFailed);
  if (failed.length > 0) return <Button onClick={() => onRetry(failed)}>Send to my handler</Button>;
  const letters = messagesIn("dead", group.letters);
  return (
    letters.length > 0 && (
      <Button onClick={() => onAsk({ action: "requeue", letters })}>
        Requeue {count(letters.length)}
      </Button>
    )
  );
}
