import { useState } from "react";
import { call } from "../backend/tauri";
import type { Account, AccountContents, AccountEndpoint, Problem } from "../backend/types";
import { ActionMenu } from "../components/ActionMenu";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { Tag } from "../components/Status";
import { useNow } from "../components/useNow";
import { age } from "../format/time";
import { AccountTable } from "./AccountTable";
import { ConnectAccount, DisconnectAccount } from "./ConnectAccount";
import { CopyEndpoint, CreateEndpoint } from "./CreateEndpoint";
import { useContents } from "./queries";
import "./account.css";

export function AccountCard({ account }: { account: Account }) {
  const { id, name, sandbox, problem } = account;
  const { data: contents, error } = useContents(id);
  const [dialog, open] = useState<"create" | "key" | "another" | "disconnect" | null>(null);
  const [copying, copy] = useState<AccountEndpoint | null>(null);
  const close = () => open(null);
  const now = useNow();
  const readAt = contents?.endpoints.read_at;
  const pullsSome = contents?.endpoints.value?.some(({ pulled_as }) => pulled_as);
  const refresh = () => call("refresh_account", { account: id, attention: "endpoints" });
  const troubles = contents && !problem ? troublesOf(account, contents) : [];

  return (
    <section className="card account" aria-label={`Account ${name}`}>
      <header>
        <h2 className="clip">
          {pullsSome ? "Other endpoints" : "Endpoints"} in {name}
        </h2>
        {sandbox && <Tag>Sandbox</Tag>}
        <span className="grow clip dim">
          {readAt && `Read ${age(readAt, now)} ago · not pulled by this computer`}
        </span>
        <Button command="createEndpoint" subject={name} onClick={() => open("create")}>
          Create polling endpoint
        </Button>
        <ActionMenu
          compact
          subject={name}
          label={`More for the account ${name}`}
          actions={[
            { label: "Refresh", run: refresh },
            !sandbox && { label: "Replace the API key…", run: () => open("key") },
            !sandbox && { label: "Connect another account…", run: () => open("another") },
            !sandbox && { label: "Disconnect…", danger: true, run: () => open("disconnect") },
          ]}
        />
      </header>
      {error && <ErrorCallout error={error} />}
      {problem && (
        <ErrorCallout
          error={problem}
          action={
            sandbox ? (
              <Button onClick={refresh}>Try again</Button>
            ) : (
              <Button kind="primary" onClick={() => open("key")}>
                Paste new key
              </Button>
            )
          }
        />
      )}
      {troubles.map(({ features, problem }) => (
        <Callout
          key={problem.message}
          tone="warning"
          title={`Creel cannot read ${list.format(features)}`}
          action={<Button onClick={refresh}>Try again</Button>}
        >
          {problem.message} {problem.next_step}
        </Callout>
      ))}
      {contents?.endpoints.value ? (
        <AccountTable
          applications={contents.applications.value ?? []}
          endpoints={contents.endpoints.value}
          onCopy={copy}
        />
      ) : (
        !(error || problem || contents?.endpoints.problem) && (
          <p className="card-strip dim">Reading its endpoints…</p>
        )
      )}

      {dialog === "create" && <CreateEndpoint account={account} onClose={close} />}
      {dialog === "key" && <ConnectAccount account={account} onClose={close} />}
      {dialog === "another" && <ConnectAccount onClose={close} />}
      {dialog === "disconnect" && <DisconnectAccount account={account} onClose={close} />}
      {copying && <CopyEndpoint remote={copying} onClose={() => copy(null)} />}
    </section>
  );
}

const list = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** Lists each problem once, with the features that it disables. */
function troublesOf(account: Account, { applications, endpoints }: AccountContents) {
  const estimate = endpoints.value?.find(({ backlog }) => backlog.problem)?.backlog;
  const readings: [string, Problem | null | undefined][] = [
    ["its applications", applications.problem],
    ["its endpoints", endpoints.problem],
    ["what is waiting", estimate?.problem],
    ["its dead letters", account.dead_letters.problem],
  ];
  const troubles = new Map<string, { problem: Problem; features: string[] }>();
  for (const [feature, problem] of readings) {
    if (!problem) continue;
    const before = troubles.get(problem.message)?.features ?? [];
    troubles.set(problem.message, { problem, features: [...before, feature] });
  }
  return [...troubles.values()];
}
