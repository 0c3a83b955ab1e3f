import { useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import { call } from "../../backend/tauri";
import { Button } from "../../components/Button";
import { TextField } from "../../components/fields";

/** The user's values for the sample with that name: their `field`, and one setting for each line. */
export function useSettings(name: string) {
  const [text, setText] = useState("");
  const area = useRef<HTMLInputElement>(null);
  const { data: paths = [] } = useQuery({
    queryKey: ["sample paths", name],
    queryFn: () => call("common_sample_paths", { name }),
  });
  const sets = text.split("\n").filter((line) => line.trim() !== "");

  /** Adds a line, and selects its value so that typing replaces it. */
  function add(setting: string) {
    const path = setting.slice(0, setting.indexOf("=") + 1);
    const next = [...sets.filter((line) => !line.startsWith(path)), setting].join("\n");
    flushSync(() => setText(next));
    area.current?.focus();
    area.current?.setSelectionRange(next.length - setting.length + path.length, next.length);
  }

  const field = (
    <div className="field">
      <TextField
        ref={area}
        label="Your values"
        lines={4}
        placeholder="path=value"
        hint="One on each line. Write path:=JSON for any JSON, and +path=value for a new field."
        value={text}
        onChange={setText}
      />
      <div className="common-paths">
        {paths.map((path) => (
          <Button key={path} kind="link" onClick={() => add(`${path}=`)}>
            <code>{path}</code>
          </Button>
        ))}
      </div>
    </div>
  );
  return { field, sets, add };
}
