//! Keeps what the open screen shows of an account fresh, within a small budget.

use std::{sync::Arc, time::Duration};

use super::{Client, read::DlqWalk};
use crate::{
    domain::{AccountId, Attention, EndpointState, ErrorCode, RateLimit, Result, Timestamp},
    store::{
        Connection,
        accounts::{
            self, catalog, provider_dlq,
            readings::{self, DlqCounts, Subject},
        },
    },
    work::{
        core::Core,
        status::{self, Endpoint},
    },
};

/// A third of the 60 a minute that Hookbase's lowest plan allows.
const BUDGET: RateLimit = RateLimit { requests: 20, window: Duration::from_mins(1) };
/// Backlog estimates could use up any budget. This leaves some for a screen that has just been
/// opened.
const BACKLOG_BUDGET: RateLimit = RateLimit { requests: 14, ..BUDGET };
/// A 403 lasts until someone changes the key or the plan.
const FORBIDDEN_RETRY_INTERVAL: Duration = Duration::from_mins(10);
/// After this, the pages that a reading of the DLQ began with are too old to finish it.
const MAX_WALK: Duration = Duration::from_hours(1);
const CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// Runs until the future is dropped.
pub(crate) async fn keep_reading(
    core: Arc<Core>,
    mut attention: tokio::sync::watch::Receiver<Attention>,
    id: AccountId,
) -> Result<()> {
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
    walk.take_if(|walk| core.now().since(walk.began) > MAX_WALK);
    let reader = core.clone();
    let Some(subject) = core.store.read(move |db| most_overdue(&reader, db, id, screen)).await?
    else {
        core.clock.sleep(CHECK_INTERVAL).await;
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
        // Any other error is recorded, so the subject is not due again for a while.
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
    let (tries, now) = (readings::last_tries(db, id)?, core.now());
    let due_at = |subject: &Subject, every: Duration| -> Option<Timestamp> {
        // A try in the future was made before the clock was set back.
        let (tried_at, problem) = tries.get(&subject.key()).filter(|(at, _)| *at <= now)?;
        let is_forbidden = problem.as_ref().is_some_and(|p| p.error.code == ErrorCode::Forbidden);
        Some(*tried_at + if is_forbidden { FORBIDDEN_RETRY_INTERVAL } else { every })
    };
    let wanted = wanted(core, db, id, screen)?.into_iter();
    let due = wanted
        .map(|(subject, every)| (due_at(&subject, every), subject))
        .filter(|(at, _)| *at <= Some(now));
    // Quick reads come before those that may take many requests, and things that were never read
    // come before the rest.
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
            // One API path serves all backlogs, so a 403 for one applies to all.
            let remotes = catalog::endpoints(db, id)?;
            let forbidden = remotes.iter().find(|remote| {
                remote
                    .backlog
                    .problem
                    .as_ref()
                    .is_some_and(|p| p.error.code == ErrorCode::Forbidden)
            });
            let pulled = status::endpoints(core, db)?;
            for remote in forbidden.map_or(&remotes[..], std::slice::from_ref) {
                let is_live =
                    |e: &Endpoint| Some(e.id) == remote.pulled_as && e.state == EndpointState::Live;
                if forbidden.is_some() || !pulled.iter().any(is_live) {
                    wanted.push((Subject::Backlog(remote.id.clone()), seconds(30)));
                }
            }
            wanted
        }
        Attention::DeadLetters => {
            // The count takes one request and the list may take many. So the count decides when to
            // read the list, and a long list is read less often.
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
