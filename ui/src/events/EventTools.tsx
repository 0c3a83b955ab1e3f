import { useState } from "react";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { SaveView } from "../search/viewDialogs";
import { DeleteEvents } from "../settings/DeleteEvents";
import {
  openCheck,
  openCompose,
  openReplay,
  openSample,
  openSaveScenario,
} from "../state/sendDialog";
import { chooseFolderImport, chooseImport } from "../transfer/Transfers";
import { exportEvents } from "../transfer/work";

interface Props {
  query: string;
  /** False while the query has a mistake. */
  usable: boolean;
  /** How many match, once that is known. */
  matching: number | undefined;
}

/** Beside the search box: what can be done with all that it finds, and the ways to add events. */
export function EventTools({ query, usable, matching }: Props) {
  const [saving, setSaving] = useState(false);
  const [deleting, setDeleting] = useState(false);
  const finds = usable && matching !== 0;
  return (
    <>
      <Button command="saveView" disabled={!usable || query === ""} onClick={() => setSaving(true)}>
        Save view
      </Button>
      <Button
        command="export"
        title="Saves all that match as JSON Lines, in your Downloads folder"
        disabled={!finds}
        onClick={() => void exportEvents({ query }, matching)}
      >
        Export
      </Button>
      <Button onClick={openCompose}>Compose</Button>
      <Button
        title="Sends a built-in event of Stripe, GitHub or another vendor"
        onClick={openSample}
      >
        Samples
      </Button>
      <ActionMenu
        compact
        label="More for events"
        actions={[
          finds && {
            label: query === "" ? "Replay all…" : "Replay all that match…",
            command: "replayAll",
            run: () => openReplay({ query }),
          },
          finds && {
            label: "Save as scenario…",
            command: "saveScenario",
            run: () => openSaveScenario({ query }),
          },
          { label: "Import events…", run: chooseImport },
          { label: "Import a folder…", run: chooseFolderImport },
          { label: "Check a handler…", run: () => openCheck() },
          finds && {
            label: query === "" ? "Delete all…" : "Delete all that match…",
            command: "deleteAll",
            danger: true,
            run: () => setDeleting(true),
          },
        ]}
      />
      {deleting && (
        <DeleteEvents
          title={query === "" ? "Delete all events?" : "Delete all that match the search?"}
          filter={{ query }}
          onClose={() => setDeleting(false)}
        />
      )}
      {saving && <SaveView query={query} onClose={() => setSaving(false)} />}
    </>
  );
}
