import { useState } from "react";
import type { EventDetail, Finding, Signature, SignatureReport } from "../backend/types";
import { useReading } from "../body/useReading";
import { Button } from "../components/Button";
import { ErrorCallout } from "../components/Callout";
import { copy } from "../components/Toasts";
import { useNow } from "../components/useNow";
import { plural } from "../format/amount";
import { moment, span } from "../format/time";
import { onlyReads } from "../looks/events";
import { DefineScheme } from "../schemes/DefineScheme";
import { secretName } from "../schemes/useSchemes";
import { Release } from "./EventDialogs";
import { isMade } from "./EventHeading";
import { CorrectSecret, useCanCorrectSecret, useSignatureReport } from "./signature";

const VERDICTS: Record<Exclude<Signature, "valid">, string> = {
  invalid: "The event carries no signature that matches the endpoint's key.",
  stale: "The signature matches, but its timestamp was too far from the time of arrival.",
  unsigned: "It was pulled with no signature to check. Creel signs it for your handler.",
  unchecked:
    "Creel did not check the signature, because it had no key or could not read the message.",
};

const EXCERPT = 160;

export function SignatureTab({ detail }: { detail: EventDetail }) {
  const { event } = detail;
  const { data: report, error } = useSignatureReport(event);
  if (isMade(event)) {
    return (
      <p>
        This event was {event.origin} here, so no provider signed it. The Attempts tab shows the
        signature of each request.
      </p>
    );
  }
  if (error) return <ErrorCallout error={error} />;
  if (!report) return <p className="dim slow">Checking the signature…</p>;

  const { finding, received } = report;
  // A signed URL may hold a credential.
  const prefix = detail.scheme.signed_url && detail.is_masked ? null : report.signed_prefix;
  return (
    <div className="stack signature">
      <p>
        {event.origin === "imported"
          ? "This event was imported, so Creel did not see it arrive and has not checked it."
          : verdictOn(detail)}
      </p>
      {finding && <Cause detail={detail} finding={finding} />}
      {event.posted && event.signature !== "valid" && !onlyReads(event) && (
        <OwnScheme detail={detail} />
      )}
      {prefix !== null ? (
        <SignedText detail={detail} prefix={prefix} />
      ) : (
        detail.came_signed && (
          <>
            <h3>What {detail.scheme.name} signs</h3>
            <p>{detail.scheme.signed_text}</p>
          </>
        )
      )}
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

function verdictOn({ event, scheme, came_signed }: EventDetail): string {
  const { signature, posted, method } = event;
  if (onlyReads(event)) return `A ${method} request needs no signature, and Creel never signs one.`;
  const key = posted ? secretName(scheme) : "key";
  if (signature === "valid") {
    return scheme.has_timestamp
      ? `The signature matches the endpoint's ${key}, and was fresh when the event arrived.`
      : `The signature matches the endpoint's ${key}. It has no timestamp, so its age is unknown.`;
  }
  if (posted && !came_signed) return "The request has no signature in a scheme that Creel knows.";
  if (posted && signature === "unchecked") {
    return `The request has a ${scheme.name} signature, which Creel has not verified. For that it needs the right ${scheme.secret_noun}. ${scheme.secret_source}`;
  }
  return VERDICTS[signature];
}

function OwnScheme({ detail }: { detail: EventDetail }) {
  const [defining, setDefining] = useState(false);
  return (
    <div className="dim">
      Does its sender sign in a way that Creel does not know?{" "}
      <Button kind="link" onClick={() => setDefining(true)}>
        Define a scheme…
      </Button>
      {defining && <DefineScheme detail={detail} onClose={() => setDefining(false)} />}
    </div>
  );
}

function Cause({ detail, finding }: { detail: EventDetail; finding: Finding }) {
  const { event, releasable } = detail;
  const [releasing, setReleasing] = useState(false);
  const canCorrect = useCanCorrectSecret(event, finding);
  return (
    <>
      <h3>What Creel found</h3>
      <p>
        {finding.message} {finding.next_step}
      </p>
      {(canCorrect || releasable) && (
        <div className="cluster">
          {canCorrect && <CorrectSecret event={event} />}
          {releasable && <Button onClick={() => setReleasing(true)}>Release…</Button>}
        </div>
      )}
      {releasing && <Release detail={detail} onClose={() => setReleasing(false)} />}
    </>
  );
}

function SignedText({ detail, prefix }: { detail: EventDetail; prefix: string }) {
  const { data: body } = useReading(detail.event.key, detail.content_type);
  if (!body) return null;
  const { raw, exact } = body.stored;
  const shown = raw.length > 2 * EXCERPT ? raw.slice(0, EXCERPT) : raw;
  const rest = raw.length - shown.length;
  return (
    <>
      <header className="cluster">
        <h3 className="grow">Signed text</h3>
        {exact && (
          <Button kind="link" onClick={() => copy("the signed text", prefix + raw)}>
            Copy signed text
          </Button>
        )}
      </header>
      <pre>
        <span className="code-key">{prefix}</span>
        {shown}
        {rest > 0 && <span className="dim"> … {plural(rest, "more character")}</span>}
      </pre>
      <p className="hint">{detail.scheme.signed_text}</p>
    </>
  );
}

function Clocks({ detail, report }: { detail: EventDetail; report: SignatureReport }) {
  const now = useNow();
  const { signed_at, provider_time, released_at, event } = detail;
  const { age_seconds: age, clock_ahead_seconds: ahead } = report;

  const apart = (seconds: number) => span(1000 * Math.abs(seconds));
  const signed =
    age &&
    `${apart(age)} ${age < 0 ? "after" : "before"} ${event.mailed ? "the mailbox received it" : "it arrived"}`;
  const clock = ahead ? `${apart(ahead)} ${ahead > 0 ? "ahead" : "behind"}` : "Within 1 s";
  const rows: [string, string | false | null][] = [
    ["Signed", signed_at && [moment(signed_at, now), signed].filter(Boolean).join(", ")],
    [
      "Received by the mailbox",
      event.mailed && event.occurred_at && moment(event.occurred_at, now),
    ],
    ["Served, by the provider's clock", provider_time && moment(provider_time, now)],
    ["Received, by this computer's clock", moment(event.received_at, now)],
    ["This clock against the provider's", ahead === null ? !event.posted && "Unknown" : clock],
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
