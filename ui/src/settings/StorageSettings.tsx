import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { KeyStore } from "../backend/types";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { Figure } from "../components/Figure";
import { copy } from "../components/Toasts";
import { count, size } from "../format/amount";
import { useWorkspace } from "../state/workspace";
import { DeleteByQuery } from "./DeleteEvents";
import { openDoctor } from "./Doctor";
import { Row, Section } from "./parts";
import { RetentionForm } from "./RetentionForm";

const KEY_HOMES: Record<KeyStore, string> = {
  keychain: "The key that encrypts your tokens and secrets is in the system's keychain.",
  file: "The key that encrypts your tokens and secrets is not in a keychain. It is master.key in the data folder, which only your user can read.",
};

export function StorageSettings() {
  const { settings, events, stored_bytes, key_store } = useWorkspace().overview;
  const { data, error } = useQuery({
    queryKey: ["counts", "storage"],
    queryFn: () => call("storage"),
  });
  const [deleting, setDeleting] = useState(false);
  return (
    <>
      <Section title="Retention">
        {error && <ErrorCallout error={error} />}
        <dl className="figures">
          <Figure label="Events" value={count(events)} note="on this computer" />
          <Figure
            label="Protected"
            value={data && !error ? count(data.protected) : null}
            note="kept past any limit"
          />
          <Figure label="Stored" value={size(stored_bytes)} note="in the database" />
          <Figure
            label="On disk"
            value={data && !error ? size(data.bytes) : null}
            note="with its journal"
          />
        </dl>
        <RetentionForm saved={settings.retention} />
        <Row
          label="Delete events by query"
          hint="You see the count first. A deleted event that is served again stays deleted."
          control={
            <Button kind="risky" command="deleteByQuery" onClick={() => setDeleting(true)}>
              Delete events…
            </Button>
          }
        />
        {deleting && <DeleteByQuery onClose={() => setDeleting(false)} />}
      </Section>
      <Section title="Files and diagnosis">
        {data && <Folder label="Data" name="the data folder" path={data.data_dir} />}
        {data && <Folder label="Logs" name="the log folder" path={data.log_dir} />}
        <Row
          label="Keys"
          hint={key_store ? KEY_HOMES[key_store] : "No secret is saved yet, so there is no key."}
        />
        <Row
          label="Doctor"
          hint="Checks this installation, and writes a report that is safe to paste in a bug report."
          control={<Button onClick={openDoctor}>Run the doctor</Button>}
        />
      </Section>
    </>
  );
}

function Folder({ label, name, path }: { label: string; name: string; path: string }) {
  return (
    <Row
      label={label}
      hint={<code>{path}</code>}
      control={
        <Button
          command="copyFolder"
          subject={name}
          aria-label={`Copy path of ${name}`}
          onClick={() => copy("the path", path)}
        >
          Copy path
        </Button>
      }
    />
  );
}
