import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call } from "../backend/tauri";
import type { Cause, EventDetail, Finding, Signature, SignatureReport } from "../backend/types";
import { Button } from "../components/Button";
import { Callout, ErrorCallout } from "../components/Callout";
import { copy } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { plural } from "../format/amount";
import { moment, span } from "../format/time";
import { useReading } from "./body/useReading";
import { CorrectSecret, useCanCorrectSecret } from "./CorrectSecret";
import { Release } from "./EventDialogs";
import { isMade } from "./EventHeading";

const VERDICTS: Record<Signature, string> = {
  valid: "The signature matches the endpoint's key, and was fresh when the event arrived.",
  invalid: "The event carries no signature that matches the endpoint's key.",
  stale: "The signature matches, but its timestamp was too far from the time of arrival.",
  unsigned: "This provider does not sign its events.",
  unchecked: "Creel did not check the signature: it had no key, or could not read the message.",
};

const MENDED_BY_A_SECRET: Cause[] = ["other_secret", "rotated", "wrong_kind_of_key", "unknown"];
const EXCERPT = 240;

export function SignatureTab({ detail }: { detail: EventDetail }) {
  const { event } = detail;
  const { data: report, error } = useQuery({
    queryKey: ["events", "signature", event.key],
    queryFn: () => call("signature_report", { key: event.key }),
    enabled: !isMade(event),
  });
  if (isMade(event)) {
    return (
      <p>
        This event was {event.origin} here, so no provider signed it. Attempts shows the signature
        that each request went out with.
      </p>
    );
  }
  if (error) return <ErrorCallout error={error} />;
  if (!report) return <p className="dim slow">Checking the signature…</p>;

  const { finding, signed_prefix, received } = report;
  return (
    <div className="stack signature">
      {finding && <FindingCallout detail={detail} finding={finding} />}
      <p>
        {event.origin === "imported"
          ? "This event was imported, so Creel did not see it arrive and has not checked it."
          : VERDICTS[event.signature]}
      </p>
      {signed_prefix !== null && <SignedText detail={detail} prefix={signed_prefix} />}
      {event.signature !== "unsigned" && (
        <>
          <h3>Signatures received</h3>
          {received.length > 0 ? <pre>{received.join("\n")}</pre> : <p className="dim">None.</p>}
        </>
      )}
      <h3>Clocks</h3>
      <Clocks detail={detail} report={report} />
    </div>
  );
}

function FindingCallout({ detail, finding }: { detail: EventDetail; finding: Finding }) {
  const { event, releasable } = detail;
  const [releasing, setReleasing] = useState(false);
  const curable = useCanCorrectSecret(event) && MENDED_BY_A_SECRET.includes(finding.cause);
  const action = (curable || releasable) && (
    <>
      {curable && <CorrectSecret event={event} />}
      {releasable && <Button onClick={() => setReleasing(true)}>Release…</Button>}
    </>
  );
  return (
    <>
      <Callout tone="warning" title={finding.message} action={action}>
        {finding.next_step}
      </Callout>
      {releasing && <Release event={event} onClose={() => setReleasing(false)} />}
    </>
  );
}

function SignedText({ detail, prefix }: { detail: EventDetail; prefix: string }) {
  const { data: body } = useReading(detail.event.key, detail.content_type);
  if (!body) return null;
  const { raw, exact } = body;
  const rest = raw.length - EXCERPT;
  return (
    <>
      <div className="cluster">
        <h3 className="grow">Signed text</h3>
        {exact && (
          <Button kind="link" onClick={() => copy("the signed text", prefix + raw)}>
            Copy signed text
          </Button>
        )}
      </div>
      <pre>
        <span className="code-key">{prefix}</span>
        {raw.slice(0, EXCERPT)}
        {rest > 0 && <span className="dim"> … {plural(rest, "more character")}</span>}
      </pre>
      <p className="hint">The id, the timestamp and the body's exact bytes, joined by dots.</p>
    </>
  );
}

function Clocks({ detail, report }: { detail: EventDetail; report: SignatureReport }) {
  const now = useNow();
  const { signed_at, provider_time, released_at, event } = detail;
  const { age_seconds: age, clock_ahead_seconds: ahead } = report;
  const apart = (seconds: number) => span(1000 * Math.abs(seconds));
  const signed = age !== null && `${apart(age)} ${age < 0 ? "after" : "before"} it arrived`;
  const clock = ahead ? `${apart(ahead)} ${ahead > 0 ? "ahead" : "behind"}` : "Under 1 s";
  const rows: [string, string | false | null][] = [
    ["Signed", signed_at && [moment(signed_at, now), signed].filter(Boolean).join(", ")],
    ["Served, by the provider's clock", provider_time && moment(provider_time, now)],
    ["Received, by this computer's", moment(event.received_at, now)],
    ["This computer's clock difference", ahead === null ? "Unknown" : clock],
    ["Released by you", released_at && moment(released_at, now)],
  ];
  return (
    <dl>
      {rows.map(
        ([label, value]) =>
          value && (
            <div key={label} className="cluster">
              <dt className="grow dim">{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
