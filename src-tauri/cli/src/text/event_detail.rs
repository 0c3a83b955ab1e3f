//! The page that `creel events show` prints.

use creel_engine::{Attempt, EventDetail, Forward, Headers, Hold, SignatureReport, Stream};

use super::{Line, Span, differences, events, table, units};

pub(crate) fn page(detail: &EventDetail, report: Option<&SignatureReport>) -> Vec<Line> {
    let mut lines = summary(detail);
    if let Some(signature) = report.map(signature).filter(|lines| !lines.is_empty()) {
        lines.extend([Line::default(), Span::strong("Signature").into()]);
        lines.extend(signature.into_iter().map(Line::indented));
    }
    lines.extend([Line::default(), Span::strong("Headers").into()]);
    lines.extend(headers(&detail.headers).map(Line::indented));
    for forward in &detail.forwards {
        lines.push(Line::default());
        lines.extend(forward_lines(forward));
    }
    if detail.is_masked {
        lines.extend([
            Line::default(),
            Span::faint("Credentials are hidden. --reveal shows them.").into(),
        ]);
    }
    lines
}

fn summary(detail: &EventDetail) -> Vec<Line> {
    let event = &detail.event;
    let occurred_at = event.occurred_at.or(event.posted.then_some(event.received_at));
    let mut fields = vec![
        ("Key", Span::plain(event.key)),
        ("Id", Span::known(event.id.as_ref())),
        ("Endpoint", Span::plain(&event.endpoint)),
        ("Type", Span::known(event.event_type.as_ref())),
        ("Summary", Span::known(event.summary.as_ref())),
        ("Origin", Span::plain(events::origin(event))),
        ("Occurred", Span::known(occurred_at.map(units::date_and_time))),
        ("Received", Span::plain(units::date_and_time(event.received_at))),
        ("Content type", Span::known(detail.content_type.as_ref())),
        ("Size", Span::plain(units::count(event.size, "byte"))),
        ("Scheme", Span::plain(event.scheme)),
        ("Signature", events::signature(event.signature)),
        ("Forward", events::forward(event.forward)),
    ];
    fields.extend((event.stream != Stream::Own).then(|| ("Stream", Span::plain(event.stream))));
    fields.extend(detail.api_version.as_ref().map(|it| ("API version", Span::plain(it))));
    fields.extend(events::request_line(event).map(|line| {
        let query = event.query.as_ref().map_or(String::new(), |query| format!("?{query}"));
        ("Request", Span::plain(line + &query))
    }));
    fields.extend(detail.sender_answer.map(|answer| {
        let status = answer.status.map_or("nothing".into(), |status| status.to_string());
        ("Sender got", Span::plain(format!("{status}. {}", answer.explanation)))
    }));
    fields.extend(detail.caveat.map(|caveat| ("Sent again", Span::caution(caveat.explanation()))));
    fields.extend(detail.explanation.iter().map(|why| ("Why", Span::caution(&why.error))));
    fields.extend(how_to_let_in(detail).map(|how| ("How", Span::plain(how))));
    fields.extend(detail.released_at.map(|at| ("Released", Span::plain(units::date_and_time(at)))));
    fields.extend(event.starred.then(|| ("Starred", Span::plain("yes"))));
    fields.extend(detail.original.map(|key| ("Edit of", Span::plain(key))));
    let edits: Vec<_> = detail.edits.iter().map(ToString::to_string).collect();
    fields.extend((!edits.is_empty()).then(|| ("Edited as", Span::plain(edits.join(", ")))));
    table::fields(fields)
}

/// The variable and the flag that go with the engine's explanation.
fn how_to_let_in(EventDetail { event, scheme, .. }: &EventDetail) -> Option<String> {
    (event.hold == Some(Hold::NoSecret)).then(|| {
        format!(
            "Set {}, or pass --allow-unverified {}, for `creel listen --port` or `creel endpoints \
             edit`.",
            scheme.variable, event.scheme
        )
    })
}

fn signature(report: &SignatureReport) -> Vec<Line> {
    let offset = |seconds: i64, [positive, zero, negative]: [&str; 3]| {
        if seconds == 0 {
            return Span::plain(zero);
        }
        let side = if seconds < 0 { negative } else { positive };
        Span::plain(format!("{} {side}", units::seconds(seconds.unsigned_abs())))
    };
    let prefix = report.signed_prefix.as_ref();
    let mut fields =
        Vec::from_iter(prefix.map(|text| ("Signed text", Span::plain(format!("{text}<body>")))));
    fields.extend(report.received.iter().map(|entry| ("Received", Span::plain(entry))));
    let sides = ["before it arrived", "as it arrived", "after it arrived"];
    fields.extend(report.age_seconds.map(|age| ("Signed", offset(age, sides))));
    let sides = ["ahead of the provider's", "agrees with the provider's", "behind the provider's"];
    fields.extend(report.clock_ahead_seconds.map(|ahead| ("This clock", offset(ahead, sides))));
    if let Some(finding) = &report.finding {
        fields.push(("Cause", Span::caution(&finding.message)));
        fields.push(("Next step", Span::plain(&finding.next_step)));
    }
    table::fields(fields)
}

fn forward_lines(forward: &Forward) -> Vec<Line> {
    let skip = forward.skip.map(|skip| format!(" ({skip})"));
    let retry = forward.retry_at.map(|at| format!(", next attempt at {}", units::time_of_day(at)));
    let id = forward.sent_as.as_ref().map(|id| format!(" as {id}")).unwrap_or_default();
    let mut lines = vec![Line::from([
        Span::strong(format!("Forward to {}{id}: ", forward.target)),
        events::forward(forward.state),
        Span::plain(skip.or(retry).unwrap_or_default()),
    ])];
    let attempts = forward.attempts.iter().flat_map(|attempt| exchange(attempt, &forward.target));
    lines.extend(attempts.map(Line::indented));
    lines.extend(forward.change.iter().flat_map(|change| differences::answer(change, usize::MAX)));
    if let Some((message, next_step)) = advice(forward) {
        let advice = [Span::caution(message), Span::plain(next_step)];
        lines.extend(advice.map(|sentence| Line::from(sentence).indented()));
    }
    lines
}

/// What to say, and the next step, when the handler seems to have refused the signature.
pub(crate) fn advice(forward: &Forward) -> Option<(&str, &str)> {
    let signed = forward.advice.as_ref().map(|it| (&*it.message, &*it.next_step));
    signed.or(forward.not_signed.as_ref().map(|it| (&*it.message, &*it.next_step)))
}

/// `target` is the one in the forward's heading.
fn exchange(attempt: &Attempt, target: &str) -> Vec<Line> {
    let mut reply: Vec<Line> = attempt.error.iter().map(|error| Span::bad(error).into()).collect();
    reply.extend(headers(&attempt.response_headers));
    // Stack traces are indented with tabs, which would read badly as escapes.
    let body = attempt.response_body.lines().map(|line| line.replace('\t', "    "));
    reply.extend(body.map(|line| Line::from([Span::faint("| "), Span::plain(line)])));
    if attempt.response_truncated {
        reply.push(Span::faint("(the rest of the reply was not kept)").into());
    }

    let started = Span::plain(format!("{}  ", units::date_and_time(attempt.started_at)));
    let elsewhere =
        (attempt.request_url != target).then(|| format!(" from {}", attempt.request_url));
    let elsewhere = Span::plain(elsewhere.unwrap_or_default());
    let mut lines = vec![Line::from([started, events::answer(attempt), elsewhere])];
    lines.extend(reply.into_iter().map(Line::indented));
    lines
}

fn headers(headers: &Headers) -> impl Iterator<Item = Line> {
    headers.iter().map(|(name, value)| {
        [Span::faint(format!("{name}: ")), Span::plain(Headers::readable(value))].into()
    })
}
