use std::time::Duration;

use super::Endpoint;
use crate::{
    domain::{
        Backlog, Credential, EndpointId, EndpointRow, EndpointState, Error, ErrorCode, Hold,
        LogFigures, Phase, PollStatus, Problem, Result, Source, Timestamp,
    },
    provider::{ProviderKind, budget_spent},
    store::{
        Connection,
        accounts::catalog,
        deliveries,
        endpoints::{self, polls},
        events,
        queue::dead_letters,
    },
    support::{
        lock,
        locks::{Duty, Worker},
    },
    work::core::{Core, write_failure},
};

/// How long a count of waiting messages is worth showing while they are being acknowledged.
const MAX_BACKLOG_AGE: Duration = Duration::from_secs(60);

const REPEATS: &str = "This log covers several webhooks and has a row for each, so a handler gets \
    the same event more than once, under different ids.";

pub(crate) fn endpoints(core: &Core, db: &Connection) -> Result<Vec<Endpoint>> {
    endpoints::all(db)?.into_iter().map(|row| endpoint(core, db, row)).collect()
}

/// The state of an endpoint, and all that is wrong with it.
struct Health {
    status: PollStatus,
    state: EndpointState,
    /// Whether the figures of the latest page still describe the endpoint.
    is_current: bool,
    problem: Option<Problem>,
    notice: Option<Problem>,
    clock_warning: Option<Problem>,
}

/// Returns the endpoint's problem and its warnings. It usually needs no query.
pub(crate) fn problems_of(
    core: &Core,
    db: &Connection,
    row: &EndpointRow,
) -> Result<[Option<Problem>; 4]> {
    health(core, db, row).map(|it| [it.problem, it.notice, it.clock_warning, it.status.left_out])
}

fn health(core: &Core, db: &Connection, row: &EndpointRow) -> Result<Health> {
    let (now, limit) =
        (core.now(), ProviderKind::of(row)?.descriptor().rate_limit_with(&row.options));
    let status = lock(&core.unstored).get(&row.id).unwrap_or(&row.status).clone();
    let is_polled = core.locks.is_taken(Duty::Poll(row.id))?;
    let (mut state, mut problem) = if row.paused {
        (EndpointState::Paused, None)
    } else if is_polled
        && let Some(problem) = write_failure::in_any_process(core, Worker::Endpoint(row.id))?
    {
        (EndpointState::Retrying, Some(problem))
    } else {
        status.state(is_polled, now)
    };
    let is_working = |state| matches!(state, EndpointState::Live | EndpointState::CatchingUp);
    if is_working(state)
        && limit.is_long_term()
        && polls::used(db, &row.identity, limit, now)? >= limit.requests
    {
        state = EndpointState::Retrying;
        problem = Some(budget_spent(limit).since(status.last_poll_at.unwrap_or(now)));
    }
    // A refused poll does not tell a dead token from a disabled endpoint, but the account does.
    if let Some(refusal) = problem.as_mut().filter(|it| it.error.code == ErrorCode::TokenRefused)
        && catalog::endpoint_pulled_by(db, &row.identity)?.is_some_and(|remote| remote.disabled)
    {
        refusal.error = disabled();
    }
    let rotation = unanswered_rotation(core, row)?
        .map(|(credential, at)| rotation_without_answer(credential).since(at));
    let is_current = is_working(state) && status.phase != Phase::Starting && row.rewound.is_none();
    Ok(Health {
        notice: rotation.or_else(|| row.notice.clone()),
        clock_warning: status.clock_warning.clone().filter(|_| is_current),
        status,
        state,
        is_current,
        problem,
    })
}

pub(crate) fn endpoint(core: &Core, db: &Connection, row: EndpointRow) -> Result<Endpoint> {
    let (now, provider) = (core.now(), ProviderKind::of(&row)?);
    let Health { status, state, is_current, problem, notice, clock_warning } =
        health(core, db, &row)?;
    let (log, history_before) = (log_figures(db, &row)?, row.history_before());
    let limit = provider.descriptor().rate_limit_with(&row.options);
    let polls_used = polls::used(db, &row.identity, limit, now)?;
    let budget_end =
        (polls_used >= limit.requests).then(|| polls::free_at(db, &row.identity, limit, now));
    let no_poll_before =
        status.pause_end(now).max(budget_end.transpose()?).filter(|&end| end > now);
    let lag = match status.unacknowledged {
        0 if status.phase == Phase::LastPage => Some(0),
        _ => status.oldest_unacknowledged_at.map(|oldest| now.since(oldest).as_secs()),
    };
    let is_borrowed_secret = core.borrowed(row.id).is_some_and(|b| b.signing_secret.is_some());
    let secrets = endpoints::secrets::general(db, row.id)?.len() as u32;

    let reception = row.source.has_whole_requests().then(|| core.reception(&row));
    let mut secret_schemes = Vec::new();
    if reception.is_some() {
        secret_schemes.extend(endpoints::secrets::of_schemes(db, row.id)?.iter().map(|it| it.0));
        secret_schemes.extend(lock(&core.scheme_secrets).iter().map(|it| it.0));
        secret_schemes.sort_by_key(|scheme| scheme.as_str());
        secret_schemes.dedup();
    }

    let remote = catalog::endpoint_pulled_by(db, &row.identity)?;
    let estimate = remote.as_ref().and_then(|remote| remote.backlog.value);
    let still_holds = |backlog: &Backlog| match state {
        EndpointState::Live => false,
        EndpointState::CatchingUp if now.since(backlog.at) < MAX_BACKLOG_AGE => true,
        _ => Some(backlog.at) >= status.last_ack_at,
    };
    let backlogs = [row.checked_backlog, estimate].into_iter().flatten();
    let backlog = backlogs.filter(still_holds).reduce(Backlog::better);

    Ok(Endpoint {
        id: row.id,
        name: row.name,
        provider,
        acknowledges: provider.acknowledges(),
        url: row.url,
        options: row.options,
        history_before,
        log,
        saved: row.token.is_some(),
        sandbox: row.is_demo,
        has_signing_secret: is_borrowed_secret || secrets > 0,
        old_secrets: secrets.saturating_sub(1),
        secret_schemes,
        reception,
        remote,
        max_message_mb: row.max_message_mb,
        state,
        problem,
        refusing: row.notice.as_ref().is_some_and(|notice| {
            notice.error.code == ErrorCode::RequestRefused
                && status.is_after_last_page(notice.since)
        }),
        notice,
        left_out: status.left_out.clone(),
        holding: holding(db, row.id)?,
        clock_warning,
        lag_seconds: lag.filter(|_| is_current),
        waiting: is_current.then_some(status.unacknowledged),
        waiting_is_lower_bound: is_current && status.phase == Phase::MoreWaiting,
        backlog,
        rewinding: row.rewound.is_some(),
        fast_until: row.fast_until.filter(|&end| end > now),
        last_poll_at: status.last_poll_at,
        last_page_at: status.last_page_at,
        last_ack_at: status.last_ack_at,
        next_poll_at: status
            .next_poll_at
            .filter(|_| !matches!(state, EndpointState::Paused | EndpointState::Stopped)),
        no_poll_before,
        polls_used,
        poll_budget: limit.requests,
        poll_window_seconds: limit.window.as_secs() as u32,
        held: events::count_held(db, row.id)?,
        dead_letters: dead_letters::count_of_endpoint(db, row.id)?,
    })
}

/// Why the endpoint's latest event is held, if it is.
fn holding(db: &Connection, id: EndpointId) -> Result<Option<Problem>> {
    const CORRECT_THE_SECRET: &str =
        "Correct the signing secret, and every held event that passes is forwarded.";
    const LOOK: &str = "Open the held events to see the details.";
    let Some(event) = events::latest_arrival(db, id)? else { return Ok(None) };
    let Some(hold) = event.hold else { return Ok(None) };
    let no_secret =
        format!("the endpoint has no {} {}", event.scheme.rules().name, event.scheme.secret_noun());
    let (code, cause, next_step) = match hold {
        Hold::WrongSignature => (
            ErrorCode::WrongSecret,
            "its signature does not match the signing secret",
            CORRECT_THE_SECRET,
        ),
        Hold::MissingSignature => (
            ErrorCode::Held,
            "it has no signature that Creel knows",
            "Make the sender sign its requests, or release the events that you trust.",
        ),
        Hold::NoSecret => (
            ErrorCode::Held,
            &*no_secret,
            "Add it, or let that vendor's requests through unverified.",
        ),
        Hold::StaleSignature if event.mailed => (
            ErrorCode::Held,
            "its signature was out of date when the mailbox received it",
            "Release the events that you trust.",
        ),
        Hold::StaleSignature => (
            ErrorCode::Held,
            "the time in its signature is too far from the time of its arrival",
            "Check this computer's clock, or release the events that you trust.",
        ),
        Hold::ProviderError => (ErrorCode::Held, "the provider served an error in its place", LOOK),
        Hold::Unreadable => (ErrorCode::Held, "Creel could not read it", LOOK),
        Hold::Superseded => (ErrorCode::Held, "an earlier event has the same id", LOOK),
    };
    let message = format!("The latest event is held and not forwarded, because {cause}.");
    Ok(Some(Error::new(code, message, next_step).since(event.received_at)))
}

fn log_figures(db: &Connection, row: &EndpointRow) -> Result<Option<LogFigures>> {
    if row.source != Source::Log {
        return Ok(None);
    }
    let as_of = row.status.caught_up_to;
    let (pending, oldest) = as_of.map(|_| deliveries::pending(db, row)).transpose()?.unzip();
    let has_repeats =
        row.options.webhook.is_none() && deliveries::has_several_webhooks(db, row.id)?;
    Ok(Some(LogFigures {
        pending,
        oldest_pending_at: oldest.flatten(),
        as_of,
        dead_letters: deliveries::count_dead(db, row.id)?,
        first_sync: as_of.is_none().then_some(row.status.progress),
        repeats_warning: has_repeats.then(|| REPEATS.into()),
    }))
}

/// This takes priority over other notices, because its effects may show only a day later.
pub(crate) fn unanswered_rotation(
    core: &Core,
    row: &EndpointRow,
) -> Result<Option<(Credential, Timestamp)>> {
    let secret = row.secret_rotated_at.map(|at| (Credential::Secret, at));
    let begun = secret.or(row.token_rotated_at.map(|at| (Credential::Token, at)));
    let is_in_flight = begun.is_some() && core.locks.is_taken(Duty::Rotate(row.id))?;
    Ok(begun.filter(|_| !is_in_flight))
}

fn disabled() -> Error {
    Error::new(
        ErrorCode::Refused,
        "This endpoint is disabled at Hookbase, which refuses its polls. Your position is kept.",
        "Enable it to continue.",
    )
}

/// What to tell of a rotation whose new value never arrived.
pub(crate) fn rotation_without_answer(credential: Credential) -> Error {
    let (message, next_step) = match credential {
        Credential::Token => (
            "A request to rotate the token got no answer.",
            "If the rotation happened, the old token no longer works. Rotate again. Your position \
             is kept.",
        ),
        Credential::Secret => (
            "A request to rotate the signing secret got no answer.",
            "If the rotation happened, the old secret works for a day at most. Rotate again. If \
             that also gets no answer, Creel pauses the endpoint. Resume it after a rotation has \
             succeeded.",
        ),
    };
    Error::new(ErrorCode::OutcomeUnknown, message, next_step)
}
