import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { queryClient } from "../backend/queries";
import { call } from "../backend/tauri";
import { DEFAULT_SETTINGS, type Retention } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Select, TextField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { announce } from "../components/Toasts";
import { plural } from "../format/amount";
import { PROTECTED } from "./DeleteEvents";
import { describeLimits, readLimits, type TypedLimits, writeLimits } from "./limits";
import { Row } from "./parts";

const UNITS = (["MB", "GB"] as const).map((value) => ({ value, label: value }));

export function RetentionForm({ saved }: { saved: Retention }) {
  const [draft, setDraft] = useState<TypedLimits | null>(null);
  const [asked, ask] = useState<{ retention: Retention; events: number } | null>(null);
  const typed = draft ?? writeLimits(saved);
  const defaults = describeLimits(DEFAULT_SETTINGS.retention);

  async function apply(retention: Retention) {
    const deleted = await call("set_retention", { retention });
    await queryClient.invalidateQueries({ queryKey: ["overview"] });
    setDraft(null);
    announce(
      `Events are kept ${describeLimits(retention)}`,
      deleted > 0 ? `Deleted ${plural(deleted, "event")}.` : undefined,
    );
  }

  const propose = useMutation({
    async mutationFn(limits: TypedLimits) {
      const retention = readLimits(limits);
      const events = await call("count_past_retention", { retention });
      if (events > 0) ask({ retention, events });
      else await apply(retention);
    },
  });
  const save = draft !== null && !propose.isPending && (() => propose.mutate(draft));
  useCommand("saveRetention", save);

  function bind<Name extends keyof TypedLimits>(name: Name) {
    function onChange(value: TypedLimits[Name]) {
      propose.reset();
      setDraft({ ...typed, [name]: value });
    }
    return { value: typed[name], onChange };
  }

  return (
    <Row
      label={`Events are kept ${describeLimits(saved)}`}
      hint={`When either limit is exceeded, the oldest events are deleted, but never one that is ${PROTECTED}. By default they are kept ${defaults}.`}
    >
      <form
        className="limits"
        onSubmit={(event) => {
          event.preventDefault();
          if (save) save();
        }}
      >
        <TextField label="Days" placeholder="No limit" inputMode="numeric" {...bind("days")} />
        <TextField label="Size" placeholder="No limit" inputMode="numeric" {...bind("size")} />
        <Select label="Unit of the size" options={UNITS} {...bind("unit")} />
        <span className="grow" />
        <Button
          command="defaultRetention"
          aria-disabled={!draft && describeLimits(saved) === defaults}
          onClick={() => propose.mutate(writeLimits(DEFAULT_SETTINGS.retention))}
        >
          Use the default
        </Button>
        <Button
          type="submit"
          kind={draft ? "primary" : "plain"}
          aria-disabled={!draft}
          busy={propose.isPending}
        >
          Save limits
        </Button>
      </form>
      {propose.error && <ErrorCallout error={propose.error} />}
      {asked && (
        <FormModal
          danger
          title={`Delete about ${plural(asked.events, "event")}?`}
          submitLabel="Save and delete"
          onSubmit={() => apply(asked.retention)}
          onClose={() => ask(null)}
        >
          <p>
            Keeping events {describeLimits(asked.retention)} deletes the oldest now. Creel may hold
            the only copy, and this cannot be undone.
          </p>
          <p className="dim">What is {PROTECTED} stays.</p>
        </FormModal>
      )}
    </Row>
  );
}
