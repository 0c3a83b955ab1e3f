import { useQuery } from "@tanstack/react-query";
import { askWorker } from "../body/worker";
import { comparePages, type Page } from "./pages";

/** Below this, comparing is quicker than starting a worker. */
const LARGE_CHARACTERS = 16 * 1024;

/** `name` stands for the two texts, which are too long to be a key. */
export function usePages(name: string[], left: string, right: string) {
  return useQuery({
    queryKey: ["compare", "pages", ...name],
    queryFn: ({ signal }) => {
      const worker = new Worker(new URL("./pages.worker.ts", import.meta.url));
      return askWorker<Page[]>(worker, [left, right], signal);
    },
    initialData: () =>
      left.length + right.length < LARGE_CHARACTERS ? comparePages(left, right) : undefined,
    staleTime: Number.POSITIVE_INFINITY,
    structuralSharing: false,
  });
}
