//! Reports what happens during a run. It reads the database, so it does not matter which process
//! does the work.

use std::{collections::HashSet, sync::Arc, time::Duration};

use crate::{
    domain::{Activity, AttemptId, EventKey, Origin, Problem, Result, Seek},
    store::{Connection, Topic, Watch, events, queue::attempts, search::Search},
    support::locks::Worker,
    work::{core::write_failure, scope::Scope, status},
};

const BATCH: u32 = 256;
/// How often to look for problems. A poll can become overdue without any write.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// Collects changes for a moment, so that a busy run is not read after each of its writes.
const BATCH_DELAY: Duration = Duration::from_millis(25);

/// The last event and attempt that have been reported.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Position {
    pub(super) event: EventKey,
    pub(super) attempt: AttemptId,
}

pub struct Feed {
    scope: Arc<Scope>,
    position: Position,
    is_behind: bool,
    /// The subject and message of each problem that has been reported and still holds.
    standing_problems: HashSet<(String, String)>,
    watch: Watch,
}

impl Feed {
    pub(super) fn new(scope: Arc<Scope>, position: Position) -> Self {
        Self {
            watch: scope.core.store.watch(),
            scope,
            position,
            is_behind: true,
            standing_problems: HashSet::new(),
        }
    }

    /// Waits for new activity. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Vec<Activity>> {
        loop {
            if !self.is_behind {
                self.scope.core.clock.sleep(BATCH_DELAY).await;
            }
            let before = self.position;
            let news = self.read().await?;
            self.is_behind = news.len() >= BATCH as usize;
            if !news.is_empty() {
                return Ok(news);
            }
            if self.position == before {
                let written = self.watch.changed(&[Topic::Events, Topic::Forwards]);
                self.scope.core.clock.within(CHECK_INTERVAL, written).await;
            }
        }
    }

    /// Returns the activity that has not been reported yet, without waiting for more.
    pub async fn rest(&mut self) -> Result<Vec<Activity>> {
        let mut rest = Vec::new();
        loop {
            let before = self.position;
            rest.append(&mut self.read().await?);
            if self.position == before {
                return Ok(rest);
            }
        }
    }

    async fn read(&mut self) -> Result<Vec<Activity>> {
        let (scope, mut position) = (self.scope.clone(), self.position);
        let read = self.scope.core.store.read(move |db| {
            let news = news(&scope, db, &mut position)?;
            Ok((news, position, problems(&scope, db)?))
        });
        let (mut news, position, problems) = read.await?;

        self.position = position;
        let told = std::mem::take(&mut self.standing_problems);
        for (subject, problem) in problems {
            let words = (subject.clone(), problem.error.message.clone());
            if !told.contains(&words) {
                news.push(Activity::Problem { subject, problem });
            }
            self.standing_problems.insert(words);
        }
        Ok(news)
    }
}

fn news(scope: &Scope, db: &Connection, position: &mut Position) -> Result<Vec<Activity>> {
    let mut news = Vec::new();
    if (events::newest(db)?, attempts::newest(db)?) == (position.event, position.attempt) {
        return Ok(news);
    }
    let (endpoints, routes) = (scope.endpoints(db)?, scope.routes(db)?);

    let page = Search::default().page(db, Seek::After(position.event), BATCH)?;
    let has_more_events = page.len() == BATCH as usize;
    for event in page.into_iter().rev() {
        position.event = event.key;
        if event.origin == Origin::Pulled
            && endpoints.iter().any(|row| Some(row.id) == event.endpoint_id)
        {
            news.push(Activity::Event(event));
        }
    }
    // An attempt is never reported before its event.
    if has_more_events {
        return Ok(news);
    }
    for recorded in attempts::after(db, position.attempt, BATCH)? {
        position.attempt = recorded.attempt.id;
        if routes.iter().any(|route| route.id == recorded.route) {
            let (event, attempt) = (events::get(db, recorded.event)?, recorded.attempt);
            news.push(Activity::Attempt { event, attempt, dead: recorded.gave_up });
        }
    }
    Ok(news)
}

fn problems(scope: &Scope, db: &Connection) -> Result<Vec<(String, Problem)>> {
    let mut problems = Vec::new();
    for row in scope.endpoints(db)? {
        let [problem, notice, clock_warning] = status::problems_of(&scope.core, db, &row)?;
        let notice = notice.filter(|notice| notice.since >= scope.started_at);
        let all = [problem, notice, clock_warning].into_iter().flatten();
        problems.extend(all.map(|problem| (row.name.clone(), problem)));
    }
    for row in scope.routes(db)? {
        let is_failing =
            write_failure::in_this_process(&scope.core, Worker::Route(row.id)).is_some();
        // A view takes several queries, and most routes have no problem. Failed attempts are
        // reported separately.
        let may_mismatch = row.passed_over > Some(0) || !row.settings.query.is_empty();
        if row.problem.is_some() || row.warning.is_some() || is_failing || may_mismatch {
            let route = status::route(&scope.core, db, row)?;
            let all = [route.problem, route.mismatch, route.warning].into_iter().flatten();
            problems.extend(all.map(|problem| (route.settings.target.clone(), problem)));
        }
    }
    problems.retain(|(_, problem)| scope.is_current(problem));
    Ok(problems)
}
