import { useState } from "react";
import { SelectField } from "../components/fields";
import { useWorkspace } from "../state/workspace";

/** The choice of the endpoint that a new event belongs to: its `field`, and what that says. */
export function useEndpointChoice() {
  const { endpoints } = useWorkspace().overview;
  const [chosen, setChosen] = useState(endpoints[0]?.id ?? "");
  const options = endpoints.map(({ id, name }) => ({ value: id, label: name }));
  const field = endpoints.length > 0 && (
    <SelectField
      label="With the routes and secret of"
      options={[...options, { value: "", label: "No endpoint" }]}
      value={chosen}
      onChange={setChosen}
    />
  );
  return { field, endpoint: chosen || null };
}
