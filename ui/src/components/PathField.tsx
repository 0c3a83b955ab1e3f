import type { ComponentProps } from "react";
import { call } from "../backend/tauri";
import type { PathKind, TypedPath } from "../backend/types";
import { Button } from "./Button";
import { TextField } from "./fields";
import "./controls.css";

interface Props extends Omit<ComponentProps<typeof TextField>, "lines"> {
  /** What Browse lets the user choose. */
  kind: PathKind;
  onChange: (path: TypedPath) => void;
}

/** A path to type or to browse for. A command that takes it as a `TypedPath` understands `~`. */
export function PathField({ kind, ...field }: Props) {
  async function browse() {
    const chosen = await call("choose_path", { kind, title: field.label, near: field.value });
    if (chosen !== null) field.onChange(chosen);
  }
  return (
    <div className="path-field">
      <TextField {...field} />
      <Button disabled={field.disabled} onClick={browse}>
        Browse…
      </Button>
    </div>
  );
}
