import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { call } from "../../backend/tauri";
import type { EventDetail, EventKey } from "../../backend/types";
import { decode } from "../../body/reading";
import { warn } from "../../components/Toasts";
import { pathAndQuery } from "../../looks/events";
import { SchemeChoice } from "../../schemes/SchemeChoice";
import { useSchemes } from "../../schemes/useSchemes";
import { IdChoice } from "../IdChoice";
import { useEndpointChoice } from "../useEndpointChoice";
import { Composer, type Start } from "./Composer";
import { editableHeaders } from "./draft";

const BLANK: Start = {
  eventType: "",
  method: "POST",
  path: "",
  headers: [["content-type", "application/json"]],
  body: "{\n  \n}",
};

export function ComposeDialog({ onClose }: { onClose: () => void }) {
  const { field, endpoint } = useEndpointChoice();
  const [scheme, setScheme] = useState("");
  const { find } = useSchemes();
  return (
    <Composer
      title="Compose an event"
      start={BLANK}
      scheme={find(scheme)}
      base={{ new: { endpoint } }}
      onClose={onClose}
    >
      {field}
      <SchemeChoice automatic="Automatic" value={scheme} onChange={setScheme} />
    </Composer>
  );
}

export function EditDialog({ original, onClose }: { original: EventKey; onClose: () => void }) {
  const [newId, setNewId] = useState(true);
  // This query has no topic, because what is being edited must not change or disappear.
  const { data, error } = useQuery({
    queryKey: ["original", original],
    queryFn: () => readOriginal(original),
  });
  useEffect(() => {
    if (!error) return;
    warn(error.message, error.next_step);
    onClose();
  }, [error, onClose]);

  if (!data) return null;
  return (
    <Composer
      title="Edit and send"
      start={data.start}
      scheme={data.detail.scheme}
      isUnverified={data.detail.event.unverified}
      base={{ edit: { original, same_id: !newId } }}
      onClose={onClose}
    >
      {data.detail.scheme.id_in_body ? (
        <p className="hint">Its id is in the body. Change it there for a new one.</p>
      ) : (
        <IdChoice value={newId} onChange={setNewId} />
      )}
    </Composer>
  );
}

async function readOriginal(key: EventKey): Promise<{ start: Start; detail: EventDetail }> {
  const [detail, bytes] = await Promise.all([call("event", { key }), call("event_body", { key })]);
  // Sending would be refused, so the user is told before they start editing.
  if (detail.explanation) throw detail.explanation;
  const { text, exact } = decode(bytes);
  const start = {
    eventType: detail.event.event_type ?? "",
    method: detail.event.method ?? "POST",
    path: pathAndQuery(detail),
    headers: editableHeaders(detail, detail.scheme.header),
    body: exact ? text : null,
  };
  return { start, detail };
}
