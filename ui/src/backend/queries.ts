// The engine sends hints, never data. A query's first key is the topic whose hints refresh it.
import { QueryClient, timeoutManager, useQuery } from "@tanstack/react-query";
import { call, onChange } from "./tauri";
import type { Change, CreelError, Overview } from "./types";
import { repeatWhileVisible, whileVisible } from "./visibility";

declare module "@tanstack/react-query" {
  interface Register {
    defaultError: CreelError;
  }
}

const TOPICS = [
  "overview",
  "events",
  "counts",
  "dead-letters",
  "deliveries",
  "accounts",
  "sandbox",
  "schemes",
] as const;

type Topic = (typeof TOPICS)[number];

const AGEING_MS = 30_000;
/** Counting reads every match, so it then waits this many times as long as it took. */
const COUNTS_DELAY_FACTOR = 8;
/** Nobody can read what changes more often, and each round leaves garbage to collect. */
const MIN_REST_MS = 200;
const MAX_REST_MS = 3000;

// This makes every query's `refetchInterval` rest while the window is hidden.
const intervals = new Map<number, () => void>();
let intervalsSet = 0;
timeoutManager.setTimeoutProvider<number>({
  setTimeout: (work, ms) => window.setTimeout(work, ms),
  clearTimeout: (id) => clearTimeout(id),
  setInterval(work, ms) {
    intervals.set(++intervalsSet, repeatWhileVisible(work, ms));
    return intervalsSet;
  },
  clearInterval(id = 0) {
    intervals.get(id)?.();
    intervals.delete(id);
  },
});

export const queryClient = new QueryClient({
  defaultOptions: {
    // Nothing is cached for a closed view, because it would show old data as current when it opens
    // again.
    queries: { networkMode: "always", retry: false, gcTime: 0, refetchOnWindowFocus: false },
    mutations: { networkMode: "always", gcTime: 0 },
  },
});

export function useOverview() {
  return useQuery({
    queryKey: ["overview"],
    queryFn: () => call("overview").then(withSandboxLast),
    // States change over time, and a process that dies sends no hint. An engine that failed to open
    // is not retried, because each try may show the keychain's prompt.
    refetchInterval: (query) => (query.state.data ? 1000 : false),
  });
}

/** Real endpoints come first, even for a user who began with the sandbox. */
function withSandboxLast(overview: Overview): Overview {
  const order = (a: { sandbox: boolean }, b: { sandbox: boolean }) =>
    Number(a.sandbox) - Number(b.sandbox);
  const { endpoints, accounts } = overview;
  return { ...overview, endpoints: endpoints.toSorted(order), accounts: accounts.toSorted(order) };
}

/** Resolves once it is listening, or at once if the window is hidden. */
export async function followChanges(): Promise<void> {
  // What matches a query such as since:1h changes with no hint.
  repeatWhileVisible(() => Promise.all([refresh("events"), refresh("counts")]), AGEING_MS);
  let listening: Promise<() => void> | undefined;
  // The shell sends no hints to a page that is not listening.
  whileVisible((isBack) => {
    const started = onChange(refreshChanged);
    if (isBack) void started.then(() => Promise.all(TOPICS.map(refresh)));
    listening = started;
    return () => started.then((stop) => stop());
  });
  await listening;
}

function refreshChanged(change: Change): void {
  refresh("overview");
  if (change.settings || change.events || change.forwards) {
    refresh("events");
    refresh("counts");
  }
  // A delivery also says what became of its event here.
  if (change.deliveries || change.settings || change.events || change.forwards) {
    refresh("deliveries");
  }
  if (change.deliveries || change.accounts || change.settings || change.events || change.forwards) {
    refresh("dead-letters");
  }
  if (change.settings) {
    refresh("sandbox");
    refresh("schemes");
  }
  // An account's lists also say which endpoints Creel pulls, and which requeues have arrived.
  if (change.accounts || change.settings || change.events) refresh("accounts");
}

const refreshing = new Set<Topic>();
const outdated = new Set<Topic>();

/**
 * Fetches a topic's visible queries again. It does one round at a time and then waits as long as
 * the round took, so that a flood of hints can neither starve a slow query nor block the window.
 */
export async function refresh(topic: Topic): Promise<void> {
  outdated.add(topic);
  if (refreshing.has(topic)) return;
  refreshing.add(topic);
  const filter = { queryKey: [topic] };
  while (outdated.delete(topic)) {
    // A request that is already in flight may be older than the change.
    if (queryClient.isFetching(filter) > 0) outdated.add(topic);
    const started = performance.now();
    await queryClient.invalidateQueries(filter, { cancelRefetch: false });
    const rest = (performance.now() - started) * (topic === "counts" ? COUNTS_DELAY_FACTOR : 1);
    const restMs = Math.min(Math.max(rest, MIN_REST_MS), MAX_REST_MS);
    await new Promise((resolve) => setTimeout(resolve, restMs));
  }
  refreshing.delete(topic);
}
