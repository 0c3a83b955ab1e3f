use std::{sync::Arc, time::Duration};

use crate::{
    domain::{EndpointState, Error, ErrorCode, Phase, Problem, Result, RouteState, Source, span},
    store::{Connection, queue::jobs},
    work::{scope::Scope, status},
};

const CHECK_INTERVAL: Duration = Duration::from_millis(50);

pub(super) async fn drain(scope: &Arc<Scope>, patience: Duration) -> Result<()> {
    loop {
        let reader = scope.clone();
        let is_drained = scope.core.store.read(move |db| {
            // Both sides are checked, so that a failure on one is seen while the other is still
            // busy.
            let is_caught_up = !reader.polls || is_caught_up(&reader, db, patience)?;
            // An unfinished job may still queue events.
            Ok(is_caught_up & is_delivered(&reader, db, patience)? && jobs::all(db)?.is_empty())
        });
        if is_drained.await? {
            return Ok(());
        }
        scope.core.clock.sleep(CHECK_INTERVAL).await;
    }
}

fn is_caught_up(scope: &Scope, db: &Connection, patience: Duration) -> Result<bool> {
    let (mut all, endpoints) = (true, scope.endpoints(db)?);
    // Among all saved endpoints a paused one is left out, unless that leaves nothing to drain.
    let may_skip = scope.named_endpoints.is_none() && endpoints.iter().any(|row| !row.paused);
    for row in endpoints {
        let is_pushed_to = row.source == Source::Push;
        let is_done = row.status.phase == Phase::LastPage
            && (is_pushed_to
                || row.status.caught_up_to.is_some_and(|moment| moment >= scope.started_at));
        let is_final = row.needs_the_user();
        let endpoint = status::endpoint(&scope.core, db, row)?;
        match (endpoint.state, endpoint.problem) {
            (EndpointState::Paused, _) if may_skip => continue,
            (EndpointState::Paused, _) => return Err(paused(&endpoint.name)),
            // A problem from before this run does not count until the run has tried for itself.
            (EndpointState::NeedsAttention, Some(problem))
                if is_final || problem.since >= scope.started_at =>
            {
                return Err(about(&endpoint.name, problem.error));
            }
            (_, Some(problem)) => fail_after_patience(scope, &endpoint.name, problem, patience)?,
            _ => {}
        }
        all &= is_done;
    }
    Ok(all)
}

fn is_delivered(scope: &Scope, db: &Connection, patience: Duration) -> Result<bool> {
    let mut all = true;
    for row in scope.routes(db)? {
        let route = status::route(&scope.core, db, row)?;
        let target = &route.settings.target;
        match (route.state, route.problem) {
            (RouteState::Paused, Some(problem)) => return Err(about(target, problem.error)),
            (RouteState::Paused, None) if route.queued > 0 => return Err(paused(target)),
            (_, Some(problem)) => fail_after_patience(scope, target, problem, patience)?,
            _ => {}
        }
        all &= route.queued == 0;
    }
    Ok(all)
}

fn fail_after_patience(
    scope: &Scope,
    subject: &str,
    problem: Problem,
    patience: Duration,
) -> Result<()> {
    let lasted = scope.core.now().since(problem.since.max(scope.started_at));
    // A locked keychain needs the user, so waiting longer does not help.
    if problem.error.code == ErrorCode::KeyStore && problem.since >= scope.started_at {
        return Err(about(subject, problem.error));
    }
    if lasted < patience || !scope.is_current(&problem) {
        return Ok(());
    }
    Err(about(&format!("Gave up on {subject} after {}", span(patience)), problem.error))
}

fn about(subject: &str, error: Error) -> Error {
    Error { message: format!("{subject}: {}", error.message), ..error }
}

fn paused(subject: &str) -> Error {
    Error::new(
        ErrorCode::Conflict,
        format!("{subject} is paused, so it cannot drain."),
        "Resume it.",
    )
}
