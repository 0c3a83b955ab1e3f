//! A run's story, read back from the database, so that it is the same whichever process does the work.

use std::{collections::HashSet, sync::Arc, time::Duration};

use rusqlite::Connection;

use super::Scope;
use crate::{
    Attempt, AttemptId, Event, EventKey, Origin, Problem, Result, Seek,
    locks::Worker,
    store::{Topic, Watch, attempts, events, search::Search},
    view, write_failure,
};

const BATCH: u32 = 256;
/// By then a run has replaced the statuses that an earlier one left.
const SETTLING: Duration = Duration::from_secs(1);
/// How often to look for problems. A poll that is overdue becomes one without any write.
const LOOK_AGAIN: Duration = Duration::from_millis(500);
/// Lets news gather, so that a busy run is not read back after each of its writes.
const GATHER: Duration = Duration::from_millis(25);

#[derive(Debug, Clone)]
pub enum Activity {
    Event(Event),
    Attempt {
        event: Event,
        attempt: Attempt,
        /// It made a dead letter.
        dead: bool,
    },
    /// Told when it begins, or its words change.
    Problem {
        /// An endpoint's name or a route's target.
        subject: String,
        problem: Problem,
    },
}

/// The last event and attempt that have been told.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Position {
    pub(super) event: EventKey,
    pub(super) attempt: AttemptId,
}

pub struct Feed {
    scope: Arc<Scope>,
    position: Position,
    is_behind: bool,
    /// Subjects and messages.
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

    /// Waits for something to tell. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Vec<Activity>> {
        loop {
            if !self.is_behind {
                self.scope.core.clock.sleep(GATHER).await;
            }
            let before = self.position;
            let news = self.read().await?;
            self.is_behind = news.len() >= BATCH as usize;
            if !news.is_empty() {
                return Ok(news);
            }
            if self.position == before {
                let written = self.watch.changed(&[Topic::Events, Topic::Forwards]);
                self.scope.core.clock.within(LOOK_AGAIN, written).await;
            }
        }
    }

    /// All that has not been told yet, without waiting for more.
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

    let page = events::page(db, &Search::default(), Seek::After(position.event), BATCH)?;
    let has_more_events = page.len() == BATCH as usize;
    for event in page.into_iter().rev() {
        position.event = event.key;
        if event.origin == Origin::Pulled
            && endpoints.iter().any(|row| Some(row.id) == event.endpoint_id)
        {
            news.push(Activity::Event(event));
        }
    }
    // An attempt is never told before its event.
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
        if view::is_plainly_well(&scope.core, &row) {
            continue;
        }
        let endpoint = view::endpoint(&scope.core, db, row)?;
        let notice = endpoint.notice.filter(|notice| notice.since >= scope.started_at);
        let all = [endpoint.problem, notice, endpoint.clock_warning].into_iter().flatten();
        problems.extend(all.map(|problem| (endpoint.name.clone(), problem)));
    }
    for row in scope.routes(db)? {
        let is_failing =
            write_failure::in_this_process(&scope.core, Worker::Route(row.id)).is_some();
        // A view takes several queries, and most routes have nothing to say. Each failed attempt
        // is told by itself.
        let may_mismatch = row.passed_over > Some(0) || !row.settings.query.is_empty();
        if row.problem.is_some() || row.warning.is_some() || is_failing || may_mismatch {
            let route = view::route(&scope.core, db, row)?;
            let all = [route.problem, route.mismatch, route.warning].into_iter().flatten();
            problems.extend(all.map(|problem| (route.settings.target.clone(), problem)));
        }
    }
    problems.retain(|(_, problem)| scope.is_current(problem));
    Ok(problems)
}

impl Scope {
    /// Whether a problem is of this run's time, rather than left over from an earlier run.
    pub(super) fn is_current(&self, problem: &Problem) -> bool {
        problem.since >= self.started_at || self.core.now() >= self.started_at + SETTLING
    }
}
