import type { AccountEndpoint, Application } from "../backend/types";
import { Button } from "../components/Button";
import { Status } from "../components/Status";
import { useNow } from "../components/useNow";
import { count } from "../format/amount";
import { shortTarget } from "../format/target";
import { age, span } from "../format/time";
import { lagTone } from "../looks/readings";
import { useWorkspace } from "../state/workspace";
import { applicationName, kindName, remoteLook } from "./looks";

interface Props {
  applications: Application[];
  endpoints: AccountEndpoint[];
  onCopy: (endpoint: AccountEndpoint) => void;
}

const UNKNOWN = <span className="dim">Unknown</span>;

/** The endpoints that have no card of their own, under their applications. */
export function AccountTable({ applications, endpoints, onCopy }: Props) {
  // The applications may be unreadable while the endpoints are not.
  const names = new Map([
    ...applications.map(({ id, name }) => [id, name] as const),
    ...endpoints.map((one) => [one.application_id, applicationName(one)] as const),
  ]);
  if (names.size === 0) return <p className="card-strip dim">It has no applications yet.</p>;
  if (endpoints.every(({ pulled_as }) => pulled_as)) {
    return <p className="card-strip dim">None in {[...names.values()].join(", ")}.</p>;
  }

  return (
    <table className="account-table">
      <thead>
        <tr>
          <th>Endpoint</th>
          <th className="narrow">Type</th>
          <th className="wide">State</th>
          <th>Event types</th>
          <th className="narrow">Waiting</th>
          <th>Lag</th>
          <th className="narrow">Estimated</th>
          <th>Dead letters</th>
          <td className="account-action" />
        </tr>
      </thead>
      {[...names].map(([id, name]) => {
        const all = endpoints.filter(({ application_id }) => application_id === id);
        const others = all.filter(({ pulled_as }) => !pulled_as);
        const notes = [
          applications.find((application) => application.id === id)?.disabled && "disabled",
          all.length === 0 && "no endpoints",
          all.length > others.length && `${count(all.length - others.length)} pulled here`,
        ];
        return (
          <tbody key={id}>
            <tr className="account-application">
              <th colSpan={9} scope="rowgroup">
                {name} <span className="dim">{notes.filter(Boolean).join(" · ")}</span>
              </th>
            </tr>
            {others.map((endpoint) => (
              <Row key={endpoint.id} endpoint={endpoint} onCopy={() => onCopy(endpoint)} />
            ))}
          </tbody>
        );
      })}
    </table>
  );
}

function Row({ endpoint, onCopy }: { endpoint: AccountEndpoint; onCopy: () => void }) {
  const { label, subscriptions, dead_letters, disabled_reason } = endpoint;
  const { show } = useWorkspace();
  const now = useNow();
  const backlog = endpoint.backlog.value;
  const lag = backlog?.lag_seconds ?? null;
  const bound = (isLower: boolean | undefined) => isLower && <span title="At least">≥ </span>;
  return (
    <tr>
      <td className="name" title={label}>
        {shortTarget(label)}
      </td>
      <td>{kindName(endpoint)}</td>
      <td title={disabled_reason ?? undefined}>
        <Status {...remoteLook(endpoint)} />
      </td>
      <td>{subscriptions === null ? UNKNOWN : count(subscriptions)}</td>
      <td>
        {bound(backlog?.waiting_is_lower_bound)}
        {backlog ? count(backlog.waiting) : UNKNOWN}
      </td>
      <td className={lagTone(lag ?? 0)}>
        {bound(lag !== null && backlog?.lag_is_lower_bound)}
        {lag === null ? UNKNOWN : span(lag * 1000)}
      </td>
      <td className="dim">{backlog ? `${age(backlog.at, now)} ago` : "Not yet"}</td>
      <td>
        {dead_letters ? (
          <button
            type="button"
            className="account-dead bad"
            aria-label={`Dead letters of ${label}: show ${count(dead_letters)}`}
            onClick={() => show("deadLetters")}
          >
            {count(dead_letters)}
          </button>
        ) : (
          (dead_letters ?? UNKNOWN)
        )}
      </td>
      <td className="account-action">
        <Button kind="link" aria-label={`Get a copy of the events of ${label}`} onClick={onCopy}>
          Get a copy<span className="account-long">of its events here</span>
        </Button>
      </td>
    </tr>
  );
}
