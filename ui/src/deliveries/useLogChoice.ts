import { useState } from "react";
import type { EndpointId } from "../backend/types";
import { useLogs } from "./queries";

/** The props of a select that picks one log. It is worth showing only with `several`. */
export function useLogChoice(suggested: EndpointId | null) {
  const logs = useLogs();
  const [picked, onChange] = useState(suggested);
  const value = (logs.find(({ id }) => id === picked) ?? logs[0])?.id ?? "";
  const options = logs.map(({ id, name }) => ({ value: id, label: name }));
  return { several: logs.length > 1, choice: { label: "Endpoint", value, options, onChange } };
}
