use crate::{
    domain::{
        ARRIVAL_TOLERANCE, Advice, AnswerChange, Attempt, Caveat, Error, ErrorCode, Event,
        EventDetail, EventKey, Forward, Hold, Origin, Part, Result, Signer, body::Body, difference,
        excerpt, signature::Arrival, span,
    },
    provider::ProviderKind,
    store::{
        Connection, endpoints, events,
        queue::{answers, attempts},
    },
};

pub(crate) fn event(db: &Connection, key: EventKey) -> Result<EventDetail> {
    let (event, detail_row) = (events::get(db, key)?, events::detail_row(db, key)?);
    let needs_body =
        event.scheme.time_in_body().is_some() || event.scheme.api_version_key().is_some();
    let body = if needs_body { events::body(db, key)? } else { Vec::new() };
    let signed_at = event.scheme.signed_at(&detail_row.headers, &body);
    let arrived_at = Arrival::of(&event, None).received_at;
    let arrival = if event.mailed { "the mailbox received it" } else { "it arrived" };
    let came_signed = event.scheme.signature().value(&detail_row.headers).is_some();
    let may_be_released =
        event.hold.map_or(event.unverified && !event.only_reads(), Hold::is_releasable);
    let detail = match (event.hold, signed_at) {
        (Some(Hold::StaleSignature), Some(at)) if at < arrived_at => {
            format!("is dated {} before {arrival}", span(arrived_at.since(at)))
        }
        (Some(Hold::StaleSignature), Some(at)) => {
            format!("is dated {} after {arrival}", span(at.since(arrived_at)))
        }
        (Some(Hold::StaleSignature), None) => "has a timestamp that is not a valid time".into(),
        (Some(Hold::WrongSignature), _) => mailbox_caveat(db, &event)?.unwrap_or_default().into(),
        _ => detail_row.hold_detail.unwrap_or_default(),
    };
    let forwards = attempts::history(db, key)?.into_iter();
    Ok(EventDetail {
        explanation: event.hold.map(|hold| explain(hold, &event, &detail).since(event.received_at)),
        original: detail_row.original,
        edits: events::edits(db, key)?,
        releasable: may_be_released,
        scheme: event.scheme.descriptor(),
        came_signed,
        caveat: Caveat::of(event.scheme, event.unverified)
            .filter(|_| event.hold.is_none() && !event.only_reads()),
        public_url: detail_row.request.public_url,
        sender_answer: detail_row.sender_answer,
        is_masked: false,
        content_type: detail_row.content_type,
        headers: detail_row.headers,
        api_version: event.scheme.api_version(&Body::new(&body, None)),
        signed_at,
        provider_time: detail_row.provider_time,
        released_at: detail_row.released_at,
        forwards: forwards.map(|it| forward(db, &event, it)).collect::<Result<_>>()?,
        event,
    })
}

/// For an event from a mailbox: a sentence on how that may have changed it.
pub(crate) fn mailbox_caveat(db: &Connection, event: &Event) -> Result<Option<&'static str>> {
    let Some(id) = event.endpoint_id.filter(|_| event.mailed) else { return Ok(None) };
    let provider = ProviderKind::of(&endpoints::get(db, id)?)?.descriptor();
    Ok(provider.mailbox.as_ref().map(|mailbox| mailbox.may_change))
}

/// Adds what the forward's attempts show: a changed answer, or a refused signature.
pub(crate) fn forward(db: &Connection, event: &Event, mut forward: Forward) -> Result<Forward> {
    forward.change = answers::change(db, forward.id)?.map(|(before, after)| {
        let [old, new] = [&before, &after].map(|attempt| attempt.response_body.as_bytes());
        let differences = difference::between(old, new, &[]);
        AnswerChange {
            before: before.id,
            after: after.id,
            status_before: before.status,
            status_after: after.status,
            differences,
        }
    });
    advised(db, event, forward)
}

/// Adds advice, if the handler's last answer looks like a refusal of the signature.
fn advised(db: &Connection, event: &Event, mut forward: Forward) -> Result<Forward> {
    let Some(&Attempt {
        id,
        status: Some(status @ (400 | 401 | 403)),
        ref request_headers,
        started_at,
        ..
    }) = forward.attempts.last()
    else {
        return Ok(forward);
    };
    let signer = attempts::signer(db, id)?;
    let scheme = event.scheme;
    let is_outdated = || -> Result<bool> {
        Ok(scheme.is_expired(request_headers, &events::body(db, event.key)?, started_at))
    };
    let why_not = match Caveat::of(scheme, event.unverified) {
        _ if event.only_reads() => return Ok(forward),
        Some(Caveat::TimeInBody) if !is_outdated()? => None,
        caveat => caveat.map(|caveat| caveat.explanation().to_owned()),
    };
    let why_not = why_not.or_else(|| {
        let (name, source) = (scheme.rules().name, scheme.rules().secret.source);
        let lacks_secret = signer.is_none() && !scheme.takes_general_secret();
        lacks_secret.then(|| format!("Give the endpoint its {name} secret. {source}"))
    });
    if let Some(next_step) = why_not {
        let message = format!(
            "The handler answered {status} to a request that Creel could not give a current signature."
        );
        forward.not_signed = Some(Error::new(ErrorCode::NoSigningKey, message, next_step));
        return Ok(forward);
    }
    // A vendor's own scheme may come with older signatures that its verifier ignores.
    let foreign =
        scheme.foreign_signature(request_headers).filter(|_| scheme.takes_general_secret());
    let (Some(signer), None) = (signer, foreign) else {
        forward.not_signed = Some(not_signed(status, foreign));
        return Ok(forward);
    };
    let secret = match (signer, event.endpoint_id) {
        (Signer::Endpoint, Some(id)) => {
            format!("the signing secret of {}", endpoints::get(db, id)?.name)
        }
        (Signer::Endpoint, None) => format!("the secret in {}", scheme.variable()),
        (Signer::Route, _) => "this route's own secret".into(),
        (Signer::Given, _) => "the secret that was given for this target".into(),
    };
    let is_reprinted = scheme.rules().signed.contains(&Part::ReprintedBody);
    let next_step = match is_reprinted && events::body(db, event.key)?.contains(&b'\n') {
        true => {
            "This vendor's verifier may print the JSON again before it checks. Send the body on one \
             line, with no extra spaces."
        }
        false => {
            "If it refused the signature, check that it uses that secret and verifies the raw \
             body, before any JSON parsing."
        }
    };
    forward.advice = Some(Advice {
        signer,
        message: format!(
            "The handler answered {status} to a request that was correctly signed with {secret}."
        ),
        next_step: next_step.into(),
    });
    Ok(forward)
}

/// `foreign` names a signature header of a scheme that Creel does not know.
fn not_signed(status: u16, foreign: Option<&str>) -> Error {
    let (why, next_step) = match foreign.map(excerpt) {
        Some(header) => (
            format!("in its sender's scheme: {header} went out as it came"),
            "If the handler checks that signature, it may have expired or no longer match the \
             body. Make the sender send the event again.",
        ),
        None => (
            "at all".into(),
            "If the handler checks signatures, give the endpoint its signing secret, or the route \
             a secret of its own.",
        ),
    };
    let message =
        format!("The handler answered {status} to a request that Creel did not sign {why}.");
    Error::new(ErrorCode::NoSigningKey, message, next_step)
}

fn explain(hold: Hold, event: &Event, detail: &str) -> Error {
    const IF_TRUSTED: &str =
        "Release it only if you trust it, because Creel then gives it a valid signature.";
    const AS_IT_CAME: &str = "There is no body to forward. The message is stored as it came.";
    let (message, next_step) = match hold {
        _ if event.origin == Origin::Imported && hold.is_releasable() => {
            ("It was held where it was exported, so it is held here too.".into(), IF_TRUSTED)
        }
        Hold::MissingSignature => {
            ("It came without a signature, so Creel held it.".into(), IF_TRUSTED)
        }
        Hold::WrongSignature => (
            format!(
                "Its signature does not match the endpoint's secret, so Creel held it. {detail}"
            )
            .trim_end()
            .into(),
            "Correct the secret, and every event that passes is released.",
        ),
        Hold::NoSecret => {
            let (rules, noun) = (event.scheme.rules(), event.scheme.secret_noun());
            return Error::new(
                ErrorCode::Held,
                format!(
                    "It has a {0} signature, and the endpoint has no {0} {noun}, so Creel held it.",
                    rules.name
                ),
                format!(
                    "Add that {noun}, or let such requests through unverified. {}",
                    rules.secret.source
                ),
            );
        }
        Hold::StaleSignature => (
            format!(
                "Its signature is authentic but {detail}, so Creel held it. The limit is {}.",
                span(ARRIVAL_TOLERANCE)
            ),
            IF_TRUSTED,
        ),
        Hold::ProviderError => {
            (format!("The provider served an error in its place: {detail}."), AS_IT_CAME)
        }
        Hold::Unreadable => (format!("Creel could not read this message: {detail}."), AS_IT_CAME),
        Hold::Superseded => (
            "Another copy with this id passed first and went to the routes.".into(),
            "Release this one only if the handler should get both.",
        ),
    };
    Error::new(ErrorCode::Held, message, next_step)
}
