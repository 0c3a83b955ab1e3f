import { useState } from "react";
import { useWorkspace } from "../app/workspace";
import { Button } from "../components/Button";
import { Screen } from "../components/Screen";
import { TrySandbox } from "../sandbox/TrySandbox";
import { AddEndpoint } from "./AddEndpoint";
import { EndpointCard } from "./EndpointCard";

export function EndpointsScreen() {
  const { endpoints, key_store } = useWorkspace().overview;
  const [adding, setAdding] = useState(false);
  const tools = (
    <>
      {!endpoints.some((endpoint) => endpoint.sandbox) && <TrySandbox kind="plain" />}
      <Button kind="primary" onClick={() => setAdding(true)}>
        Add endpoint
      </Button>
    </>
  );
  return (
    <Screen title="Endpoints" tools={tools}>
      <div className="cards">
        {endpoints.map((endpoint) => (
          <EndpointCard key={endpoint.id} endpoint={endpoint} />
        ))}
        {key_store === "file" && (
          <p className="hint">
            The key that seals your tokens and secrets is not in a keychain. It is the file
            master.key in Creel's data folder, which only your user can read.
          </p>
        )}
      </div>
      {adding && <AddEndpoint onClose={() => setAdding(false)} />}
    </Screen>
  );
}
