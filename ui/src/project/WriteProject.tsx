import { useState } from "react";
import { asCreelError } from "../backend/errors";
import { call } from "../backend/tauri";
import { HintedCheckField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { PathField } from "../components/PathField";
import { announceLasting } from "../components/Toasts";
import { listed } from "../format/list";
import { projectFile } from "../state/project";

export function WriteProject({ onClose }: { onClose: () => void }) {
  const [path, setPath] = useState("");
  // It is null until Creel has found a file at this path.
  const [replace, setReplace] = useState<boolean | null>(null);

  async function write() {
    try {
      const written = await call("write_project", { path, replace: replace === true });
      projectFile.set(written.path);
      const { variables } = written;
      const needs = variables.length > 0 ? ` Elsewhere, set ${listed(variables)}.` : "";
      announceLasting(`Wrote ${written.path}`, `It holds no secret.${needs}`);
    } catch (thrown) {
      if (asCreelError(thrown).code === "conflict") setReplace(false);
      throw thrown;
    }
  }

  return (
    <FormModal title="Write a project file" submitLabel="Write" onSubmit={write} onClose={onClose}>
      <p>
        Creel writes your endpoints, routes, schemes and views to creel.toml, for your repository.
        In place of each secret, the file has the name of a variable.
      </p>
      <PathField
        kind="folder"
        label="Project folder"
        placeholder="~/code/shop"
        required
        value={path}
        onChange={(typed) => {
          setPath(typed);
          setReplace(null);
        }}
      />
      {replace !== null && (
        <HintedCheckField
          label="Replace the file"
          hint="Its tests are kept. The rest is written again, with new comments and variables."
          value={replace}
          onChange={setReplace}
        />
      )}
    </FormModal>
  );
}
