import { EditorView } from "@codemirror/view";
import { useQuery } from "@tanstack/react-query";
import { useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { call } from "../../backend/tauri";
import type { SampleChoice, SampleEvent } from "../../backend/types";
import { stateOf } from "../../body/BodyViewer";
import { currentValue } from "../../body/cursor";
import type { Value } from "../../body/outline";
import { read } from "../../body/reading";
import { ErrorCallout } from "../../components/Callout";
import { Select } from "../../components/fields";

interface Props {
  choice: SampleChoice;
  /** Gets a setting that gives the picked value what it has now. */
  onPick: (setting: string) => void;
}

/** The bodies that would be sent next, and anything that is wrong with the user's values. */
export function SamplePreview({ choice, onPick }: Props) {
  const [index, setIndex] = useState(0);
  const { data, error } = useQuery({
    queryKey: ["sample preview", choice],
    queryFn: () => call("preview_sample", { choice }),
  });
  // The last good bodies stay in view, because the user looks there for the path to correct.
  const [events, setEvents] = useState<SampleEvent[]>([]);
  if (data && data !== events) setEvents(data);
  const isStory = events.length > 1;
  const event = events[index];

  function pick({ path, text }: Value) {
    if (path === null || text === null) return;
    const value = text === "null" ? "" : text;
    onPick(`${isStory ? `${index + 1}:` : ""}${path.replace(/^body\./, "")}=${value}`);
  }

  return (
    <div className="field body-editor">
      <div className="cluster">
        <span className="field-label">Next body</span>
        <span className="grow clip hint">Click a value to set it</span>
        {isStory && (
          <Select
            label="Event of the story"
            options={events.map((it, at) => ({
              value: String(at),
              label: `${at + 1}. ${it.event_type}`,
            }))}
            value={String(index)}
            onChange={(at) => setIndex(Number(at))}
          />
        )}
      </div>
      <Body event={event} onPick={pick} />
      {error && <ErrorCallout error={error} />}
    </div>
  );
}

function Body({ event, onPick }: { event?: SampleEvent | undefined; onPick: (it: Value) => void }) {
  const host = useRef<HTMLDivElement>(null);
  // The body is made again at each key that the user types, and should stay where it was.
  const place = useRef<ReturnType<EditorView["scrollSnapshot"]>>(undefined);
  const picked = useEffectEvent(onPick);

  useLayoutEffect(() => {
    if (!host.current || !event) return;
    const contentType = event.headers.find(([name]) => name === "content-type")?.[1] ?? null;
    const reading = read(new TextEncoder().encode(event.body).buffer, contentType);
    const state = stateOf(reading, "pretty", (shown) => {
      const value = currentValue(shown);
      if (value) picked(value);
    });
    const scroll = place.current && { scrollTo: place.current };
    const view = new EditorView({ state, parent: host.current, ...scroll });
    return () => {
      place.current = view.scrollSnapshot();
      view.destroy();
    };
  }, [event]);

  return <div ref={host} className="code-view laid-out" hidden={!event} />;
}
