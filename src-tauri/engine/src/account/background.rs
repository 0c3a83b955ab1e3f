//! Keeps what the open screen shows of an account fresh, within a small budget.

use std::{sync::Arc, time::Duration};

use rusqlite::Connection;

use super::{Client, read::DlqWalk};
use crate::{
    AccountId, Attention, EndpointState, ErrorCode, Result, Timestamp,
    core::Core,
    provider::RateLimit,
    store::{
        accounts, catalog, provider_dlq,
        readings::{self, DlqCounts, Subject},
    },
    view,
};

/// A third of the 60 a minute that Hookbase's lowest plan allows.
const BUDGET: RateLimit = RateLimit { requests: 20, window: Duration::from_mins(1) };
/// Backlogs could use any budget up. They leave some for a screen that has just been opened.
const BACKLOG_BUDGET: RateLimit = RateLimit { requests: 14, ..BUDGET };
/// A 403 lasts until someone changes the key or the plan.
const FORBIDDEN_REST: Duration = Duration::from_mins(10);
/// After this, the pages that a reading of the DLQ began with are too old to finish it.
const LONGEST_WALK: Duration = Duration::from_hours(1);
const LOOK_AGAIN: Duration = Duration::from_secs(2);

/// Until the future is dropped.
pub(crate) async fn keep_reading(core: Arc<Core>, id: AccountId) -> Result<()> {
    let mut attention = core.attention.subscribe();
    let mut walk = None;
    loop {
        let screen = *attention.borrow_and_update();
        tokio::select! {
            biased;
            // Drops a reading that is half done, so that a closed screen costs no more requests.
            _ = attention.changed() => {}
            result = read_one(&core, id, screen, &mut walk) => result?,
        }
    }
}

async fn read_one(
    core: &Arc<Core>,
    id: AccountId,
    screen: Attention,
    walk: &mut Option<DlqWalk>,
) -> Result<()> {
    walk.take_if(|walk| core.now().since(walk.began) > LONGEST_WALK);
    let reader = core.clone();
    let Some(subject) = core.store.read(move |db| most_overdue(&reader, db, id, screen)).await?
    else {
        core.clock.sleep(LOOK_AGAIN).await;
        return Ok(());
    };
    let budget = if matches!(subject, Subject::Backlog(_)) { BACKLOG_BUDGET } else { BUDGET };
    let client = Client::of(core, id).await?.within(budget);
    let result = match subject {
        // A page at a time, so that a long list keeps nothing else waiting.
        Subject::Dlq => {
            let result = client.read_dlq_page(walk).await;
            walk.take_if(|_| result.is_err());
            client.noting_failure(subject, result).await
        }
        other => client.read(other).await,
    };
    match result {
        // Any other is on record, and so is not due again for a while.
        Err(error) if matches!(error.code, ErrorCode::Storage | ErrorCode::Damaged) => Err(error),
        _ => Ok(()),
    }
}

fn most_overdue(
    core: &Core,
    db: &Connection,
    id: AccountId,
    screen: Attention,
) -> Result<Option<Subject>> {
    if accounts::get(db, id)?.problem.is_some() {
        return Ok(None);
    }
    let (tries, now) = (readings::tries(db, id)?, core.now());
    let due_at = |subject: &Subject, every: Duration| -> Option<Timestamp> {
        // A try in the future is from before the clock was set back.
        let (tried_at, problem) = tries.get(&subject.key()).filter(|(at, _)| *at <= now)?;
        let is_forbidden = problem.as_ref().is_some_and(|p| p.error.code == ErrorCode::Forbidden);
        Some(*tried_at + if is_forbidden { FORBIDDEN_REST } else { every })
    };
    let wanted = wanted(core, db, id, screen)?.into_iter();
    let due = wanted
        .map(|(subject, every)| (due_at(&subject, every), subject))
        .filter(|(at, _)| *at <= Some(now));
    // What is quick goes before what may take many requests,
    // and what has never been read before the rest.
    Ok(due
        .min_by_key(|(at, subject)| (matches!(subject, Subject::Backlog(_) | Subject::Dlq), *at))
        .map(|(_, subject)| subject))
}

/// What `screen` shows, and how old each may get.
fn wanted(
    core: &Core,
    db: &Connection,
    id: AccountId,
    screen: Attention,
) -> Result<Vec<(Subject, Duration)>> {
    let seconds = Duration::from_secs;
    Ok(match screen {
        Attention::Elsewhere => vec![(Subject::DlqCounts, seconds(120))],
        Attention::Endpoints => {
            let mut wanted = vec![
                (Subject::Endpoints, seconds(60)),
                (Subject::Applications, seconds(300)),
                (Subject::DlqCounts, seconds(60)),
            ];
            // One route serves all backlogs, so a 403 on one speaks for the others.
            let remotes = catalog::endpoints(db, id)?;
            let forbidden = remotes.iter().find(|remote| {
                remote
                    .backlog
                    .problem
                    .as_ref()
                    .is_some_and(|p| p.error.code == ErrorCode::Forbidden)
            });
            let pulled = view::endpoints(core, db)?;
            for remote in forbidden.map_or(&remotes[..], std::slice::from_ref) {
                let is_live = |e: &crate::Endpoint| {
                    Some(e.id) == remote.pulled_as && e.state == EndpointState::Live
                };
                if forbidden.is_some() || !pulled.iter().any(is_live) {
                    wanted.push((Subject::Backlog(remote.id.clone()), seconds(30)));
                }
            }
            wanted
        }
        Attention::DeadLetters => {
            // The count is one request and the list may be many, so the count says when to list,
            // and a long list rests for longer.
            let counts = readings::get::<DlqCounts>(db, id, &Subject::DlqCounts)?;
            let list = readings::get::<()>(db, id, &Subject::Dlq)?;
            let listed = provider_dlq::count_listed(db, id)?;
            let is_outdated = list.problem.is_none()
                && counts.read_at > list.read_at
                && counts.value.is_some_and(|counts| counts.total != listed);
            vec![
                (Subject::DlqCounts, seconds(15)),
                (Subject::Endpoints, seconds(300)),
                (Subject::Dlq, seconds(listed / 10 + if is_outdated { 0 } else { 120 })),
            ]
        }
    })
}
