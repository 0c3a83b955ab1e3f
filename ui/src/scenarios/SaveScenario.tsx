import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { callUntil, type Job, startJob } from "../backend/tauri";
import type { EventFilter, SavedScenario } from "../backend/types";
import { Button } from "../components/Button";
import { HintedCheckField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { PathField } from "../components/PathField";
import { usePreference } from "../components/usePreference";
import { plural } from "../format/amount";

const PROGRESS_EVERY_MS = 200;

interface Props {
  filter: EventFilter;
  onSaved: (saved: SavedScenario) => void;
  onClose: () => void;
}

export function SaveScenario({ filter, onSaved, onClose }: Props) {
  // The next scenario usually goes beside the last one.
  const [parent, rememberParent] = usePreference<string>("scenarios", (stored) => stored ?? "");
  const [folder, setFolder] = useState(parent);
  const [redact, setRedact] = useState(false);
  const [job, setJob] = useState<Job<SavedScenario> | null>(null);
  const { data: matching } = useQuery({
    queryKey: ["events", "for a scenario", filter],
    queryFn: ({ signal }) => callUntil(signal, "count_events", { filter }),
  });

  async function save() {
    const started = startJob("save_scenario", { filter, folder, redact });
    setJob(started);
    const saved = await started.reply.finally(() => setJob(null));
    rememberParent(saved.folder.replace(/[^/\\]+[/\\]*$/, ""));
    onSaved(saved);
  }

  return (
    <FormModal
      title={`Save ${matching === undefined ? "events" : plural(matching, "event")} as a scenario`}
      submitLabel="Save"
      onSubmit={save}
      onClose={onClose}
      aside={job && <Progress job={job} />}
    >
      <p className="dim">
        A scenario is a folder of plain files for your repository, which tests your handler with
        these requests. It leaves out credentials, and events that are held or unverified.
      </p>
      <PathField
        kind="folder"
        label="Folder"
        placeholder="~/shop/tests/webhooks/checkout"
        hint="A new or empty folder. Its name is the scenario's name."
        required
        value={folder}
        onChange={setFolder}
      />
      <HintedCheckField
        label="Redact personal data"
        hint="Replaces emails, names, phones, addresses and tokens. In this scenario, the same value gets the same stand-in."
        value={redact}
        onChange={setRedact}
      />
    </FormModal>
  );
}

function Progress({ job }: { job: Job<SavedScenario> }) {
  const { data: done } = useQuery({
    queryKey: ["scenario progress"],
    queryFn: job.progress,
    refetchInterval: PROGRESS_EVERY_MS,
    gcTime: 0,
  });
  return (
    <div className="cluster" role="status">
      <Button onClick={job.stop}>Stop</Button>
      <span className="dim">
        {done ? `${plural(done, "event")} so far` : "Reading the events…"}
      </span>
    </div>
  );
}
