import { useQuery } from "@tanstack/react-query";
import { call } from "../../backend/tauri";
import type { PathKind } from "../../backend/types";
import { ActionMenu } from "../../components/ActionMenu";
import { Button } from "../../components/Button";
import { TextField } from "../../components/fields";
import { PathField } from "../../components/PathField";
import { type Form, lines } from "./choices";

export function ScenarioFields({ fields, update, bind }: Form) {
  const samples = useQuery({ queryKey: ["samples"], queryFn: () => call("samples") }).data ?? [];
  const stories = samples.filter(({ events }) => events > 1);

  function add(line: string) {
    update({ scenarios: [...new Set([...lines(fields.scenarios), line])].join("\n") });
  }
  async function browse(kind: PathKind) {
    const path = await call("choose_path", { kind, title: `Add a ${kind}`, near: fields.folder });
    if (path !== null) add(path);
  }

  return (
    <>
      <TextField
        label="Scenarios"
        required
        lines={3}
        placeholder={"stripe:checkout\ntests/webhooks"}
        hint="One on each line: a story, a scenario's folder, or a file of events."
        {...bind("scenarios")}
      />
      <div className="cluster">
        <ActionMenu
          label="Add a story"
          actions={stories.map(({ vendor, name, events }) => ({
            label: `${vendor}:${name} · ${events} events`,
            run: () => add(`${vendor}:${name}`),
          }))}
        />
        <Button onClick={() => browse("folder")}>Add a folder…</Button>
        <Button onClick={() => browse("file")}>Add a file…</Button>
      </div>
      <PathField
        kind="folder"
        label="Working folder"
        placeholder="~"
        hint="Relative paths start here, and the commands run here."
        {...bind("folder")}
      />
    </>
  );
}
