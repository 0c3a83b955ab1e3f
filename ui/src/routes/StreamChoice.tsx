import type { Stream } from "../backend/types";
import { CheckField } from "../components/fields";
import { labelOf } from "../looks/providers";
import { STREAM_NAMES, streamsOf } from "../looks/streams";
import { useWorkspace } from "../state/workspace";

interface Props {
  value: Stream[];
  onChange: (value: Stream[]) => void;
}

/** It shows only once there is more than one stream to choose from. */
export function StreamChoice({ value, onChange }: Props) {
  const { endpoints } = useWorkspace().overview;
  const exists = (stream: Stream) =>
    value.includes(stream) ||
    stream === "own" ||
    endpoints.some((it) => streamsOf(it).includes(stream));
  const streams = (Object.keys(STREAM_NAMES) as Stream[]).filter(exists);
  return (
    streams.length > 1 && (
      <fieldset className="field">
        <legend>Takes</legend>
        <div className="endpoint-choice">
          {streams.map((stream) => (
            <CheckField
              key={stream}
              label={labelOf({ noun: STREAM_NAMES[stream] })}
              value={value.includes(stream)}
              onChange={(on) =>
                onChange(on ? [...value, stream] : value.filter((it) => it !== stream))
              }
            />
          ))}
        </div>
        <span className="hint">
          Stripe signs each kind with another secret. Give each of your handlers a route, with a
          secret of its own.
        </span>
      </fieldset>
    )
  );
}
