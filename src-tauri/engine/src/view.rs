//! From stored rows to what is true now. A stored status outlives its process, so every state is
//! checked against the locks and the clock.

use rusqlite::Connection;

use crate::{
    Endpoint, EndpointState, Error, ErrorCode, EventDetail, EventKey, Hold, Result, Route,
    RouteState,
    core::Core,
    locks::Duty,
    poll::Phase,
    signature,
    store::{
        attempts, dead_letters, endpoints, endpoints::EndpointRow, events, lock, polls, queue,
        routes, routes::RouteRow,
    },
    text::span,
};

pub(crate) fn endpoints(core: &Core, db: &Connection) -> Result<Vec<Endpoint>> {
    endpoints::all(db)?.into_iter().map(|row| endpoint(core, db, row)).collect()
}

pub(crate) fn endpoint(core: &Core, db: &Connection, row: EndpointRow) -> Result<Endpoint> {
    let now = core.now();
    let status = lock(&core.unstored).get(&row.id).cloned().unwrap_or(row.status);
    let (state, problem) = match row.paused {
        true => (EndpointState::Paused, None),
        false => status.state(core.locks.is_taken(Duty::Poll(row.id))?, now),
    };
    let is_current = matches!(state, EndpointState::Live | EndpointState::CatchingUp)
        && status.phase != Phase::Starting;
    let lag = match status.unacknowledged {
        0 if status.phase == Phase::LastPage => Some(0),
        _ => status.oldest_unacknowledged_at.map(|oldest| now.since(oldest).as_secs()),
    };
    let limit = row.provider.protocol().rate_limit();
    let is_borrowed_secret = core.borrowed(row.id).is_some_and(|b| b.signing_secret.is_some());

    Ok(Endpoint {
        id: row.id,
        name: row.name,
        provider: row.provider,
        url: row.url,
        saved: row.token.is_some(),
        sandbox: row.sandbox,
        has_signing_secret: is_borrowed_secret
            || !endpoints::signing_secrets(db, row.id)?.is_empty(),
        max_message_mb: row.max_message_mb,
        state,
        problem,
        notice: row.notice,
        clock_warning: status.clock_warning.filter(|_| is_current),
        lag_seconds: lag.filter(|_| is_current),
        waiting: is_current.then_some(status.unacknowledged),
        waiting_is_lower_bound: is_current && status.phase == Phase::MoreWaiting,
        last_poll_at: status.last_poll_at,
        last_page_at: status.last_page_at,
        last_ack_at: status.last_ack_at,
        next_poll_at: status
            .next_poll_at
            .filter(|_| !matches!(state, EndpointState::Paused | EndpointState::Stopped)),
        polls_used: polls::used(db, &row.identity, limit, now)?,
        poll_budget: limit.requests,
        held: events::count_held(db, row.id)?,
        dead_letters: dead_letters::count_of_endpoint(db, row.id)?,
    })
}

/// Leaves out the routes of past runs that have nothing left to deliver.
pub(crate) fn routes(core: &Core, db: &Connection) -> Result<Vec<Route>> {
    let mut listed = Vec::new();
    for row in routes::all(db)? {
        let is_open = row.is_open(&core.locks)?;
        let route = route(core, db, row)?;
        if is_open || route.queued > 0 || route.dead_letters > 0 {
            listed.push(route);
        }
    }
    Ok(listed)
}

pub(crate) fn route(core: &Core, db: &Connection, row: RouteRow) -> Result<Route> {
    let (queued, oldest_queued_at) = queue::depth(db, row.id)?;
    let (paused_itself, trouble) = match row.problem {
        Some(problem) if problem.error.code == ErrorCode::RoutePaused => (Some(problem), None),
        other => (None, other),
    };
    let (state, problem) = match trouble {
        _ if row.paused => (RouteState::Paused, paused_itself),
        // A sender that cannot start holds no lock, and this is all that says why.
        Some(problem) if problem.error.code != ErrorCode::HandlerAway => {
            (RouteState::Stopped, Some(problem))
        }
        _ if !core.locks.is_taken(Duty::Send(row.id))? => (RouteState::Stopped, None),
        _ if queued == 0 => (RouteState::UpToDate, None),
        Some(away) => (RouteState::Waiting, Some(away)),
        None => (RouteState::Sending, None),
    };
    Ok(Route {
        id: row.id,
        settings: row.settings,
        saved: row.saved,
        has_own_secret: row.sealed.secret.is_some(),
        state,
        problem,
        warning: row.warning,
        queued,
        oldest_queued_at,
        forwarded: row.forwarded,
        dead_letters: dead_letters::count_on_route(db, row.id)?,
    })
}

pub(crate) fn event(db: &Connection, key: EventKey) -> Result<EventDetail> {
    let (event, particulars) = (events::get(db, key)?, events::particulars(db, key)?);
    let signed_at = signature::signed_at(&particulars.headers);
    let detail = match (event.hold, signed_at) {
        (Some(Hold::StaleSignature), Some(at)) if at < event.received_at => {
            format!("is dated {} before it arrived", span(event.received_at.since(at)))
        }
        (Some(Hold::StaleSignature), Some(at)) => {
            format!("is dated {} after it arrived", span(at.since(event.received_at)))
        }
        (Some(Hold::StaleSignature), None) => "has a timestamp that is no time".into(),
        _ => particulars.hold_detail.unwrap_or_default(),
    };
    Ok(EventDetail {
        explanation: event.hold.map(|hold| explain(hold, &detail).since(event.received_at)),
        releasable: event
            .hold
            .is_some_and(|h| !matches!(h, Hold::ProviderError | Hold::Unreadable)),
        content_type: particulars.content_type,
        headers: particulars.headers,
        signed_at,
        provider_time: particulars.provider_time,
        released_at: particulars.released_at,
        forwards: attempts::history(db, key)?,
        event,
    })
}

fn explain(hold: Hold, detail: &str) -> Error {
    const IF_TRUSTED: &str = "Release it only if you trust it: Creel then signs it afresh.";
    const AS_IT_CAME: &str = "There is no body to forward. The message is stored as it came.";
    let (message, next_step) = match hold {
        Hold::MissingSignature => {
            ("It came without a signature, so Creel held it.".into(), IF_TRUSTED)
        }
        Hold::WrongSignature => (
            "Its signature does not match the endpoint's secret, so Creel held it.".into(),
            "Correct the secret, and every event that passes is released.",
        ),
        Hold::StaleSignature => (
            format!(
                "Its signature is authentic but {detail}, so Creel held it. The limit is 5 minutes."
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
