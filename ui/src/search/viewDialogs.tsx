import { call } from "../backend/tauri";
import type { View } from "../backend/types";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { TextField, useFields } from "../components/fields";
import { FormModal } from "../components/Modal";
import { useWorkspace } from "../state/workspace";

interface Props {
  /** The one to rename or change. Without it, a new one is made. */
  view?: View;
  query: string;
  onDelete?: () => void;
  onClose: () => void;
}

export function SaveView({ view, query, onDelete, onClose }: Props) {
  const { views } = useWorkspace().overview;
  const { fields, bind } = useFields({ name: view?.name ?? "", query });
  const replaced = views.find(
    ({ id, name }) => id !== view?.id && name.toLowerCase() === fields.name.trim().toLowerCase(),
  );

  async function save() {
    const saved = await call("save_view", fields);
    if (view && view.id !== saved.id) await call("delete_view", { id: view.id });
  }

  return (
    <FormModal
      title={view ? "Edit the view" : "Save this search as a view"}
      submitLabel={replaced ? "Replace" : "Save"}
      onSubmit={save}
      onClose={onClose}
      aside={
        onDelete && (
          <Button kind="risky" onClick={onDelete}>
            Delete…
          </Button>
        )
      }
    >
      <TextField label="Name" placeholder="Refunds" {...bind("name")} />
      <TextField
        label="Query"
        hint="A time such as since:1h counts back from the moment when you open the view."
        {...bind("query")}
      />
      {replaced && (
        <Callout tone="warning" title={`This replaces the view ${replaced.name}`}>
          <code>{replaced.query}</code>
        </Callout>
      )}
    </FormModal>
  );
}

export function DeleteView({ view, onClose }: { view: View; onClose: () => void }) {
  return (
    <FormModal
      danger
      title={`Delete the view ${view.name}?`}
      submitLabel="Delete"
      onSubmit={() => call("delete_view", { id: view.id })}
      onClose={onClose}
    >
      <p>
        Its events stay, and <code>{view.query}</code> still finds them.
      </p>
    </FormModal>
  );
}
