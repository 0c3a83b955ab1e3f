import type { ShapeField } from "../backend/types";

export interface Branch<Field> {
  field: Field;
  /** Null if nothing is inside it. */
  isOpen: boolean | null;
}

/** The fields that are not inside a folded one. Each field is followed by those inside it. */
export function unfolded<Field extends Pick<ShapeField, "path" | "depth">>(
  fields: Field[],
  folded: ReadonlySet<string>,
): Branch<Field>[] {
  let deepest = Infinity;
  return fields.flatMap((field, index) => {
    if (field.depth > deepest) return [];
    const hasChildren = (fields[index + 1]?.depth ?? 0) > field.depth;
    const isOpen = hasChildren ? !folded.has(field.path) : null;
    deepest = isOpen === false ? field.depth : Infinity;
    return { field, isOpen };
  });
}
