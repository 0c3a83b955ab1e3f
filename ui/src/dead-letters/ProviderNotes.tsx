import { useState } from "react";
import { ConnectAccount } from "../account/ConnectAccount";
import { call } from "../backend/tauri";
import type { Account } from "../backend/types";
import { PROVIDERS } from "../backend/types";
import { Button } from "../components/Button";
import { Callout } from "../components/Callout";
import { useNow } from "../components/useNow";
import { age } from "../format/time";
import { useWorkspace } from "../state/workspace";
import type { DlqReading } from "./useLetters";

const refresh = ({ id }: Account) =>
  call("refresh_account", { account: id, attention: "dead_letters" });

/** The age of the provider's list. With several accounts, that is the age of the oldest. */
export function ProviderAge({ readings }: { readings: DlqReading[] }) {
  const now = useNow();
  if (readings.length === 0) return null;
  const times = readings.flatMap(({ readAt }) => readAt ?? []).sort();
  const reading = readings.some(({ readAt, problem }) => !readAt && !problem);
  const dating = times[0] ? `Provider read ${age(times[0], now)} ago` : "Provider not read";
  return (
    <>
      <span className="dim">{reading ? "Reading the provider…" : dating}</span>
      <Button onClick={() => Promise.all(readings.map(({ account }) => refresh(account)))}>
        Refresh
      </Button>
    </>
  );
}

/** Why the provider's dead letters may be missing from the list. */
export function ProviderNotes({ readings }: { readings: DlqReading[] }) {
  const { endpoints, accounts } = useWorkspace().overview;
  const [connecting, setConnecting] = useState<{ account?: Account } | null>(null);
  const isReal = ({ sandbox }: { sandbox: boolean }) => !sandbox;
  const managed = endpoints.filter(({ provider }) => PROVIDERS[provider].has_accounts);
  const needsKey =
    accounts.length === 0 ? managed.length > 0 : managed.some(isReal) && !accounts.some(isReal);

  return (
    <div className="list-notes stack">
      {needsKey && (
        <Callout
          tone="dim"
          title="The provider's DLQ needs an API key."
          action={<Button onClick={() => setConnecting({})}>Connect account</Button>}
        >
          Without one, Creel cannot see messages that expired at Hookbase.
        </Callout>
      )}
      {readings.map(
        ({ account, problem }) =>
          problem && (
            <Callout
              key={account.id}
              tone="warning"
              title={`Creel cannot read the dead letters of ${account.name}`}
              action={
                problem.code === "key_refused" && !account.sandbox ? (
                  <Button onClick={() => setConnecting({ account })}>Paste new key</Button>
                ) : (
                  <Button onClick={() => refresh(account)}>Try again</Button>
                )
              }
            >
              {problem.message} {problem.next_step}
            </Callout>
          ),
      )}
      {connecting && <ConnectAccount {...connecting} onClose={() => setConnecting(null)} />}
    </div>
  );
}
