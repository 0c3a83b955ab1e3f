import { useMutation } from "@tanstack/react-query";
import type { EndpointId } from "../../backend/types";
import { Button } from "../../components/Button";
import { Select, TextField, useFields } from "../../components/fields";
import { createStore } from "../../state/store";
import { useLogChoice } from "../useLogChoice";
import { begin, useReading } from "./reading";

/** A value is the start of its range, as the engine reads times. */
const RANGES = [
  { value: "1h", label: "Last hour" },
  { value: "24h", label: "Last 24 hours" },
  { value: "7d", label: "Last 7 days" },
  { value: "30d", label: "Last 30 days" },
  { value: "", label: "Another range" },
];

const TIME_HINT = "2h or 7d (ago), now, 2026-10-18 or 2026-10-18T14:00";

/** A report outlives its screen, and the form should come back with it. */
const lastAsked = createStore({ range: "24h", since: "", until: "now" });

export function RangeForm({ suggested }: { suggested: EndpointId | null }) {
  const { several, choice } = useLogChoice(useReading()?.step.endpoint ?? suggested);
  const { fields, bind } = useFields(lastAsked.get());
  const { range, since, until } = fields;
  const start = useMutation({
    mutationFn: () => begin(choice.value, range || since, range ? "now" : until),
  });

  const time = (name: "since" | "until", label: string) => (
    <TextField
      label={label}
      required
      placeholder="2026-10-18T14:00"
      title={TIME_HINT}
      {...bind(name)}
    />
  );

  return (
    <form
      className="tool-bar"
      onSubmit={(event) => {
        event.preventDefault();
        lastAsked.set(fields);
        start.mutate();
      }}
    >
      {several && <Select {...choice} />}
      <Select label="Time range" options={RANGES} {...bind("range")} />
      {!range && time("since", "From")}
      {!range && time("until", "to")}
      <Button type="submit" busy={start.isPending}>
        Read and compare
      </Button>
      {start.error && (
        <p className="tool-bar-note bad" role="alert">
          {start.error.message} {start.error.next_step}
        </p>
      )}
    </form>
  );
}
