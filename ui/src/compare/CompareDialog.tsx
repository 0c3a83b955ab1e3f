import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { call, callUntil } from "../backend/tauri";
import type { CreelError, EventDetail, EventKey } from "../backend/types";
import { pairColours } from "../body/highlight";
import { type Readings, readBody } from "../body/useReading";
import { COLOURS } from "../body/viewer";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Modal } from "../components/Modal";
import { Status, Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { ViewSwitch } from "../components/ViewSwitch";
import { moment } from "../format/time";
import { eventTitle, forwardLook } from "../looks/events";
import { DiffView } from "./DiffView";
import { type Side, warmUp } from "./merge";
import { usePages } from "./usePages";
import "./compare.css";

type Part = "body" | "raw" | "headers";

interface Compared extends EventDetail {
  body: Readings;
}

type Pair = [left: Compared, right: Compared];

const PARTS: [Part, string][] = [
  ["body", "Body"],
  ["raw", "Raw body"],
  ["headers", "Headers"],
];
const HEADER_COLOURS = pairColours(": ");

const SIDES: Record<Part, (compared: Compared) => Side> = {
  body: ({ body: { readable } }) => ({ text: readable.pretty, colours: COLOURS[readable.kind] }),
  raw: ({ body }) => ({ text: body.stored.raw, colours: COLOURS.text }),
  headers: ({ headers }) => ({
    // By name, as the order of different headers means nothing.
    text: headers
      .toSorted(([a], [b]) => a.localeCompare(b))
      .map((header) => header.join(": "))
      .join("\n"),
    colours: HEADER_COLOURS,
  }),
};

interface Props {
  left: EventKey;
  right: EventKey;
  onClose: () => void;
}

export function CompareDialog({ left, right, onClose }: Props) {
  const [part, setPart] = useState<Part>("body");
  const { data: pair, error } = useQuery({
    queryKey: ["compare", left, right],
    // One after the other, so that two workers do not take the page's own core.
    queryFn: async ({ signal }): Promise<Pair> => [
      await load(left, signal),
      await load(right, signal),
    ],
    structuralSharing: false,
  });
  const close = <Button onClick={onClose}>Close</Button>;

  return (
    <Modal title="Compare two events" onClose={onClose}>
      <div className="compare-parts cluster dim">
        <ViewSwitch views={PARTS} value={part} onChange={setPart} />
      </div>
      {pair ? (
        <>
          <div className="compare-headings">
            <Heading {...pair[0]} />
            <Heading {...pair[1]} />
          </div>
          <Differences pair={pair} part={part} close={close} />
        </>
      ) : (
        <Waiting words="Reading both…" error={error} close={close} />
      )}
    </Modal>
  );
}

interface DifferencesProps {
  pair: Pair;
  part: Part;
  close: ReactNode;
}

function Differences({ pair, part, close }: DifferencesProps) {
  const [one, other] = pair;
  const [showsAll, setShowsAll] = useState(false);
  const left = useMemo(() => SIDES[part](one), [part, one]);
  const right = useMemo(() => SIDES[part](other), [part, other]);
  const name = [one.event.key, other.event.key, part];
  const { data: pages, error } = usePages(name, left.text, right.text);
  const { data: likeness, error: failure } = useLikeness(
    pair,
    part === "headers",
    pages !== undefined,
  );
  useEffect(() => {
    if (pages) return;
    const timer = setTimeout(warmUp, 0, left);
    return () => clearTimeout(timer);
  }, [pages, left]);
  if (!pages || failure)
    return <Waiting words="Comparing…" error={error ?? failure} close={close} />;
  return (
    <DiffView key={part} {...{ left, right, pages, showsAll, likeness }} onShowAll={setShowsAll}>
      {close}
    </DiffView>
  );
}

function Waiting(props: { words: string; error: CreelError | null; close: ReactNode }) {
  const { words, error, close } = props;
  return (
    <>
      <div className="modal-body grow">
        {error ? <ErrorCallout error={error} /> : <p className="dim slow">{words}</p>}
      </div>
      <footer className="modal-footer">{close}</footer>
    </>
  );
}

async function load(key: EventKey, signal: AbortSignal): Promise<Compared> {
  const detail = await call("event", { key });
  return { ...detail, body: await readBody(key, detail.content_type, signal) };
}

/**
 * The engine's sentence if the two have the same values, null if they do not, and undefined until
 * it has said. Lines can differ where the values do not, and can look the same where bytes differ.
 */
function useLikeness([one, other]: Pair, of_headers: boolean, enabled: boolean) {
  const args = { before: one.event.key, after: other.event.key, of_headers };
  return useQuery({
    queryKey: ["compare", "likeness", args],
    queryFn: ({ signal }) => callUntil(signal, "likeness", args),
    staleTime: Number.POSITIVE_INFINITY,
    enabled,
  });
}

function Heading({ event }: EventDetail) {
  const now = useNow();
  return (
    <div>
      <div className="cluster">
        <h3 className="clip">{eventTitle(event)}</h3>
        {event.origin !== "pulled" && <Tag>{event.origin}</Tag>}
        <Status {...forwardLook(event, now)} />
      </div>
      <p className="clip dim">
        {moment(event.occurred_at ?? event.received_at, now)} · <code>{event.id ?? event.key}</code>
      </p>
    </div>
  );
}
