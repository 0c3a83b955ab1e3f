import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { Endpoint, RewindPointId } from "../backend/types";
import { Callout, ErrorCallout } from "../components/Callout";
import { SelectField } from "../components/fields";
import { FormModal } from "../components/Modal";
import { age, moment } from "../format/time";
import { providerName } from "../looks/endpoints";

export function Rewind({ endpoint, onClose }: { endpoint: Endpoint; onClose: () => void }) {
  const { id, name, state } = endpoint;
  const { data: points, error } = useQuery({
    queryKey: ["rewind-points", id],
    queryFn: () => call("rewind_points", { id }),
  });
  const [picked, pick] = useState<RewindPointId | null>(null);
  const [now] = useState(Date.now);
  const point = picked ?? points?.[0]?.id;

  return (
    <FormModal
      title={`Rewind ${name}`}
      submitLabel="Rewind"
      blocked={!point}
      onSubmit={async () => point && call("rewind", { id, point })}
      onClose={onClose}
    >
      <p>
        Creel reads again the messages that {providerName(endpoint)} still has from that point on.
        Events that you deleted here are restored. None is forwarded again, and none is stored
        twice.
      </p>
      {error && <ErrorCallout error={error} />}
      {points?.length === 0 && (
        <Callout tone="dim" title="There is no point to rewind to yet">
          Creel notes its position as events arrive.
        </Callout>
      )}
      {points && point && (
        <SelectField
          label="Read again from"
          value={point}
          options={points.map(({ id, at }) => ({
            value: id,
            label: `${moment(at, now)} · ${age(at, now)} ago`,
          }))}
          onChange={pick}
        />
      )}
      {state === "paused" && (
        <p className="dim">The endpoint is paused, so reading starts when you resume it.</p>
      )}
    </FormModal>
  );
}
