import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { CreelError, Event, SchemeDraft } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { SelectField } from "../components/fields";
import { Reveal } from "../components/Modal";
import { useSubmit } from "../components/useSubmit";
import { abridge } from "../format/abridge";
import { moment } from "../format/time";

const RECENT = { query: "path:/* -method:GET,HEAD -is:edited,composed" };
const MAX_CHOICES = 30;

/** Tries a scheme that is not saved on `given`, or else on a recent request of the user's choice. */
export function useTrial(draft: SchemeDraft, secret: string, given: Event | undefined) {
  // This query has no topic, so that the list does not move while the user chooses.
  const { data: recent = [] } = useQuery({
    queryKey: ["recent requests"],
    queryFn: () => call("events", { filter: RECENT, seek: "newest", limit: MAX_CHOICES }),
    enabled: !given,
  });
  const [chosen, choose] = useState("");
  const event = given ?? recent.find(({ key }) => key === chosen) ?? recent[0];

  // A result is shown only for as long as the form holds what was tried.
  const inputs = JSON.stringify([draft, secret, event?.key]);
  const [tried, setTried] = useState("");
  const trial = useSubmit(async () => {
    setTried(inputs);
    if (event && secret) return call("try_scheme", { draft, secret, event: event.key });
    throw {
      code: "invalid",
      message: "There is no secret to try.",
      next_step: "Enter the secret that the vendor signs with.",
    } satisfies CreelError;
  });

  const options = recent.map(({ key, method, path, received_at }) => ({
    value: key,
    label: `${moment(received_at, Date.now())} ${abridge(`${method} ${path}`)}`,
  }));
  return {
    event,
    eventChoice: !given && event && (
      <SelectField label="Event to try" options={options} value={event.key} onChange={choose} />
    ),
    button: event && (
      <Button busy={trial.isPending} onClick={trial.run}>
        Try it on {given ? "this" : "the"} event
      </Button>
    ),
    result: tried === inputs && (trial.error || trial.data) && (
      <Reveal>
        {trial.error && <ErrorCallout error={trial.error} />}
        {trial.data && (
          <Callout tone={trial.data.matches ? "good" : "warning"} title={trial.data.message} />
        )}
      </Reveal>
    ),
  };
}
