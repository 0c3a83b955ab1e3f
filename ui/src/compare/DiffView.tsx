import type { MergeView } from "@codemirror/merge";
import { ChevronDown, ChevronUp } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Button } from "../components/Button";
import { CheckField, Select } from "../components/fields";
import { count, plural } from "../format/amount";
import { createMerge, goToDifference, type Side } from "./merge";
import type { Page } from "./pages";

interface Props {
  left: Side;
  right: Side;
  pages: Page[];
  /** Says that the values are the same. It is null if they are not, and undefined until known. */
  likeness: string | null | undefined;
  showsAll: boolean;
  onShowAll: (showsAll: boolean) => void;
  /** The end of the footer. */
  children: ReactNode;
}

/** The index of a page, and of the difference on it that the user has stepped to. */
interface Place {
  page: number;
  difference?: number;
}

const LOOK_ALIKE = "They look the same, but differ in bytes that are not text. See each as Hex.";

export function DiffView({ left, right, pages, likeness, showsAll, onShowAll, children }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [shown, setShown] = useState<{ merge: MergeView; page: Page }>();
  const [place, setPlace] = useState<Place>({ page: placeOf(0, pages).page });
  const page = pages[place.page];
  const total = differencesIn(pages);
  const isAlike = total === 0;

  // Making the editors and laying them out are both slow, so input gets a turn before each.
  useEffect(() => {
    if (!page) return;
    let unshown: MergeView | undefined;
    let timer = setTimeout(() => {
      const merge = createMerge(left, right, page, showsAll || isAlike);
      unshown = merge;
      timer = setTimeout(() => {
        unshown = undefined;
        setShown({ merge, page });
      });
    });
    return () => {
      clearTimeout(timer);
      unshown?.destroy();
    };
  }, [left, right, page, showsAll, isAlike]);

  useLayoutEffect(() => {
    if (!shown) return;
    host.current?.append(shown.merge.dom);
    return () => shown.merge.destroy();
  }, [shown]);

  useLayoutEffect(() => {
    if (shown && shown.page === page && place.difference !== undefined) {
      goToDifference(shown.merge, place.difference);
    }
  }, [shown, page, place]);

  const isStepping = place.difference !== undefined;
  const current = differencesIn(pages.slice(0, place.page)) + (place.difference ?? 0);
  const stepTo = (index: number) => setPlace(placeOf((index + total) % total, pages));
  const standing = isStepping
    ? `Difference ${count(current + 1)} of ${count(total)}`
    : plural(total, "difference");
  const alike = likeness === null ? LOOK_ALIKE : (likeness ?? "Comparing…");
  return (
    <>
      <div ref={host} className="code-view diff-view" data-stepping={isStepping} />
      {!isAlike && likeness && <p className="compare-likeness dim">{likeness}</p>}
      <footer className="modal-footer cluster">
        <output>{isAlike ? alike : standing}</output>
        {!isAlike && (
          <>
            <Button
              command="previousDifference"
              aria-label="Previous difference"
              data-repeatable
              onClick={() => stepTo(current - 1)}
            >
              <ChevronUp />
            </Button>
            <Button
              command="nextDifference"
              aria-label="Next difference"
              data-repeatable
              onClick={() => stepTo(isStepping ? current + 1 : current)}
            >
              <ChevronDown />
            </Button>
            <CheckField label="Show unchanged lines" value={showsAll} onChange={onShowAll} />
          </>
        )}
        {pages.length > 1 && (
          <Select
            label="Page"
            value={String(place.page)}
            options={pages.map(({ differences }, index) => ({
              value: String(index),
              label: `Page ${count(index + 1)} of ${count(pages.length)}: ${plural(differences, "difference")}`,
            }))}
            onChange={(index) => setPlace({ page: Number(index) })}
          />
        )}
        <span className="grow" />
        {children}
      </footer>
    </>
  );
}

const differencesIn = (pages: Page[]) => pages.reduce((sum, page) => sum + page.differences, 0);

/** Where the difference with that index is, or else the first page. */
function placeOf(index: number, pages: Page[]): Place {
  let difference = index;
  for (const [page, { differences }] of pages.entries()) {
    if (difference < differences) return { page, difference };
    difference -= differences;
  }
  return { page: 0 };
}
