import { ChevronDown, ChevronRight, TriangleAlert } from "lucide-react";
import { useState } from "react";
import type { ShapeField, TypeShape } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { Button } from "../components/Button";
import { RowList } from "../components/list/RowList";
import { count, percent } from "../format/amount";
import { term } from "../format/terms";
import { useWorkspace } from "../state/workspace";
import { type Branch, unfolded } from "./tree";

const INDENT_PX = 14;
const BIG_INTEGERS = "It has integers beyond 2^53, which JSON.parse rounds.";

export function FieldsTab({ shape }: { shape: TypeShape }) {
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const [path, setPath] = useState<string>();
  const rows = unfolded(shape.fields, folded);
  const index = Math.max(
    rows.findIndex(({ field }) => field.path === path),
    0,
  );
  const selected = rows[index];

  function toggle({ field, isOpen }: Branch<ShapeField>) {
    const others = [...folded].filter((other) => other !== field.path);
    setFolded(new Set(isOpen ? [...others, field.path] : others));
  }
  useCommand("foldField", selected && selected.isOpen !== null && (() => toggle(selected)));
  useCommand("foldAll", () => setFolded(new Set(shape.fields.map((field) => field.path))));
  useCommand("unfoldAll", () => setFolded(new Set()));

  if (!selected) return <p className="tab-panel dim">These events have no fields.</p>;
  return (
    <>
      <RowList
        label="Fields"
        rows={rows}
        columns="shape-row"
        headings={
          <>
            <span>Field</span>
            <span>Kinds</span>
            <span>Present</span>
            <span>Null</span>
            <span>Values</span>
          </>
        }
        cells={(row) => <Cells row={row} events={shape.events} onToggle={() => toggle(row)} />}
        selected={index}
        onSelect={(next) => setPath(rows[next]?.field.path)}
      />
      <FieldBar field={selected.field} shape={shape} />
    </>
  );
}

function Cells(props: { row: Branch<ShapeField>; events: number; onToggle: () => void }) {
  const { row, events, onToggle } = props;
  const { field, isOpen } = row;
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <span className="shape-name" style={{ paddingLeft: field.depth * INDENT_PX }}>
        <span className="shape-fold dim">
          {isOpen !== null && (
            <Chevron role="img" aria-label={isOpen ? "Unfolded" : "Folded"} onClick={onToggle} />
          )}
        </span>
        <code className="clip">{field.name}</code>
      </span>
      <span className="clip dim">{field.kinds.join(", ")}</span>
      <span className={field.events < events ? undefined : "dim"}>
        {share(field.events, events)}
      </span>
      <span>{field.nulls > 0 && share(field.nulls, events)}</span>
      <span className="cluster">
        {field.has_big_integers && (
          <TriangleAlert className="warning" role="img" aria-label={BIG_INTEGERS} />
        )}
        {field.values.length > 0 ? (
          <code className="clip">{field.values.join(" | ")}</code>
        ) : (
          <code className="clip dim">{field.example}</code>
        )}
      </span>
    </>
  );
}

/** The selected field, with the ways to its events. */
function FieldBar({ field, shape }: { field: ShapeField; shape: TypeShape }) {
  const { showEvents } = useWorkspace();
  const find = (wanted: string) => showEvents(`${shape.query} ${wanted}`);
  const isThere = `${field.query_path}=*`;
  return (
    <section className="foot-bar field-bar" aria-label="Selected field">
      <code className="clip" title={field.path}>
        {field.path}
      </code>
      <p className="dim">
        In {count(field.events)} of {count(shape.events)}
        {field.nulls > 0 && `, and null in ${count(field.nulls)}`}.{" "}
        {field.has_big_integers && <span className="warning">{BIG_INTEGERS}</span>}
      </p>
      <div className="detail-links">
        <span className="dim">Show events</span>
        <Button kind="link" command="withField" onClick={() => find(isThere)}>
          with it
        </Button>
        <Button kind="link" command="withoutField" onClick={() => find(`-${isThere}`)}>
          without it
        </Button>
        {field.nulls > 0 && (
          <Button kind="link" onClick={() => find(term(field.query_path, "null"))}>
            where it is null
          </Button>
        )}
        {field.values.map((value) => (
          <Button key={value} kind="link" onClick={() => find(term(field.query_path, value))}>
            <code>{JSON.stringify(value)}</code>
          </Button>
        ))}
      </div>
    </section>
  );
}

function share(part: number, whole: number): string {
  return part * 100 < whole ? "<1%" : percent(part, whole);
}
