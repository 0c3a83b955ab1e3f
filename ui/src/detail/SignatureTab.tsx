import type { EventDetail, Signature, Timestamp } from "../backend/types";
import { useNow } from "../components/useNow";
import { moment } from "../format/time";
import { HeaderTable } from "./HeaderTable";

const VERDICTS: Record<Signature, string> = {
  valid: "The signature matches the endpoint's key, and was fresh when the event arrived.",
  invalid: "The event carries no signature that matches the endpoint's key.",
  stale: "The signature matches, but its timestamp was too far from the time of arrival.",
  unsigned: "This provider does not sign its events.",
  unchecked: "Creel did not check the signature: it had no key, or could not read the message.",
};

const SIGNED_HEADER = /^webhook-|signature/i;

export function SignatureTab({ detail }: { detail: EventDetail }) {
  const now = useNow();
  const times: [string, Timestamp | null][] = [
    ["Signed", detail.signed_at],
    ["Served, by the provider's clock", detail.provider_time],
    ["Received, by this computer's", detail.event.received_at],
    ["Released by you", detail.released_at],
  ];
  return (
    <div className="stack">
      <p>{VERDICTS[detail.event.signature]}</p>
      <dl>
        {times.map(
          ([label, time]) =>
            time && (
              <div key={label} className="cluster">
                <dt className="grow dim">{label}</dt>
                <dd title={time}>{moment(time, now)}</dd>
              </div>
            ),
        )}
      </dl>
      <h3>Signature headers, as received</h3>
      <HeaderTable headers={detail.headers.filter(([name]) => SIGNED_HEADER.test(name))} />
    </div>
  );
}
