import { useState } from "react";
import { AccountCard } from "../account/AccountCard";
import { ConnectAccount } from "../account/ConnectAccount";
import { SetupCard } from "../account/SetupCard";
import type { Period } from "../backend/types";
import { Button } from "../components/Button";
import { Select } from "../components/fields";
import { Screen } from "../components/Screen";
import { usePreference } from "../components/usePreference";
import { AddEndpoint } from "../endpoint-forms/AddEndpoint";
import { GetPublicUrl } from "../endpoint-forms/GetPublicUrl";
import { isPulled } from "../looks/providers";
import { SandboxCard } from "../sandbox/SandboxCard";
import { TrySandbox } from "../sandbox/TrySandbox";
import { openTunnel } from "../state/tunnelDialog";
import { useWorkspace } from "../state/workspace";
import { EndpointCard } from "./EndpointCard";

const PERIODS: { value: Period; label: string }[] = [
  { value: "hour", label: "Last hour" },
  { value: "day", label: "Last day" },
  { value: "week", label: "Last week" },
];

export function EndpointsScreen() {
  const { endpoints, accounts, setups, key_store } = useWorkspace().overview;
  const [period, setPeriod] = usePreference<Period>(
    "period",
    (stored) => PERIODS.find(({ value }) => value === stored)?.value ?? "hour",
  );
  const [adding, setAdding] = useState<"endpoint" | "account" | null>(null);
  const close = () => setAdding(null);
  const hasSandbox = [...endpoints, ...accounts].some(({ sandbox }) => sandbox);

  const tools = (
    <>
      {endpoints.some((endpoint) => !endpoint.log && isPulled(endpoint)) && (
        <Select
          label="Period of the charts"
          value={period}
          options={PERIODS}
          onChange={setPeriod}
        />
      )}
      {!hasSandbox && <TrySandbox kind="plain" />}
      {accounts.every(({ sandbox }) => sandbox) && (
        <Button command="connectAccount" onClick={() => setAdding("account")}>
          Connect account
        </Button>
      )}
      <GetPublicUrl />
      <Button onClick={() => openTunnel()}>Receive through a tunnel</Button>
      <Button kind="primary" command="addEndpoint" onClick={() => setAdding("endpoint")}>
        Add endpoint
      </Button>
    </>
  );
  return (
    <Screen title="Endpoints" tools={tools}>
      <div className="cards">
        {setups.map((setup) => (
          <SetupCard key={setup.id} setup={setup} />
        ))}
        {endpoints.map((endpoint) => (
          <EndpointCard key={endpoint.id} endpoint={endpoint} period={period} />
        ))}
        {accounts.map((account) => (
          <AccountCard key={account.id} account={account} />
        ))}
        {hasSandbox && <SandboxCard />}
        {key_store === "file" && (
          <p className="hint">
            The key that encrypts your tokens and secrets is not in a keychain. It is the file
            master.key in Creel's data folder, which only your user can read.
          </p>
        )}
      </div>
      {adding === "endpoint" && <AddEndpoint onClose={close} />}
      {adding === "account" && <ConnectAccount onClose={close} />}
    </Screen>
  );
}
