import { useQuery } from "@tanstack/react-query";
import { Funnel, Pencil, TriangleAlert } from "lucide-react";
import { useState } from "react";
import { callUntil } from "../backend/tauri";
import type { View } from "../backend/types";
import { useCommand } from "../commands/useCommand";
import { count } from "../format/amount";
import { useWorkspace } from "../state/workspace";
import { DeleteView, SaveView } from "./viewDialogs";
import "./search.css";

export function SavedViews({ current }: { current: View | undefined }) {
  const { views } = useWorkspace().overview;
  if (views.length === 0) return null;
  return (
    <nav className="views" aria-label="Saved views">
      <h2>Saved views</h2>
      {views.map((view) => (
        <ViewLink key={view.id} view={view} current={view.id === current?.id} />
      ))}
    </nav>
  );
}

function ViewLink({ view, current }: { view: View; current: boolean }) {
  const { name, query, problem } = view;
  const { showEvents } = useWorkspace();
  const [dialog, open] = useState<"edit" | "delete" | null>(null);
  const { data: matching, error } = useQuery({
    queryKey: ["counts", "view", query],
    queryFn: ({ signal }) => callUntil(signal, "count_events", { filter: { query } }),
  });
  useCommand("openView", () => showEvents(query), name);
  useCommand("editView", () => open("edit"), name);
  useCommand("deleteView", () => open("delete"), name);

  const close = () => open(null);
  return (
    <div className="view">
      <button
        type="button"
        className="sidebar-link"
        aria-current={current ? "page" : undefined}
        title={(error ?? problem)?.message ?? `${name}: ${query}`}
        onClick={() => showEvents(query)}
      >
        {problem ? (
          <TriangleAlert className="warning" role="img" aria-label={problem.message} />
        ) : (
          <Funnel />
        )}
        <span className="grow clip name">{name}</span>
        <span className="view-count dim">
          {error ? "?" : matching !== undefined && count(matching)}
        </span>
      </button>
      <button
        type="button"
        className="icon-button"
        aria-label={`Edit the view ${name}`}
        title="Rename, change or delete"
        onClick={() => open("edit")}
      >
        <Pencil />
      </button>
      {dialog === "edit" && (
        <SaveView view={view} query={query} onDelete={() => open("delete")} onClose={close} />
      )}
      {dialog === "delete" && <DeleteView view={view} onClose={close} />}
    </div>
  );
}
