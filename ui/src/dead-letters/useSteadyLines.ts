import { type RefObject, useEffect, useMemo, useRef } from "react";
import { useCommand } from "../commands/useCommand";
import { neighbourOf, offsetsOf, scrollToRow, useSteadyScroll } from "../components/list/steady";
import { useHeldBack } from "../components/list/useHeldBack";
import { groupedLines, type Line } from "./groups";
import type { Letter } from "./letters";

const [GROUP_HEIGHT, LETTER_HEIGHT] = [42, 28];

export const heightOf = (line: Line | undefined) =>
  line && "group" in line ? GROUP_HEIGHT : LETTER_HEIGHT;

/** The lines of the list, which hold still while a letter is selected, and the keys that move in it. */
export function useSteadyLines(
  letters: Letter[],
  scroller: RefObject<HTMLElement | null>,
  selected: string | null,
  onSelect: (letter: Letter) => void,
) {
  const { shown, unseen, showAll } = useHeldBack(letters, selected !== null);
  const lines = useMemo(() => groupedLines(shown), [shown]);
  const offsets = useMemo(() => offsetsOf(lines, heightOf), [lines]);
  const inOrder = useMemo(
    () => lines.flatMap((line) => ("letter" in line ? [line.letter] : [])),
    [lines],
  );
  useSteadyScroll(scroller, offsets, selected, (scroller.current?.scrollTop ?? 0) > 0);

  // A letter that is retried leaves the list, and the next key has to start from where it was.
  const lastWithSelected = useRef(inOrder);
  useEffect(() => {
    if (selected !== null && offsets.has(selected)) lastWithSelected.current = inOrder;
  });

  function move(step: number) {
    const earlier = lastWithSelected.current;
    const scrolled = scroller.current?.scrollTop ?? 0;
    const letter =
      selected !== null && earlier.some(({ key }) => key === selected)
        ? neighbourOf(selected, step, earlier, inOrder)
        : inOrder.find(({ key }) => (offsets.get(key) ?? 0) >= scrolled);
    if (!letter) return;
    onSelect(letter);
    scrollToRow(scroller.current, offsets.get(letter.key) ?? 0, LETTER_HEIGHT);
  }

  function showNewest() {
    scroller.current?.scrollTo({ top: 0 });
    showAll();
  }
  useCommand("next", () => move(1));
  useCommand("previous", () => move(-1));
  useCommand("newest", showNewest);

  return { shown, lines, unseen, showNewest };
}
